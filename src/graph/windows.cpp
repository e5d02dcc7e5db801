// Windows, `im2col`, and the merges that reverse them.

#include <pleat/geometry/moves.hpp>

#include "graph/node.hpp"

namespace pleat::detail {

PerAxisList<WindowAxis> settled(const char* operation, Extents sizes, const WindowFields& window) {
  PerAxisList<WindowAxis> axes(window.kernel.size());
  Dims blocks(axes.size());
  settle(operation, sizes, window, axes, blocks);
  return axes;
}

Dims sizes_of_windows(Extents sizes, WindowAxes axes) {
  AnyMove move(sizes.size() + axes.size(), sizes.size());
  take_windows(move.slots(), sizes, axes);
  return move.sizes;
}

namespace nodes {
namespace {

/// As in PyTorch, only the batch of `im2col` or `col2im` may be empty.
void require_elements(const char* operation, Extents sizes, std::size_t last_axes) {
  if (volume(sizes.last(last_axes)) == 0)
    fail(operation, {"the input has sizes ", sizes, ", but only its batch may be empty"});
}

/// Between `(..., blocks..., taps...)` and `(..., taps..., blocks...)`.
Handle swap_last_groups(const char* operation, const Handle& input, std::size_t count) {
  const std::size_t rank = input->sizes.size();
  Dims dims(rank);
  for (std::size_t axis = 0; axis != rank; ++axis) {
    dims[axis] = static_cast<Index>(axis + 2 * count < rank ? axis
                                    : axis + count < rank   ? axis + count
                                                            : axis - count);
  }
  AnyMove swap(rank, rank);
  rule::Permute::apply_list(swap.slots(), input->sizes, dims);
  return move(operation, input, swap.ref());
}

Handle merge_checked(const char* operation, const Handle& taps, FoldKind fold, Extents sizes,
                     WindowAxes axes) {
  const Dims expected = sizes_of_windows(sizes, axes);
  if (!same(taps->sizes, expected)) {
    fail(operation, {"the windows have sizes ", Extents(taps->sizes),
                     ", but those of an array of sizes ", sizes, " have ", Extents(expected)});
  }
  return merge(operation, taps, fold, sizes, axes);
}

}  // namespace

Handle windowed(const char* operation, const Handle& input, WindowAxes axes, Padding padding) {
  const std::size_t rank = input->sizes.size();
  Dims before(rank);
  Dims after(rank);
  for (const WindowAxis& w : axes) {
    const WideIndex beyond =
        WideIndex{window_span(operation, w)} - w.padding - input->sizes[w.axis];
    before[w.axis] = w.padding;
    after[w.axis] = beyond > 0 ? static_cast<Index>(beyond) : 0;
  }
  const Handle padded = grow(operation, input, before, after, padding);
  AnyMove taps(rank + axes.size(), rank);
  take_windows(taps.slots(), padded->sizes, axes);
  return move(operation, padded, taps.ref());
}

Handle windows(const Handle& input, const WindowFields& window, Padding padding) {
  return windowed("windows", input, settled("windows", input->sizes, window), padding);
}

Handle im2col(const char* operation, const Handle& input, const WindowFields& window,
              Padding padding) {
  const std::size_t count = window.kernel.size();
  const std::size_t batch = input->sizes.size() - count - 1;
  require_elements(operation, input->sizes, count + 1);
  const Handle taps = swap_last_groups(
      operation, windowed(operation, input, settled(operation, input->sizes, window), padding),
      count);
  const Extents sizes = taps->sizes;
  const Dims columns{volume(sizes.subspan(batch, count + 1)), volume(sizes.last(count))};
  return reshape(operation, taps, joined({sizes.first(batch), columns}));
}

Handle merge_windows(const Handle& taps, FoldKind fold, Extents spatial,
                     const WindowFields& window) {
  constexpr const char* name = "merge_windows";
  const Extents given = taps->sizes;
  const Dims sizes = joined({given.first(given.size() - 2 * spatial.size()), spatial});
  return merge_checked(name, taps, fold, sizes, settled(name, sizes, window));
}

Handle col2im(const char* operation, const Handle& columns, FoldKind fold, Extents spatial,
              const WindowFields& window) {
  const Extents given = columns->sizes;
  const std::size_t batch = given.size() - 2;
  require_elements(operation, given, 2);
  Dims sizes = joined({given.first(batch), Dims{1}, spatial});
  const auto axes = settled(operation, sizes, window);
  Dims blocks(axes.size());
  for (std::size_t k = 0; k != axes.size(); ++k) blocks[k] = axes[k].blocks;
  check_sizes(operation, joined({blocks, window.kernel}));
  const Index taps = volume(window.kernel);
  if (given[batch] % taps != 0) {
    fail(operation, {"the ", given[batch], " rows are not a multiple of the ", taps,
                     " taps of kernel ", window.kernel});
  }
  if (given.back() != volume(blocks)) {
    fail(operation, {"there are ", given.back(), " columns, but sizes ", spatial, " have ",
                     Extents(blocks), " windows"});
  }
  sizes[batch] = given[batch] / taps;
  const Handle apart =
      reshape(operation, columns, joined({Extents(sizes).first(batch + 1), window.kernel, blocks}));
  return merge(operation, swap_last_groups(operation, apart, axes.size()), fold, sizes, axes);
}

Handle unfold_backward(const Handle& taps, Extents sizes, Index dim, Index size, Index step) {
  constexpr const char* name = "unfold_backward";
  check_sizes(name, sizes);
  const WindowAxis axis = unfold_axis(name, sizes, dim, size, step);
  if (!sizes.empty()) return merge_checked(name, taps, FoldKind::sum, sizes, {&axis, 1});
  if (taps->sizes[0] != size)
    fail(name, {"the windows have sizes ", Extents(taps->sizes), ", but size is ", size});
  return reduce(name, taps, FoldKind::sum, axis_bit(0), sizes);
}

}  // namespace nodes
}  // namespace pleat::detail
