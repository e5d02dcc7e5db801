#pragma once

// Printing in NumPy's style. Only the elements that are shown are computed.

#include <iosfwd>
#include <pleat/array/tensor.hpp>
#include <sstream>

namespace pleat {
namespace detail {

/// Appends the text of each element of a box, in row-major order.
using FormatBox = void (*)(const void* tree, const std::ostream& style, Extents origin,
                           Extents extents, std::vector<std::string>& cells);

std::ostream& print_array(std::ostream& out, Extents sizes, const void* tree, FormatBox format);

template <class Tree>
void format_box(const void* tree, const std::ostream& style, Extents origin, Extents extents,
                std::vector<std::string>& cells) {
  using T = ValueOf<Tree>;
  const auto box = allocate<T>(take<Tree::rank>(extents));
  read_box(box, *static_cast<const Tree*>(tree), take<Tree::rank>(origin));
  std::ostringstream cell;
  cell.flags(style.flags() | std::ios::boolalpha);
  cell.precision(style.precision());
  for (const T value : std::span(box.data, static_cast<std::size_t>(volume(extents)))) {
    cell.str({});
    if constexpr (Integer<T>) {
      cell << +value;
    } else {
      cell << value;
    }
    cells.push_back(cell.str());
  }
}

}  // namespace detail

template <Expression E>
std::ostream& operator<<(std::ostream& out, const E& e) {
  const auto& tree = detail::tree_of(e);
  return detail::print_array(out, e.sizes(), &tree, &detail::format_box<detail::TreeOf<E>>);
}

}  // namespace pleat
