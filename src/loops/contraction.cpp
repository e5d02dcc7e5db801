#include "loops/contraction.hpp"

#include <hwy/cache_control.h>

#include <cstring>
#include <pleat/kernel/compiled.hpp>

#include "loops/prefetch.hpp"

namespace pleat::detail {
namespace {

/// The packed block of the right factor stays in the second cache.
constexpr Index packed_block_bytes = Index{256} << 10U;
constexpr Index widest_vector_bytes = 64;

struct ProductCall {
  const MatrixProduct& product;
  Loading loading;
  bool accumulate;
  bool is_cold;
  Address workspace;
  Index workspace_bytes;
};

/// The most that each of the fewest equal steps over `count` takes.
constexpr Index even_step(Index count, Index most) {
  return ceil_div(count, ceil_div(count, most));
}

}  // namespace
}  // namespace pleat::detail

#define PLEAT_PER_TARGET_FILE "loops/product_tiles.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {

Index contraction_workspace_bytes(Index largest_factor, Index taps, Index element_bytes) {
  const Index last_vectors = std::min(taps, max_tile_depth) * widest_vector_bytes;
  return std::min(largest_factor * element_bytes + last_vectors, packed_block_bytes);
}

ProductPlan plan_contraction(const Nest& nest, std::size_t level) {
  static constexpr std::array<Index, level_count> widths{
      baseline::tile_vector_bytes, avx2::tile_vector_bytes, avx512::tile_vector_bytes};
  return plan_product(nest, widths[level]);
}

void contract(const Nest& nest, const ProductPlan& plan, const Operation& operation,
              std::size_t level) {
  using Multiply = void (*)(ProductTile, const ProductCall&);
  static constexpr std::array<std::array<Multiply, 2>, level_count> multiply{
      {{baseline::multiply<float>, baseline::multiply<double>},
       {avx2::multiply<float>, avx2::multiply<double>},
       {avx512::multiply<float>, avx512::multiply<double>}}};
  // The baseline has no fused multiply-add, and is much slower.
  multiply[plan.is_narrow && level > 1 ? level - 1 : level][nest.element_bytes[0] == 4 ? 0 : 1](
      plan.tile, {MatrixProduct(nest, plan.turned), plan.loading, operation.accumulate,
                  operation.reads_cold(), operation.workspace, operation.workspace_bytes});
}

}  // namespace pleat::detail
