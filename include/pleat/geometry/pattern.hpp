#pragma once

// Reading the pattern of `rearrange` at compile time.

#include <pleat/geometry/axes.hpp>

namespace pleat::detail {
namespace types {

template <std::size_t Length>
struct PatternText {
  constexpr PatternText(const char (&letters)[Length]) {
    for (std::size_t i = 0; i != Length; ++i) text[i] = letters[i];
  }

  char text[Length]{};
};

/// The extent of one name in a pattern.
struct NamedExtent {
  std::string_view name;
  AnyInteger extent;
};

}  // namespace types

enum class PatternFault : std::uint8_t { none, syntax, rank, names, too_many_axes };

/// One side of a pattern. Each of its `rank` axes is a group of factors.
struct PatternSide {
  struct Factor {
    /// Where its name is in the text. One under an ellipsis has only a number, in `first`.
    std::size_t first = 0;
    std::size_t length = 0;
    std::size_t axis = 0;
  };

  std::array<Factor, max_rank> factors{};
  std::size_t count = 0;
  std::size_t rank = 0;
  std::size_t ellipses = 0;
  bool groups_ellipsis = false;
  PatternFault fault = PatternFault::none;
};

struct Pattern {
  PatternSide from;
  PatternSide to;
  /// For each factor of `to`, its place in `from`.
  Shape<max_rank> order{};
  PatternFault fault = PatternFault::none;
};

constexpr bool is_name_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/// Reads `text` from `at` up to `end`. An ellipsis stands for `hidden` factors.
constexpr PatternSide parse_side(const char* text, std::size_t at, std::size_t end,
                                 std::size_t hidden) {
  PatternSide side;
  bool grouping = false;
  const auto add = [&](std::size_t first, std::size_t length) {
    if (side.count == max_rank) side.fault = PatternFault::too_many_axes;
    if (side.count != max_rank) side.factors[side.count++] = {first, length, side.rank};
    if (!grouping) ++side.rank;
  };
  while (at != end) {
    const std::size_t first = at;
    const char c = text[at++];
    while (is_name_letter(c) && at != end && is_name_letter(text[at])) ++at;
    if (c == (grouping ? ')' : '(')) {
      if (grouping) ++side.rank;
      grouping = !grouping;
    } else if (c == '.' && end - at >= 2 && text[at] == '.' && text[at + 1] == '.') {
      at += 2;
      ++side.ellipses;
      side.groups_ellipsis = grouping;
      for (std::size_t k = 0; k != hidden; ++k) add(k, 0);
    } else if (c == '1' && at == first + 1) {
      if (!grouping) ++side.rank;
    } else if (is_name_letter(c) && c > '9') {
      add(first, at - first);
    } else if (c != ' ') {
      side.fault = PatternFault::syntax;
    }
  }
  if (grouping || side.ellipses > 1) side.fault = PatternFault::syntax;
  if (side.rank > max_rank) side.fault = PatternFault::too_many_axes;
  return side;
}

constexpr bool same_name(const char* text, PatternSide::Factor a, PatternSide::Factor b) {
  bool same = a.length == b.length && (a.length != 0 || a.first == b.first);
  for (std::size_t i = 0; same && i != a.length; ++i) same = text[a.first + i] == text[b.first + i];
  return same;
}

constexpr Pattern parse_pattern(const char* text, std::size_t length, std::size_t rank) {
  const auto refused = [](PatternFault fault) { return Pattern{{}, {}, {}, fault}; };
  std::size_t arrow = 0;
  while (arrow != length && (text[arrow] != '-' || text[arrow + 1] != '>')) ++arrow;
  if (arrow == length) return refused(PatternFault::syntax);
  const std::size_t named = parse_side(text, 0, arrow, 0).rank;
  const std::size_t hidden = named < rank ? rank - named : 0;
  Pattern pattern{parse_side(text, 0, arrow, hidden), parse_side(text, arrow + 2, length, hidden)};
  const PatternSide& from = pattern.from;
  const PatternSide& to = pattern.to;
  if (from.fault != PatternFault::none) return refused(from.fault);
  if (to.fault != PatternFault::none) return refused(to.fault);
  if (from.groups_ellipsis) return refused(PatternFault::syntax);
  if (from.rank != rank) return refused(PatternFault::rank);
  AxisSet used = 0;
  for (std::size_t place = 0; place != to.count; ++place) {
    std::size_t k = 0;
    while (k != from.count && !same_name(text, from.factors[k], to.factors[place])) ++k;
    used |= axis_bit(k);
    pattern.order[place] = static_cast<Index>(k);
  }
  const bool pairs_off = from.count == to.count && used == first_axes(from.count);
  return pairs_off && from.ellipses == to.ellipses ? pattern : refused(PatternFault::names);
}

/// Sets the extent of each factor of `pattern.from`, and the sizes of the result.
void size_pattern(const char* text, const Pattern& pattern, Extents sizes,
                  std::initializer_list<NamedExtent> given, std::span<Index> factors,
                  std::span<Index> result);

}  // namespace pleat::detail
