#include "loops/unrolled_folds.hpp"

#include <numeric>
#include <pleat/kernel/compiled.hpp>

#include "loops/finish.hpp"

#define PLEAT_PER_TARGET_FILE "loops/fold_results.inl"
#include <pleat/kernel/each_target.inl>
#define PLEAT_PER_TARGET_FILE "loops/unrolled_folds.inl"
#include <pleat/kernel/each_target.inl>
#define PLEAT_PER_TARGET_FILE "loops/window_folds.inl"
#include <pleat/kernel/each_target.inl>
#define PLEAT_PER_TARGET_FILE "loops/shared_load_fold.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {

bool reads_one_array(const Nest& nest) {
  const std::size_t last = nest.arrays - 1;
  const auto moves_both = [last](const Loop& loop) { return loop.stride[1] == loop.stride[last]; };
  return nest.data[1] == nest.data[last] && std::ranges::all_of(nest.active(), moves_both);
}

TileLoop unrolled_fold(Folding folding, RowForm form, Index taps, std::size_t level) {
  static constexpr std::array floats{baseline::find_unrolled<float>, avx2::find_unrolled<float>,
                                     avx512::find_unrolled<float>};
  static constexpr std::array doubles{baseline::find_unrolled<double>, avx2::find_unrolled<double>,
                                      avx512::find_unrolled<double>};
  static constexpr std::array bytes{baseline::find_unrolled<std::uint8_t>,
                                    avx2::find_unrolled<std::uint8_t>,
                                    avx512::find_unrolled<std::uint8_t>};
  if (taps < 2 || taps > most_unrolled_taps) return nullptr;
  if (folding.type == element_type<std::uint8_t>) return bytes[level](folding.kind, form, taps);
  if (folding.type == element_type<float>) return floats[level](folding.kind, form, taps);
  return folding.type == element_type<double> ? doubles[level](folding.kind, form, taps) : nullptr;
}

TileLoop window_fold(Folding folding, WindowForm form, Index taps, std::size_t level) {
  static constexpr std::array floats{baseline::find_window<float>, avx2::find_window<float>,
                                     avx512::find_window<float>};
  static constexpr std::array bytes{baseline::find_window<std::uint8_t>,
                                    avx2::find_window<std::uint8_t>,
                                    avx512::find_window<std::uint8_t>};
  if (folding.type == element_type<float>) return floats[level](folding.kind, form, taps);
  return folding.type == element_type<std::uint8_t> ? bytes[level](folding.kind, form, taps)
                                                    : nullptr;
}

TileLoop shared_load_fold(ElementType type, Index run, std::size_t level) {
  static constexpr std::array floats{baseline::find_shared_load<float>,
                                     avx2::find_shared_load<float>,
                                     avx512::find_shared_load<float>};
  static constexpr std::array doubles{baseline::find_shared_load<double>,
                                      avx2::find_shared_load<double>,
                                      avx512::find_shared_load<double>};
  return (type == element_type<float> ? floats : doubles)[level](run);
}

}  // namespace pleat::detail
