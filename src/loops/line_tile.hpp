#pragma once

// Some whole lines in memory, as a routine such as a sort or a transform is given them.

#include "loops/nest.hpp"
#include "support/function_ref.hpp"

namespace pleat::detail {

/// Lines that lie at equal distances, and the places of their results.
struct LineBatch {
  Address from;
  Address to;
  Index count;
  Index from_stride;
  Index to_stride;
};

/// Lines in a routine's own memory. Strides count bytes.
struct PackedLines {
  std::byte* data;
  Index line_stride;
  Index element_stride;
};

class LineTile {
 public:
  /// Enough for batches of short lines.
  static constexpr Index least_workspace = Index{192} << 10U;

  explicit LineTile(std::span<std::byte> workspace) : workspace_(workspace) {}

  /// Memory that is aligned to a cache line. Each call gives the same.
  std::byte* workspace(Index bytes) const;
  Index workspace_bytes() const { return std::ssize(workspace_); }

  /// The loop of `lines` that batches follow.
  BasicNest<2>::Loop across() const;
  void for_each_batch(Index most_lines, FunctionRef<void(const LineBatch&)> visit) const;

  /// Copies the elements of the lines, each line in row-major order.
  void pack(const LineBatch& batch, const PackedLines& to) const;
  /// Copies those results that are wanted, from whole lines of them.
  void unpack(const PackedLines& from, const LineBatch& batch) const;

  /// Calls `transform` on each line, which is dense and aligned to `alignment`, as its results are.
  void transform_each(Index alignment,
                      FunctionRef<void(const std::byte* line, std::byte* results)> transform) const;

  /// From line to line. Array 0 is the input, and array 1 the results.
  BasicNest<2> lines;
  /// From element to element of a line, which may have several axes.
  BasicNest<1> taps;
  Index length = 0;
  /// The results of a whole line, and the range of them that is wanted.
  Index results = 0;
  Index first_wanted = 0;
  Index wanted = 0;
  Index result_stride = 0;

 private:
  std::size_t batch_loop() const;

  std::span<std::byte> workspace_;
};

}  // namespace pleat::detail
