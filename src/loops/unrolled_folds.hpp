#pragma once

// Faster loops for the commonest folds: of one array of reals or bytes, or of the products of two.
// They take the same `Tile` as a kernel's own fold.

#include "loops/nest.hpp"
#include "loops/reducer.hpp"

namespace pleat::detail {

/// Enough for a window of 3 by 3.
inline constexpr Index most_unrolled_taps = 9;
/// The most taps of a loop that reads every second element. A stepped window on several axes is
/// folded one axis at a time.
inline constexpr Index most_stepped_taps = 5;

/// How the operands of a fold lie along its row.
enum class RowForm : std::uint8_t {
  dense,
  /// Every second element.
  stepped,
  /// A dense factor and a uniform one.
  weighted,
  stepped_and_weighted,
  /// Two dense factors.
  paired,
  /// The same dense factor twice.
  squared
};

/// Whether the nest has one operand, or the same one twice.
bool reads_one_array(const Nest& nest);

/// A loop that keeps all its taps in registers, or null if there is none for so many.
TileLoop unrolled_fold(Folding folding, RowForm form, Index taps, std::size_t level);

/// Where the taps of a window on one axis lie.
enum class WindowForm : std::uint8_t {
  /// Side by side, along the row.
  along,
  weighted_along,
  /// In the rows that follow.
  down
};

/// Windows are mostly of odd size, and a smaller one has little to share.
constexpr bool is_window_size(Index taps) { return taps == 5 || taps == 7 || taps == 9; }

/// A loop in which neighbouring results share their loads, for sums of `float`s and extremes of
/// bytes. Null for other folds.
TileLoop window_fold(Folding folding, WindowForm form, Index taps, std::size_t level);

/// A row of `shared_load_fold` holds at least this many vectors.
inline constexpr Index shared_load_vectors = 6;

/// For a weighted fold whose taps are runs of so many neighbouring elements. Taps that lie a vector
/// apart, or half of one, share their loads. Null for a run that is too short, or a target without
/// vectors.
TileLoop shared_load_fold(ElementType type, Index run, std::size_t level);

}  // namespace pleat::detail
