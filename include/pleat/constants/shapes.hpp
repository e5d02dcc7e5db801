#pragma once

// What is known of the extents after a broadcast, a reshape or a join.

#include <pleat/constants/extents.hpp>

namespace pleat::detail {

/// Extents that a rule has derived, unless it found that no sizes could be right.
template <std::size_t N>
struct Derived {
  Shape<N> extents = filled<N>(dynamic);
  bool valid = true;
};

template <std::size_t N>
inline constexpr Derived<N> refused{.valid = false};

template <std::size_t N>
constexpr Derived<N> known_broadcast(std::initializer_list<Extents> shapes) {
  Shape<N> result = filled<N>(1);
  for (const Extents shape : shapes) {
    for (std::size_t axis = 0; axis != shape.size(); ++axis) {
      Index& extent = result[N - shape.size() + axis];
      if (shape[axis] == 1) continue;
      if (extent != 1 && !may_be_equal(extent, shape[axis])) return refused<N>;
      if (extent == 1 || extent == dynamic) extent = shape[axis];
    }
  }
  return {result};
}

constexpr bool may_broadcast_to(Extents extents, Extents target) {
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    const Index wanted = target[target.size() - extents.size() + axis];
    if (extents[axis] != 1 && !may_be_equal(extents[axis], wanted)) return false;
  }
  return true;
}

/// The extents after a reshape of `count` elements, which may be `dynamic`.
template <std::size_t N>
constexpr Derived<N> known_reshape(Index count, const std::array<Maybe, N>& sizes) {
  Derived<N> result;
  Index product = 1;
  std::size_t inferred = N;
  bool complete = true;
  for (std::size_t axis = 0; axis != N; ++axis) {
    if (!sizes[axis].known) {
      complete = false;
    } else if (sizes[axis] == -1 && inferred == N) {
      inferred = axis;
    } else if (sizes[axis] < 0 || __builtin_mul_overflow(product, sizes[axis].value, &product)) {
      return refused<N>;
    } else {
      result.extents[axis] = sizes[axis].value;
    }
  }
  if (count == dynamic) return result;
  if (product == 0 ? count != 0 || inferred != N : count % product != 0) return refused<N>;
  if (complete && inferred != N) result.extents[inferred] = count / product;
  return complete && inferred == N && product != count ? refused<N> : result;
}

template <auto Before, class... Is>
constexpr Shape<sizeof...(Is)> reshaped_extents() {
  constexpr auto known = known_reshape<sizeof...(Is)>(known_volume(Before), {known_value<Is>...});
  static_assert(known.valid,
                "pleat: the constant sizes do not hold the elements of the expression");
  return known.extents;
}

/// `extents` with `parts` in the place of one axis, if that is known.
template <std::size_t N, std::size_t M>
constexpr Shape<N + M - 1> spliced(const Shape<N>& extents, Maybe where, const Shape<M>& parts) {
  auto result = filled<N + M - 1>(dynamic);
  const auto axis = static_cast<std::size_t>(where.value);
  for (std::size_t a = 0; where.known && a != result.size(); ++a)
    result[a] = a < axis ? extents[a] : a < axis + M ? parts[a - axis] : extents[a + 1 - M];
  return result;
}

template <std::size_t N>
constexpr Maybe extent_along(const Shape<N>& extents, Maybe axis) {
  return axis.known ? extent_as<Maybe>(extents[static_cast<std::size_t>(axis.value)]) : Maybe();
}

/// With no `axis`, the parts are stacked, and so must agree everywhere.
template <std::size_t N>
constexpr Derived<N> known_join(Maybe axis, std::initializer_list<Extents> parts) {
  Derived<N> result;
  if (axis.known) result.extents[static_cast<std::size_t>(axis.value)] = 0;
  for (const Extents part : parts) {
    for (std::size_t a = 0; a != N && part.size() == N; ++a) {
      Index& extent = result.extents[a];
      if (axis == static_cast<Index>(a)) {
        extent = Index(extent_as<Maybe>(extent) + extent_as<Maybe>(part[a]));
      } else if (!may_be_equal(extent, part[a])) {
        return refused<N>;
      } else if (extent == dynamic) {
        extent = part[a];
      }
    }
  }
  return result;
}

}  // namespace pleat::detail
