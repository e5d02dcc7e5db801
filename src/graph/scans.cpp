// The nodes in which each result follows from the one before.

#include "graph/scans.hpp"

#include <pleat/geometry/broadcast.hpp>

namespace pleat::detail::nodes {
namespace {

Handle scan_node(Scan kind, std::span<const Handle> inputs, std::size_t axis,
                 std::vector<double> parameters = {}) {
  parameters.insert(parameters.begin(), static_cast<int>(kind));
  return make_node(
      {NodeKind::scan, inputs[0]->type, inputs[0]->sizes, FoldKind::none, axis_bit(axis)}, inputs,
      std::as_bytes(std::span(parameters)));
}

/// A filter without feedback is a weighted sum of windows, which needs no scan.
template <class T>
Handle weighted_windows(std::span<const double> b, const Handle& input, std::size_t axis) {
  const char* const name = name_of(Scan::filter);
  const Index length = input->sizes[axis];
  const Index count = std::min<Index>(std::ssize(b), length);
  const auto reversed = std::make_shared<std::vector<T>>(b.rend() - count, b.rend());
  const Owner owner = reversed;
  const Index stride = 1;
  const Handle weights = operand({.memory = {reversed->data(), bytes_of<T>, {&count, 1}, &stride},
                                  .encoding = input->type.encoding,
                                  .owner = &owner});
  const WindowAxis window{.axis = axis, .blocks = length, .kernel = count, .padding = count - 1};
  const T zero = 0;
  const Handle taps = windowed(name, input, {&window, 1}, {&zero});
  const Handle terms =
      product(std::same_as<T, float> ? float_product : double_product, taps, weights, taps->sizes);
  return reduce(name, terms, FoldKind::sum, axis_bit(input->sizes.size()), input->sizes);
}

}  // namespace

Handle scan(Scan kind, const Handle& input, Index dim) {
  const std::size_t axis = wrap_axis(name_of(kind), dim, input->sizes.size());
  return input->sizes.size() == 0 ? input : scan_node(kind, {&input, 1}, axis);
}

Handle recurrence(const Handle& factors, const Handle& terms, Index dim) {
  const char* const name = name_of(Scan::recurrence);
  const Extents sizes = terms->sizes;
  const std::size_t axis = wrap_axis(name, dim, sizes.size());
  if (factors->sizes.size() > sizes.size() || !broadcasts_to(factors->sizes, sizes)) {
    fail(name, {"a has sizes ", Extents(factors->sizes), ", which do not broadcast to the sizes ",
                sizes, " of b"});
  }
  return scan_node(Scan::recurrence, std::array{terms, broadcast(factors, sizes)}, axis);
}

Handle lfilter(std::span<const double> b, std::span<const double> a, const Handle& input,
               Index dim) {
  const char* const name = name_of(Scan::filter);
  const std::size_t axis = wrap_axis(name, dim, input->sizes.size());
  if (b.empty() || a.empty()) fail(name, {b.empty() ? "b" : "a", " has no coefficients"});
  if (a[0] == 0) fail(name, {"the first coefficient of a must not be 0"});
  const std::size_t length = std::max(b.size(), a.size());
  std::vector<double> coefficients(2 * length);
  for (std::size_t k = 0; k != b.size(); ++k) coefficients[k] = b[k] / a[0];
  for (std::size_t k = 0; k != a.size(); ++k) coefficients[length + k] = a[k] / a[0];
  if (a.size() == 1 && volume(input->sizes) != 0 && input->sizes.size() < max_rank) {
    return (input->type.bytes == 4
                ? weighted_windows<float>
                : weighted_windows<double>)(std::span(coefficients).first(length), input, axis);
  }
  return scan_node(Scan::filter, {&input, 1}, axis, std::move(coefficients));
}

}  // namespace pleat::detail::nodes
