#pragma once

// Printing in NumPy's style. Only the elements that are shown are computed.

#include <ostream>
#include <pleat/array/evaluate.hpp>
#include <pleat/run/print.hpp>

namespace pleat {
namespace detail {

template <class T>
void print_element(std::ostream& out, const void* element) {
  T value;
  std::memcpy(&value, element, sizeof(T));
  if constexpr (Integer<T>) {
    out << +value;
  } else {
    out << value;
  }
}

}  // namespace detail

template <Expression E>
std::ostream& operator<<(std::ostream& out, const E& e) {
  return detail::print_array(out, detail::final_node_of(detail::formula_of(e)),
                             &detail::print_element<detail::ValueOf<E>>);
}

}  // namespace pleat
