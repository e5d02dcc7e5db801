#pragma once

// The nodes that work along lines: order, scans, Fourier transforms and the user's own function.

#include <pleat/graph/node.hpp>

namespace pleat::detail {

enum class Scan : std::uint8_t { sum, product, maximum, minimum, recurrence, filter };

enum class Fourier : std::uint8_t { forward, backward, from_real, to_real };

/// Which of the sorted elements of a line is wanted.
struct RankChoice {
  /// From 0 for the least to 1 for the greatest.
  double share;
  /// Between two elements, the default is the lower.
  bool interpolates = false;
  bool skips_nan = false;
};

/// Calls the user's `function` on one line.
using LineCall = void (*)(const void* function, const void* line, std::size_t length, void* results,
                          std::size_t count);

namespace nodes {

/// One of the first four scans.
Handle scan(Scan kind, const Handle& input, Index dim);
Handle recurrence(const Handle& factors, const Handle& terms, Index dim);
Handle lfilter(std::span<const double> b, std::span<const double> a, const Handle& input,
               Index dim);

Handle sort(const Handle& input, Index dim, bool descending);
Handle argsort(const Handle& input, Index dim, bool descending);
/// The values, and their indices.
std::array<Handle, 2> topk(const Handle& input, Index count, Index dim);
/// The result takes any `sizes` that hold it.
Handle rank(const char* operation, const Handle& input, AxisSet axes, Extents sizes,
            RankChoice choice);

/// Without a `length`, a line has as many results as elements.
Handle map_lines(LineCall call, Owner function, const Handle& input, Index dim, Extents length);

/// It is in the library `pleat-fft`. Only `to_real` reads `length`.
Handle fourier(Fourier kind, const Handle& input, Index dim, Index length);

}  // namespace nodes
}  // namespace pleat::detail
