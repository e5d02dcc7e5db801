#pragma once

// What the scheduler knows of a kernel. Strides and offsets here count bytes.

#include <pleat/core/index.hpp>

namespace pleat::detail {

/// An expression is cut into stages before one kernel has to read more than this.
inline constexpr std::size_t max_operands = 16;

/// One operand of a tile. Along a row it is either dense or one value.
struct TileOperand {
  const std::byte* data;
  Index row_stride;
  bool dense;
  /// How far ahead to prefetch, or 0.
  Index ahead;
};

/// Rows of at least one whole vector each.
struct Tile {
  /// The values of the term's literals.
  const void* scalars;
  const TileOperand* operands;
  std::byte* out;
  Index out_row_stride;
  Index rows;
  Index length;
  /// For a map: the rows are whole aligned vectors, to be written past the cache.
  bool stream = false;
  /// For a fold: include what `out` holds.
  bool accumulate = false;
  /// Some operand asks for it.
  bool prefetch = false;
  Index taps = 0;
  /// For each tap, one offset for each operand.
  const Index* tap_offsets = nullptr;
};

using TileLoop = void (*)(const Tile&);

/// A kernel's loops for one Highway target.
struct Loops {
  TileLoop map = nullptr;
  TileLoop fold = nullptr;
  /// A faster `fold`, for when the first operand alone is dense.
  TileLoop fold_leading = nullptr;
  Index lanes = 1;
  /// `map` heeds `Tile::stream`.
  bool streams = false;
  std::int64_t target = 0;
};

/// The baseline, AVX2 and AVX-512.
inline constexpr std::size_t level_count = 3;

/// The best level that Highway allows on this CPU.
std::size_t current_level();

/// One step of a term, in prefix order.
struct Token {
  /// Null for an operand.
  const char* name;
  /// Its arguments, or the number of the operand.
  std::size_t number;
};

enum class FoldKind : std::uint8_t { none, sum, product, maximum, minimum };

struct Kernel {
  std::array<Loops, level_count> loops;
  Index result_bytes = 0;
  /// The name of a function that runs lane by lane, if there is one.
  const char* scalar_function = nullptr;
  const Token* tokens = nullptr;
  /// What its fold loops fold with.
  FoldKind fold = FoldKind::none;
  /// Roughly the instructions for each vector.
  std::size_t size = 0;
};

}  // namespace pleat::detail
