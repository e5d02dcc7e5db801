#pragma once

// What the scheduler knows of a kernel. Strides and offsets here count bytes.

#include <pleat/core/index.hpp>

namespace pleat::detail {

/// An expression is cut into stages before one kernel has to read more than this.
inline constexpr std::size_t max_operands = 16;
inline constexpr std::size_t max_seams = 32;
/// A kernel that reads more has no fold loop.
inline constexpr std::size_t most_folded_operands = 4;

/// How a slot's values lie along a row.
enum class Spread : std::uint8_t {
  dense,
  /// One value.
  uniform,
  /// Not in memory, but in one of the kernel's own buffers.
  internal
};

/// Where a tile finds one operand, or the value at one seam.
struct Slot {
  const std::byte* data;
  Index row_stride;
  Spread spread;
  /// If it is internal: the slot whose buffer it uses.
  std::uint8_t buffer;
  /// How far ahead to prefetch, or 0.
  Index ahead;
};

struct Finish;

/// Rows of at least one whole vector each.
struct Tile {
  /// The values of the term's literals.
  const void* scalars;
  /// The operands, and then the seams.
  const Slot* slots;
  /// A bit for the slot of each seam that is not computed: it is given, or lies in one that is.
  std::uint64_t skipped = 0;
  std::byte* out;
  Index out_row_stride;
  Index rows;
  Index length;
  /// The rows are whole aligned vectors, to be written past the cache.
  bool stream = false;
  /// For a fold: include what `out` holds.
  bool accumulate = false;
  /// Some slot asks for it, or `out_ahead` does.
  bool prefetch = false;
  /// Like `Slot::ahead`.
  Index out_ahead = 0;
  Index taps = 0;
  /// For each tap, one offset for each operand.
  const Index* tap_offsets = nullptr;
  /// For `Loops::fold`: it divides `taps` into runs, each spaced as the first two taps are.
  Index taps_a_run = 1;
  /// For the unrolled sums: arithmetic on their results.
  const Finish* finish = nullptr;
};

using TileLoop = void (*)(const Tile&);

/// A kernel's loops for one Highway target.
struct Loops {
  TileLoop map = nullptr;
  TileLoop fold = nullptr;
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
  enum class Kind : std::uint8_t { operand, scalar, function, users_function, seam };

  Kind kind;
  /// The slot, or how many arguments the function has.
  std::uint8_t number = 0;
  const char* name = nullptr;
};

enum class FoldKind : std::uint8_t { none, sum, product, maximum, minimum };

struct Kernel;

/// A subterm that the kernel can be spared: an earlier seam or another stage has its value.
struct Seam {
  /// Computes it alone. Null if it is too cheap for a stage of its own.
  const Kernel* kernel;
  /// The same for seams of one type.
  const void* type;
  std::size_t first_operand;
  std::size_t operands;
  std::size_t first_scalar_byte;
  std::size_t scalar_bytes;
  /// How many seams lie within it. They come just before it.
  std::size_t inner;
};

using LoopTable = std::array<Loops, level_count>;

/// The linker keeps one file's copy of a kernel. If that file has -ffast-math, it prefers the loops
/// of any that does not.
struct LoopsByLevel {
  const LoopTable* strict = nullptr;
  const LoopTable* lax = nullptr;

  const Loops& operator[](std::size_t level) const {
    return (strict != nullptr ? *strict : *lax)[level];
  }
};

struct Kernel {
  LoopsByLevel loops;
  Index result_bytes = 0;
  /// The name of a function that runs lane by lane, if there is one.
  const char* scalar_function = nullptr;
  const Token* tokens = nullptr;
  /// What its fold loops fold with, if it has any.
  FoldKind fold = FoldKind::none;
  /// Roughly the time of each vector, in simple instructions.
  std::size_t cost = 0;
  std::size_t operands = 0;
  std::span<const Seam> seams = {};
};

/// A function of this cost is slower than a trip through the cache.
inline constexpr std::size_t least_heavy_cost = 8;
/// Only a function of this cost may give other bits on another target.
inline constexpr std::size_t least_approximate_cost = 16;
inline constexpr std::size_t lane_by_lane_cost = 200;

}  // namespace pleat::detail
