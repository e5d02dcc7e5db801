#pragma once

// What the arrays that follow from their positions need of the library.

#include <pleat/graph/node.hpp>

namespace pleat::detail {

/// The length of an `arange`, once it is checked.
Index count_steps(Index start, Index stop, Index step);
Index count_steps(double start, double stop, double step);

/// The output of Philox4x32-10 under the key `seed`, for the counters `{0, stream}`, `{1,
/// stream}`...
struct RandomStream {
  std::uint64_t seed;
  std::uint64_t stream;
  /// Unless this is 0, each 64-bit word is scaled to a number below it.
  std::uint64_t bound = 0;
};

/// The output for 32 counters in a row.
using RandomBatch = std::array<std::uint64_t, 64>;

void philox(const RandomStream& stream, std::uint64_t first_counter, RandomBatch& batch);

namespace nodes {

/// The stream as unsigned words of 4 or 8 bytes, in row-major order.
Handle random_words(const char* operation, ElementType type, Extents sizes, RandomStream stream);

}  // namespace nodes
}  // namespace pleat::detail
