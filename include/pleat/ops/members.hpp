#pragma once

// The members that every expression has. All but the first few forward to the free functions.

#include <pleat/array/print.hpp>
#include <pleat/ops/eval.hpp>
#include <pleat/ops/known_moves.hpp>
#include <pleat/ops/known_shapes.hpp>
#include <pleat/ops/pieces.hpp>
#include <pleat/ops/reductions.hpp>
#include <pleat/ops/reshape.hpp>

namespace pleat {

// Each comes twice, since a move on a `Tensor` can write only if the `Tensor` is not const.
#define PLEAT_FORWARD(name, head, parameters, ...)                             \
  head auto name parameters const { return pleat::name(self(), __VA_ARGS__); } \
  head auto name parameters { return pleat::name(self(), __VA_ARGS__); }
#define PLEAT_HEAD(...) template <__VA_ARGS__>

#define PLEAT_MEMBER(name) \
  PLEAT_FORWARD(name, PLEAT_HEAD(class... Rest), (const Rest&... rest), rest...)

// A braced list cannot be forwarded, so it has overloads of its own; `{}` is a `Shape<0>`.
#define PLEAT_MEMBER_WITH_LIST(name)                                                          \
  PLEAT_MEMBER(name)                                                                          \
  PLEAT_FORWARD(name, PLEAT_HEAD(std::size_t M, class... Rest),                               \
                (const detail::BracedList<M>& list, const Rest&... rest), list, rest...)      \
  PLEAT_FORWARD(name, PLEAT_HEAD(class... Rest), (const Shape<0>& none, const Rest&... rest), \
                none, rest...)

template <class Derived>
class ExpressionBase {
 public:
  Index size(detail::AnyInteger dim) const {
    if constexpr (Derived::rank == 0)
      detail::fail("size", {"an expression of rank 0 has no dim ", dim.value});
    return self().sizes()[detail::wrap_axis("size", dim, Derived::rank)];
  }

  Index numel() const { return detail::volume(self().sizes()); }

  /// Computes one element.
  template <detail::IndexArgument... Is>
  auto operator()(Is... indices) const {
    detail::check_untraced<Derived>();
    return detail::read_element(detail::tree_of(self()),
                                detail::element_index(self().sizes(), indices...));
  }

  /// Computes the only element.
  auto item() const {
    detail::check_untraced<Derived>();
    if (numel() != 1)
      detail::fail("item", {"sizes ", self().sizes(), " hold ", numel(), " elements, not one"});
    return detail::read_element(detail::tree_of(self()), {});
  }

  PLEAT_MEMBER(narrow)
  PLEAT_MEMBER(select)
  PLEAT_MEMBER(slice)
  PLEAT_MEMBER(transpose)
  PLEAT_MEMBER(movedim)
  PLEAT_MEMBER(flip)
  PLEAT_MEMBER(unsqueeze)
  PLEAT_MEMBER(squeeze)
  PLEAT_MEMBER(diagonal)
  PLEAT_MEMBER(unfold)
  PLEAT_MEMBER(split)
  PLEAT_MEMBER(chunk)
  PLEAT_MEMBER(contiguous)
  PLEAT_MEMBER(clone)
  PLEAT_MEMBER(argmax)
  PLEAT_MEMBER(argmin)
  PLEAT_MEMBER(cumsum)
  PLEAT_MEMBER_WITH_LIST(expand)
  PLEAT_MEMBER_WITH_LIST(permute)
  PLEAT_MEMBER_WITH_LIST(reshape)
  PLEAT_MEMBER_WITH_LIST(view)
  PLEAT_MEMBER_WITH_LIST(sum)
  PLEAT_MEMBER_WITH_LIST(mean)
  PLEAT_MEMBER_WITH_LIST(prod)
  PLEAT_MEMBER_WITH_LIST(amax)
  PLEAT_MEMBER_WITH_LIST(amin)
  PLEAT_MEMBER_WITH_LIST(any)
  PLEAT_MEMBER_WITH_LIST(all)
  PLEAT_MEMBER_WITH_LIST(var)
  PLEAT_MEMBER_WITH_LIST(stddev)
  PLEAT_MEMBER_WITH_LIST(softmax)

  PLEAT_MEMBER(unflatten)
  PLEAT_FORWARD(unflatten, PLEAT_HEAD(std::size_t M),
                (detail::AnyInteger dim, const detail::BracedList<M>& sizes), dim, sizes)
  PLEAT_FORWARD(as_strided, PLEAT_HEAD(std::size_t M = 0),
                (const Shape<M>& sizes, const detail::Matching<M>& strides,
                 detail::AnyInteger offset = 0),
                sizes, strides, offset)
  PLEAT_FORWARD(as_strided, PLEAT_HEAD(std::size_t M),
                (const detail::BracedList<M>& sizes, const detail::Matching<M>& strides,
                 detail::AnyInteger offset = 0),
                sizes, strides, offset)

  PLEAT_FORWARD(as_strided, PLEAT_HEAD(detail::IndexArgument... Is),
                (const detail::IndexTuple<Is...>& sizes,
                 const detail::Matching<sizeof...(Is)>& strides, detail::AnyInteger offset = 0),
                sizes, strides, offset)

  template <Index First = 0, Index Last = -1>
  auto flatten() const {
    return pleat::flatten<First, Last>(self());
  }

  template <std::size_t Count>
  auto chunk(detail::AnyInteger dim = 0) const {
    return pleat::chunk<Count>(self(), dim);
  }
  template <std::size_t Count>
  auto chunk(detail::AnyInteger dim = 0) {
    return pleat::chunk<Count>(self(), dim);
  }

 private:
  const Derived& self() const { return static_cast<const Derived&>(*this); }
  Derived& self() { return static_cast<Derived&>(*this); }
};

#undef PLEAT_MEMBER_WITH_LIST
#undef PLEAT_MEMBER
#undef PLEAT_HEAD
#undef PLEAT_FORWARD

}  // namespace pleat
