#pragma once

#include <pleat/core/error.hpp>

namespace pleat::detail {

/// An integer that the compiler may know. What depends on an unknown one is unknown, and a
/// comparison holds only if it is certain: `a == b` and `a != b` can both be false.
struct Maybe {
  constexpr Maybe() = default;
  constexpr Maybe(Index number) : value(number), known(true) {}

  constexpr explicit operator Index() const { return value; }
  constexpr operator Phrase() const { return value; }

  // clang-format off
  friend constexpr Maybe operator+(Maybe a, Maybe b) { return a.known && b.known ? a.value + b.value : Maybe(); }
  friend constexpr Maybe operator-(Maybe a, Maybe b) { return a.known && b.known ? a.value - b.value : Maybe(); }
  friend constexpr Maybe operator*(Maybe a, Maybe b) { return a.known && b.known ? a.value * b.value : Maybe(); }
  friend constexpr Maybe operator/(Maybe a, Maybe b) { return a.known && b.known ? a.value / b.value : Maybe(); }
  friend constexpr Maybe operator%(Maybe a, Maybe b) { return a.known && b.known ? a.value % b.value : Maybe(); }

  friend constexpr Maybe ceil_div(Maybe a, Maybe b) { return a.known && b.known ? ceil_div(a.value, b.value) : Maybe(); }
  friend constexpr Maybe least(Maybe a, Maybe b)    { return a.known && b.known ? least(a.value, b.value) : Maybe(); }
  friend constexpr Maybe greatest(Maybe a, Maybe b) { return a.known && b.known ? greatest(a.value, b.value) : Maybe(); }

  friend constexpr bool operator==(Maybe a, Maybe b) { return a.known && b.known && a.value == b.value; }
  friend constexpr bool operator!=(Maybe a, Maybe b) { return a.known && b.known && a.value != b.value; }
  friend constexpr bool operator<(Maybe a, Maybe b)  { return a.known && b.known && a.value < b.value; }
  friend constexpr bool operator<=(Maybe a, Maybe b) { return a.known && b.known && a.value <= b.value; }
  friend constexpr bool operator>(Maybe a, Maybe b)  { return b < a; }
  friend constexpr bool operator>=(Maybe a, Maybe b) { return b <= a; }
  // clang-format on

  Index value = dynamic;
  bool known = false;
};

}  // namespace pleat::detail
