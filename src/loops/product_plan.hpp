#pragma once

// Which tile of results a sum of products keeps in registers, and which way round.

#include "loops/matrix_product.hpp"

namespace pleat::detail {

enum class ProductTile : std::uint8_t {
  /// A general fold is as fast.
  none,
  /// Rows of several vectors of columns.
  wide,
  /// Whole matrices, whose columns fit one vector.
  small,
  /// Whole matrices, each of which fits one vector.
  tiny,
  /// The lanes run along the taps.
  dot,
  /// Rows of a picture, under weights that are the same for all.
  stencil
};

/// How a wide tile gets its vectors of the right factor. All but the first way pack them.
enum class Loading : std::uint8_t { in_place, dense, stepped, transposed, one_by_one };

struct ProductPlan {
  ProductTile tile;
  bool turned;
  Loading loading;
  /// Its rows fit half a vector, and a whole one would cross more cache lines.
  bool is_narrow;
};

inline constexpr Index wide_tile_rows = 6;
/// A tile of one vector needs this many rows to hide the latency of its sums.
inline constexpr Index narrow_tile_rows = 8;
/// The most taps that a tile takes at once.
inline constexpr Index max_tile_depth = 512;
/// A dot tile of one row has four columns, or this many.
inline constexpr Index long_dot_columns = 9;

/// For a simplified nest of a destination and two factors.
ProductPlan plan_product(const Nest& nest, Index vector_bytes);

/// How many columns at the end a wide tile leaves to a dot tile, as they would fill little of a
/// vector.
Index stray_columns(const MatrixProduct& product, Loading loading, Index lanes);

/// Innermost columns that lie in order in the right factor, with gaps shorter than a vector. A
/// longer gap may not be readable.
struct Stretch {
  Index count;
  /// In elements, with the gaps.
  Index length;
};

Stretch stretch_of(const Side& columns, Index element_bytes, Index lanes);

}  // namespace pleat::detail
