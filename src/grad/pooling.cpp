// Pooling: a fold over windows. Unlike that of `amax`, the gradient goes to the first of a tie.

#include <pleat/graph/lines.hpp>
#include <pleat/graph/pooling.hpp>
#include <pleat/kernel/compiled.hpp>

#include "grad/algebra.hpp"

namespace pleat::detail::nodes {
namespace {

constexpr const char* max_pool_name = "max_pool";

/// As in PyTorch, padding is so narrow that it fills no window.
PerAxisList<WindowAxis> pooled_axes(const char* operation, Extents sizes,
                                    const WindowFields& window) {
  const auto axes = settled(operation, sizes, window);
  for (std::size_t k = 0; const WindowAxis& w : axes) {
    const Index widest = greatest(w.padding, window.padding_after[k++]);
    if (widest > w.kernel / 2)
      fail(operation, {"padding ", widest, " is more than half of kernel ", w.kernel});
    if (sizes[w.axis] == 0 || w.stride * (w.blocks - 1) - w.padding >= sizes[w.axis])
      fail(operation, {"a window holds no element of dim ", w.axis, " of ", sizes});
  }
  return axes;
}

/// Folds the last `count` axes, and keeps them.
Handle fold_taps(const char* operation, const Handle& taps, FoldKind fold, std::size_t count) {
  const std::size_t rank = taps->sizes.size() - count;
  return reduce(operation, taps, fold, first_axes(count) << rank,
                joined({Extents(taps->sizes).first(rank), Dims(count, 1)}));
}

Handle without_taps(const char* operation, const Handle& folded, std::size_t count) {
  return reshape(operation, folded, Extents(folded->sizes).first(folded->sizes.size() - count));
}

/// Operand 2 where operand 0 is NaN or equals operand 1, and elsewhere 0.
template <class T>
using PriorityIfTop = Apply<fn::Where, T,
                            Apply<fn::Or, bool, Apply<fn::Equal, bool, Read<T, 0>, Read<T, 1>>,
                                  Apply<fn::IsNan, bool, Read<T, 0>>>,
                            Read<T, 2>, Number<T, 0>>;

template <class T>
constexpr Arithmetic priority_if_top{&kernel_of<PriorityIfTop<T>, fn::Maximum>, element_type<T>};

/// For each tap, how many come after it, plus one; for padding, 0.
Handle tap_priorities(const Handle& input, const WindowFields& window) {
  const Handle one = algebra::number(input, 1);
  const Handle zero = algebra::number(input, 0);
  const Index count = volume(window.kernel);
  const Handle rising = scan(Scan::sum, broadcast(one, Dims{count}), 0);
  Handle falling =
      reshape(max_pool_name, narrow(max_pool_name, rising, 0, count - 1, count, -1), window.kernel);
  if (std::ranges::max(window.padding) == 0) return falling;
  const Handle cells = broadcast(one, Extents(input->sizes).last(window.kernel.size()));
  return algebra::multiply(falling, windows(cells, window, {zero->parameters.data()}));
}

}  // namespace

Handle max_pool(const Handle& input, const WindowFields& window, Padding least) {
  const std::size_t count = window.kernel.size();
  const Handle taps =
      windowed(max_pool_name, input, pooled_axes(max_pool_name, input->sizes, window), least);
  const Handle top = fold_taps(max_pool_name, taps, FoldKind::maximum, count);
  const bool is_single = input->type == element_type<float>;
  if (input->newest_variable == 0 || !(is_single || input->type == element_type<double>))
    return without_taps(max_pool_name, top, count);

  const Handle priorities = tap_priorities(input, window);
  const Handle candidates = apply(is_single ? priority_if_top<float> : priority_if_top<double>,
                                  {detach(taps), detach(top), priorities});
  const Handle is_first =
      algebra::matches(priorities, fold_taps(max_pool_name, candidates, FoldKind::maximum, count));
  return without_taps(
      max_pool_name,
      make_node({NodeKind::sloped, top->type, top->sizes}, std::array{top, taps, is_first}), count);
}

Handle sum_pool(const Handle& input, const WindowFields& window) {
  constexpr const char* name = "avg_pool";
  const Handle zero = zeros(input->type, {});
  const Handle taps =
      windowed(name, input, pooled_axes(name, input->sizes, window), {zero->parameters.data()});
  const std::size_t count = window.kernel.size();
  return without_taps(name, fold_taps(name, taps, FoldKind::sum, count), count);
}

}  // namespace pleat::detail::nodes
