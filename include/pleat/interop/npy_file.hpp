#pragma once

// The part of `npy.hpp` that needs no tensor.

#include <filesystem>
#include <pleat/interop/any_array.hpp>
#include <string>

namespace pleat {

/// What a `.npy` file says of its array.
struct NpyHeader {
  /// NumPy's name of the element type, such as `float32`.
  std::string dtype;
  std::vector<Index> sizes;
  bool fortran_order = false;
};

/// For choosing the type and rank to load. It refuses what `load_npy` would for any of them.
NpyHeader read_npy_header(const std::filesystem::path& path);

namespace detail {

AnyArray read_npy(const std::filesystem::path& path);

/// Refuses another type or rank before it takes any memory for the elements.
AnyArray read_npy(const std::filesystem::path& path, ElementType type, std::size_t rank);

void write_npy(const std::filesystem::path& path, const AnyArray& array);

}  // namespace detail
}  // namespace pleat
