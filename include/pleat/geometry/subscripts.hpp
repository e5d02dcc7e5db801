#pragma once

// Reading the equation of `einsum` at compile time.

#include <pleat/geometry/axes.hpp>
#include <string_view>

namespace pleat::detail {

template <std::size_t Length>
struct Equation {
  constexpr Equation(const char (&letters)[Length]) {
    for (const char letter : letters) {
      if (letter != ' ' && letter != '\0') text[size++] = letter;
    }
  }

  std::array<char, Length> text{};
  std::size_t size = 0;
};

enum class EquationFault : std::uint8_t {
  none,
  syntax,
  operand_count,
  rank,
  output,
  too_many_labels
};

/// Labels are numbered as loop axes: the output's in order, and then the summed ones.
template <std::size_t Operands>
struct Subscripts {
  EquationFault fault = EquationFault::none;
  std::size_t labels = 0;
  std::size_t outputs = 0;
  std::array<std::array<std::size_t, max_rank>, Operands> axes{};
  std::array<AxisSet, Operands> used{};
};

/// Letters stand for themselves, and the axes under an ellipsis for 1, 2... from the last.
struct Labels {
  std::array<char, 2 * max_rank> names{};
  std::size_t size = 0;

  constexpr std::string_view view() const { return {names.data(), size}; }
  constexpr void add(char name) {
    if (size != names.size()) names[size++] = name;
  }
};

constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Returns false for a character that is neither a letter nor part of the one ellipsis.
constexpr bool read_labels(std::string_view term, std::size_t hidden_axes, Labels& labels) {
  const std::size_t dots = term.find("...");
  for (std::size_t i = 0; i < term.size(); ++i) {
    if (i == dots) {
      for (std::size_t n = hidden_axes; n != 0; --n) labels.add(static_cast<char>(n));
      i += 2;
    } else if (is_letter(term[i])) {
      labels.add(term[i]);
    } else {
      return false;
    }
  }
  return true;
}

template <std::size_t Operands>
constexpr Subscripts<Operands> parse_equation(std::string_view equation,
                                              const std::array<std::size_t, Operands>& ranks) {
  constexpr auto npos = std::string_view::npos;
  const std::size_t arrow = equation.find("->");
  std::string_view rest = equation.substr(0, arrow);
  std::array<Labels, Operands> inputs{};
  std::array<int, 128> uses{};
  std::size_t most_hidden = 0;
  for (std::size_t k = 0; k != Operands; ++k) {
    const std::size_t comma = rest.find(',');
    if ((comma == npos) != (k + 1 == Operands)) return {EquationFault::operand_count};
    const std::string_view term = rest.substr(0, comma);
    rest.remove_prefix(comma == npos ? 0 : comma + 1);
    const std::size_t hidden =
        term.find("...") != npos && ranks[k] + 3 > term.size() ? ranks[k] + 3 - term.size() : 0;
    if (!read_labels(term, hidden, inputs[k])) return {EquationFault::syntax};
    if (inputs[k].size != ranks[k]) return {EquationFault::rank};
    most_hidden = hidden > most_hidden ? hidden : most_hidden;
    for (const char name : inputs[k].view()) ++uses[static_cast<unsigned char>(name)];
  }

  Labels order;
  if (!read_labels(arrow == npos ? "..." : equation.substr(arrow + 2), most_hidden, order))
    return {EquationFault::syntax};
  for (char name = 'A'; arrow == npos && name <= 'z'; ++name) {
    if (uses[static_cast<unsigned char>(name)] == 1) order.add(name);
  }
  Subscripts<Operands> result{.outputs = order.size};
  for (const char name : order.view()) {
    if (std::exchange(uses[static_cast<unsigned char>(name)], 0) == 0)
      return {EquationFault::output};
  }
  for (std::size_t k = 0; k != Operands; ++k) {
    for (std::size_t axis = 0; axis != ranks[k]; ++axis) {
      if (order.view().find(inputs[k].names[axis]) == npos) order.add(inputs[k].names[axis]);
      if (order.size > max_rank) return {EquationFault::too_many_labels};
      result.axes[k][axis] = order.view().find(inputs[k].names[axis]);
      result.used[k] |= axis_bit(result.axes[k][axis]);
    }
  }
  result.labels = order.size;
  return result;
}

}  // namespace pleat::detail
