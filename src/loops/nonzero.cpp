#include <bit>
#include <pleat/geometry/axes.hpp>
#include <pleat/kernel/compiled.hpp>
#include <pleat/run/nonzero.hpp>

namespace pleat::detail {
namespace {

constexpr Index truths_a_word = 64;

}  // namespace
}  // namespace pleat::detail

#define PLEAT_PER_TARGET_FILE "loops/nonzero.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {

Index count_true(const bool* truths, Index count) {
  static constexpr std::array by_level{baseline::count_truths, avx2::count_truths,
                                       avx512::count_truths};
  return by_level[current_level()](truths, count);
}

void list_true(const bool* truths, Extents sizes, Index* coordinates) {
  static constexpr std::array by_level{baseline::list_truths, avx2::list_truths,
                                       avx512::list_truths};
  if (!sizes.empty()) by_level[current_level()](truths, sizes, coordinates);
}

}  // namespace pleat::detail
