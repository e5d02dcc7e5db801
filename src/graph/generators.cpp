#include <cmath>
#include <pleat/graph/generators.hpp>

#include "graph/node.hpp"

namespace pleat::detail {
namespace {

template <class Number>
void check_direction(Number start, Number stop, Number step) {
  if (step == 0) fail("arange", {"the step must not be 0"});
  if (step > 0 ? stop < start : stop > start) fail("arange", {"the step leads away from the stop"});
}

}  // namespace

Index count_steps(Index start, Index stop, Index step) {
  check_direction(start, stop, step);
  const WideIndex sign = step < 0 ? -1 : 1;
  return checked_index("arange", ceil_div(sign * (WideIndex{stop} - start), sign * step));
}

Index count_steps(double start, double stop, double step) {
  if (!std::isfinite(start) || !std::isfinite(stop) || !std::isfinite(step))
    fail("arange", {"the start, stop and step must be finite"});
  check_direction(start, stop, step);
  const double count = std::ceil((stop - start) / step);
  if (count >= 0x1p63) fail("arange", {"a size overflows 64 bits"});
  return static_cast<Index>(count);
}

Handle nodes::random_words(const char* operation, ElementType type, Extents sizes,
                           RandomStream stream) {
  check_sizes(operation, sizes, type.bytes);
  return make_node({NodeKind::random, type, sizes}, {}, std::as_bytes(std::span(&stream, 1)));
}

}  // namespace pleat::detail
