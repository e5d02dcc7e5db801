// The adjoints of the stages that interpolate, as gathers and scatters. So they have every order.

#include <pleat/kernel/compiled.hpp>
#include <vector>

#include "grad/adjoints.hpp"
#include "grad/algebra.hpp"
#include "graph/indexing.hpp"
#include "loops/resample.hpp"

namespace pleat::detail {
namespace {

/// `x - floor(x)`, and 0 for an infinity.
template <class T>
struct FractionOf {
  using X = Read<T, 0>;
  using Whole = Apply<fn::Floor, T, X>;
  using Term = Apply<fn::Where, T, Apply<fn::Equal, bool, X, Whole>, Number<T, 0>,
                     Apply<fn::Subtract, T, X, Whole>>;

  static Handle pull(const Handle& /*map*/, const Handle& g, std::size_t /*input*/) { return g; }
};

/// `floor(x) + k`, as an index.
template <class T>
using CellOf =
    Apply<fn::Cast, Index, Apply<fn::Add, T, Apply<fn::Floor, T, Read<T, 0>>, Read<T, 1>>>;
using FlatIndex = Apply<fn::Add, Index, Apply<fn::Multiply, Index, Read<Index, 0>, Read<Index, 1>>,
                        Read<Index, 2>>;

template <class T>
constexpr Arithmetic fraction_of{&kernel_of<typename FractionOf<T>::Term>, element_type<T>,
                                 &FractionOf<T>::pull};
template <class T>
constexpr Arithmetic cell_of{&kernel_of<CellOf<T>>, element_type<Index>};
constexpr Arithmetic flat_index{&kernel_of<FlatIndex>, element_type<Index>};

/// A list of numbers along `axis`, with the rank and the type of `like`.
Handle numbers_along(const Handle& like, std::size_t axis, std::span<const double> numbers) {
  if (like->type == element_type<double>) return nodes::list(numbers, like->sizes.size(), axis);
  const std::vector<float> shorter(numbers.begin(), numbers.end());
  return nodes::list<float>(shorter, like->sizes.size(), axis);
}

/// Each result of one axis gives its cotangent to its two neighbours.
Handle unstretched(const Handle& g, std::size_t axis, Index extent, bool aligns_corners) {
  const Index count = g->sizes[axis];
  if (count == extent) return g;
  const Rescaling rescaling(extent, count, aligns_corners);
  Dims sizes = g->sizes;
  sizes[axis] = extent;
  Handle sum = nodes::zeros(g->type, sizes);
  std::vector<Index> positions(static_cast<std::size_t>(count));
  std::vector<double> weights(positions.size());
  for (const bool is_upper : {false, true}) {
    for (std::size_t i = 0; i != positions.size(); ++i) {
      const Rescaling::Between between = rescaling.at(static_cast<Index>(i));
      positions[i] = is_upper ? between.upper : between.lower;
      weights[i] = is_upper ? between.weight : 1 - between.weight;
    }
    sum = nodes::scattered({gradient_name, Outside::absent}, sum, axis,
                           nodes::list<Index>(positions, sizes.size(), axis),
                           algebra::multiply(g, numbers_along(g, axis, weights)));
  }
  return sum;
}

/// From `(N, C, rows, columns)` to `(N, C, 1, 1, rows, columns)`. The new axes take the neighbours.
Handle with_corner_axes(const Handle& x) {
  const Extents sizes = x->sizes;
  return nodes::reshape(gradient_name, x, joined({sizes.first(2), Dims{1, 1}, sizes.last(2)}));
}

/// The two neighbours of each point of a warp, along its coordinate `k`.
struct WarpNeighbours {
  /// A position is `absent` where the fill stands for it.
  WarpNeighbours(const Node& warp, std::size_t k, Index absent) {
    using namespace algebra;
    const IndexRule rule = warp.parameters_as<IndexRule>()[0];
    const Index extent = warp.inputs[0]->sizes[3 - k];
    const Handle point = with_corner_axes(warp.inputs[1 + k]);
    const bool is_short = point->type == element_type<float>;
    const double scale = static_cast<double>(extent) / 2;
    const Handle place =
        subtract(multiply(add(point, number(point, 1)), number(point, scale)), number(point, 0.5));
    const Handle is_upper = numbers_along(point, 3 - k, std::array{0.0, 1.0});
    const Handle fraction =
        nodes::apply(is_short ? fraction_of<float> : fraction_of<double>, {place});
    weights = choose(is_upper, fraction, subtract(number(point, 1), fraction));
    slopes = numbers_along(point, 3 - k, std::array{-scale, scale});
    // As in PyTorch, a point on the first pixel's centre counts as beyond it.
    if (rule.outside == Outside::replicate || rule.outside == Outside::symmetric)
      slopes = choose(place, slopes, number(point, 0));
    const Handle cells =
        nodes::apply(is_short ? cell_of<float> : cell_of<double>, {place, is_upper});
    const Handle all =
        nodes::reshape(gradient_name, nodes::arange(extent), Dims{1, 1, 1, 1, 1, extent});
    positions = nodes::gathered(rule, all, 5, cells, &absent);
  }

  Handle positions;
  Handle weights;
  /// Of the weights, by the coordinate.
  Handle slopes;
};

}  // namespace

Handle through_resize(const Node& resize, const Handle& g) {
  const Extents sizes = resize.inputs[0]->sizes;
  const std::size_t rows = sizes.size() - 2;
  const bool aligns_corners = resize.parameters_as<Index>()[0] != 0;
  // Rows add as vectors, so they come where they are the more.
  const std::size_t first = g->sizes[rows] > sizes[rows] ? rows : rows + 1;
  const std::size_t second = 2 * rows + 1 - first;
  return unstretched(unstretched(g, first, sizes[first], aligns_corners), second, sizes[second],
                     aligns_corners);
}

Handle through_warp(const Node& warp, const Handle& g, std::size_t input) {
  using algebra::multiply;
  constexpr IndexRule rule{gradient_name, Outside::absent};
  const Extents sizes = warp.inputs[0]->sizes;
  const Dims flat{sizes[0], sizes[1], 1, 1, 1, sizes[2] * sizes[3]};
  const WarpNeighbours x(warp, 0, -flat[5]);
  const WarpNeighbours y(warp, 1, -1);
  const Handle width = nodes::constant(element_type<Index>, &sizes[3], {});
  const Handle corners = nodes::apply(flat_index, {y.positions, width, x.positions});
  const Handle each = with_corner_axes(g);
  if (input == 0) {
    const Handle shares = multiply(each, multiply(y.weights, x.weights));
    return nodes::reshape(gradient_name,
                          nodes::scattered(rule, nodes::zeros(g->type, flat), 5, corners, shares),
                          sizes);
  }
  const Handle values = nodes::gathered(rule, nodes::reshape(gradient_name, warp.inputs[0], flat),
                                        5, corners, warp.inputs[3]->parameters.data());
  Dims kept = values->sizes;
  kept[1] = 1;
  const Handle by_corner =
      nodes::reduce(gradient_name, multiply(each, values), FoldKind::sum, axis_bit(1), kept);
  const Handle slopes = input == 1 ? multiply(y.weights, x.slopes) : multiply(y.slopes, x.weights);
  return nodes::reduce(gradient_name, multiply(by_corner, slopes), FoldKind::sum,
                       axis_bit(2) | axis_bit(3), warp.inputs[input]->sizes);
}

}  // namespace pleat::detail
