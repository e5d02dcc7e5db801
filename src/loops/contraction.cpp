#include "loops/contraction.hpp"

#include <hwy/cache_control.h>

#include <cstring>
#include <pleat/kernel/compiled.hpp>

namespace pleat::detail {
namespace {

constexpr Index tile_rows = 6;
/// A packed panel of this many taps stays in the first cache.
constexpr Index depth_block = 288;
constexpr Index max_tile_columns = 64;
/// The packed left factor stays in the second cache.
constexpr Index left_block_bytes = Index{297} << 10U;
constexpr Index max_row_block = left_block_bytes / (depth_block * 4);

/// Loops that act as one index of the matrix product, and the two arrays that they step through.
struct Side {
  BasicNest<2> nest;
  Index count = 1;

  void add(const Loop& loop, std::size_t first, std::size_t second) {
    nest.add({loop.extent, {loop.stride[first], loop.stride[second]}});
    count *= loop.extent;
  }

  /// The offsets of `size` consecutive indices.
  void list(Index from, Index size, Index* first, Index* second) const {
    std::array<Index, max_axes + 2> position;
    std::array<Index, 2> offset{};
    for (std::size_t i = nest.depth; i-- != 0; from /= nest.loops[i].extent) {
      position[i] = from % nest.loops[i].extent;
      for (std::size_t k = 0; k != 2; ++k) offset[k] += position[i] * nest.loops[i].stride[k];
    }
    for (Index n = 0; n != size; ++n) {
      first[n] = offset[0];
      second[n] = offset[1];
      for (std::size_t i = nest.depth; i-- != 0;) {
        const auto& loop = nest.loops[i];
        const bool wraps = ++position[i] == loop.extent;
        for (std::size_t k = 0; k != 2; ++k)
          offset[k] += (wraps ? 1 - loop.extent : 1) * loop.stride[k];
        if (!wraps) break;
        position[i] = 0;
      }
    }
  }
};

/// `out[row, column] += left[row, tap] * right[tap, column]`, for each point of `batch`.
struct MatrixProduct {
  BasicNest<3> batch;
  /// Out and left.
  Side rows;
  /// Out and right. These are the vector's lanes.
  Side columns;
  /// Left and right.
  Side taps;
};

MatrixProduct classify(const Nest& nest, std::size_t left, std::size_t right) {
  MatrixProduct product;
  product.batch.data = {nest.data[0], nest.data[left], nest.data[right]};
  for (const Loop& loop : nest.active()) {
    if (is_tap(loop)) {
      product.taps.add(loop, left, right);
    } else if (loop.stride[left] == 0) {
      product.columns.add(loop, 0, right);
    } else if (loop.stride[right] == 0) {
      product.rows.add(loop, 0, left);
    } else {
      product.batch.add({loop.extent, {loop.stride[0], loop.stride[left], loop.stride[right]}});
    }
  }
  return product;
}

/// The lanes follow the destination's faster side, unless that side is too short to fill them.
MatrixProduct classify(const Nest& nest) {
  MatrixProduct product = classify(nest, 1, 2);
  if (product.rows.count == 1 || product.columns.count == 1) return product;
  const auto fastest = [](const Side& side) {
    return side.nest.loops[side.nest.depth - 1].stride[0];
  };
  const bool either_is_short = std::min(product.rows.count, product.columns.count) < 12;
  const bool turn = either_is_short ? product.rows.count > product.columns.count
                                    : fastest(product.rows) < fastest(product.columns);
  return turn ? classify(nest, 2, 1) : product;
}

using Multiply = void (*)(const MatrixProduct&, bool accumulate, Address workspace);

}  // namespace
}  // namespace pleat::detail

#define PLEAT_PER_TARGET_FILE "loops/register_tile.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {

Index contraction_workspace_bytes(Index largest_factor, Index element_bytes) {
  const Index left =
      std::min(largest_factor, left_block_bytes / element_bytes) + tile_rows * depth_block;
  return (left + std::min(largest_factor, depth_block) * max_tile_columns) * element_bytes +
         cache_line;
}

bool is_matrix_product(const Nest& nest, std::size_t /*level*/) {
  const MatrixProduct product = classify(nest);
  return product.rows.count >= 3 && product.columns.count >= 6 && product.taps.count >= 3;
}

void contract(const Nest& nest, bool accumulate, Address workspace, std::size_t level) {
  static constexpr std::array<std::array<Multiply, 2>, level_count> multiply{
      {{baseline::multiply<float>, baseline::multiply<double>},
       {avx2::multiply<float>, avx2::multiply<double>},
       {avx512::multiply<float>, avx512::multiply<double>}}};
  multiply[level][nest.element_bytes[0] == 4 ? 0 : 1](classify(nest), accumulate, workspace);
}

}  // namespace pleat::detail
