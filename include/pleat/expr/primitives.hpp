#pragma once

// What a node can do. Everything in `ops/` is a composition of these.

#include <memory>
#include <pleat/expr/functions.hpp>
#include <pleat/geometry/known.hpp>
#include <pleat/geometry/window.hpp>
#include <vector>

namespace pleat::detail {

/// Copies of a node share its identity, so the value that they stand for is computed once.
using Identity = std::uint64_t;
Identity fresh_identity();

/// A primitive that ends a kernel. Its consumer sees a plain operand.
struct StageOp {
  Identity identity = fresh_identity();
};

/// A stage that folds its input, inside the input's own kernel.
template <fn::Reducer F>
struct FoldOp : StageOp {
  using Fn = F;
};

/// A base for a type of which the compiler knows more: its extents, at least.
template <auto Value>
struct Facts {
  static constexpr auto facts = Value;
};

struct NoFacts {};

template <class T>
concept WithFacts = requires { std::remove_cvref_t<T>::facts; };

namespace op {

// Primitives that fuse into a kernel.

template <class T>
struct Constant {
  T value;
};

template <class Fn>
struct Pointwise {
  Fn fn;
};

/// An affine move without tap steps.
template <std::size_t M>
struct Select {
  std::array<Coordinate, M> source;
};

/// Windows over an array that is already padded.
template <std::size_t M, std::size_t K>
struct Slide {
  std::array<Coordinate, M> source;
  WindowAxes<K> axes;
};

struct Reshape {};

// Stages.

/// The `int64`s from 0.
struct Iota : StageOp {};

/// The input itself, computed once a tile however many kernels read it.
struct Share : StageOp {
  bool whole = false;
};

template <fn::Reducer Fn>
struct Reduce : FoldOp<Fn> {
  AxisSet axes;
};

/// The adjoint of `Slide`. A cell that no window covers holds the identity of `Fn`.
template <fn::Reducer Fn, std::size_t K>
struct Merge : FoldOp<Fn> {
  WindowAxes<K> axes;
};

/// The first index of the extreme along one axis.
template <fn::Reducer Fn>
struct Locate : StageOp {
  std::size_t axis;
};

/// The adjoint of `Select`: puts the input where `source` reads, and `fill` elsewhere.
template <class T, std::size_t N>
struct Embed : StageOp {
  std::array<Coordinate, N> source;
  T fill;
};

/// The inputs, end to end.
struct Join : StageOp {
  std::size_t axis;
};

/// Three selections of one input, end to end.
template <std::size_t N>
struct Border : StageOp {
  std::size_t axis;
  std::array<Move<N, N>, 3> pieces;
};

struct Gather : StageOp {
  std::size_t axis;
  std::shared_ptr<const std::vector<Index>> indices;
};

/// The adjoint of `Gather`.
struct Scatter : StageOp {
  std::size_t axis;
  std::shared_ptr<const std::vector<Index>> indices;
};

/// Running sums.
struct Scan : StageOp {
  std::size_t axis;
};

/// Marks input number `Input` of the differentiation `Trace`. It computes nothing.
template <class Trace, std::size_t Input>
struct Variable {};

/// Hides its input from every differentiation inside `Trace`. It computes nothing.
template <class Trace>
struct Detach {};

/// States the `KnownLayout` of its input. It computes nothing.
template <auto Layout>
struct Fixed : Facts<Layout> {};

/// `Op` with constant arguments: a `KnownMove` or a `KnownFold`.
template <class Op, auto Value>
struct Known : Op, Facts<Value> {};

}  // namespace op

template <class Op>
concept AffineOp = requires(Op op) { op.source; } && !std::derived_from<Op, StageOp>;

template <class Op>
concept MoveOp = AffineOp<Op> || std::same_as<Op, op::Reshape>;

template <class Op>
concept PointwiseOp = requires(Op op) { op.fn; };

template <class Op>
concept ConstantOp = requires(Op op) { op.value; };

template <class Op>
inline constexpr bool is_select = false;
template <std::size_t M>
inline constexpr bool is_select<op::Select<M>> = true;

template <class Op, auto Value>
inline constexpr bool is_select<op::Known<Op, Value>> = is_select<Op>;

template <class Op>
inline constexpr bool is_marker = false;
template <auto Layout>
inline constexpr bool is_marker<op::Fixed<Layout>> = true;
template <class Trace, std::size_t Input>
inline constexpr bool is_marker<op::Variable<Trace, Input>> = true;
template <class Trace>
inline constexpr bool is_marker<op::Detach<Trace>> = true;

}  // namespace pleat::detail
