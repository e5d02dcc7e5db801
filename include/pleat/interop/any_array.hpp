#pragma once

// An array whose element type and rank are values, for code that is compiled once.

#include <pleat/core/buffer.hpp>
#include <pleat/core/element_type.hpp>
#include <vector>

namespace pleat::detail {
namespace types {

/// The elements are row-major, in this machine's byte order.
struct AnyArray {
  ElementType type;
  std::vector<Index> sizes;
  const void* data;
  Owner owner;
};

}  // namespace types

/// NumPy's name, such as `float32`.
const char* dtype_name(ElementType type);

/// Refuses what an assignment to a `Tensor` of this type and rank would not compile for.
void check_convertible(const AnyArray& array, ElementType type, std::size_t rank);

/// Writes all elements to `destination`, as `cast` converts them.
void convert_elements(const AnyArray& array, ElementType type, void* destination);

}  // namespace pleat::detail
