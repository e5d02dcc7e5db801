#pragma once

// The subscripts of NumPy's basic indexing.

#include <pleat/geometry/affine.hpp>

namespace pleat {
namespace detail::types {

/// An end of a `Slice`, which may be left out.
struct SliceEnd {
  constexpr SliceEnd() = default;
  constexpr SliceEnd(IndexArgument auto index) : value(AnyInteger(index)), given(true) {}

  Index value = 0;
  bool given = false;
};

struct NewAxis {};
struct Ellipsis {};

}  // namespace detail::types

/// Python's `start:stop:step`. The ends are clamped, and the step may be negative.
struct Slice {
  detail::SliceEnd start = {};
  detail::SliceEnd stop = {};
  detail::AnyInteger step = 1;
};

/// Adds an axis of extent 1.
inline constexpr detail::NewAxis newaxis;
/// Stands for all the axes that the other subscripts leave.
inline constexpr detail::Ellipsis ellipsis;

namespace detail {

template <class S>
concept RangeSubscript =
    std::same_as<S, Slice> || std::same_as<S, NewAxis> || std::same_as<S, Ellipsis>;

/// Subscripts that give an array, and not one element.
template <class... Ss>
concept Slicing = ((IndexArgument<Ss> || RangeSubscript<Ss>) && ...) && (RangeSubscript<Ss> || ...);

struct Subscript {
  enum class Kind : std::uint8_t { index, slice, new_axis, ellipsis };

  explicit Subscript(IndexArgument auto index) : kind(Kind::index), range{index} {}
  explicit Subscript(Slice slice) : kind(Kind::slice), range(slice) {}
  explicit Subscript(NewAxis /*tag*/) : kind(Kind::new_axis) {}
  explicit Subscript(Ellipsis /*tag*/) : kind(Kind::ellipsis) {}

  Kind kind;
  Slice range;
};

/// The ranks of `move` must suit the subscripts.
void take_subscripts(MoveSlots move, Extents sizes, std::initializer_list<Subscript> subscripts);

}  // namespace detail
}  // namespace pleat
