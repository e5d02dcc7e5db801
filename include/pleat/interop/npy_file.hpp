#pragma once

// The part of `npy.hpp` that needs no tensor.

#include <filesystem>
#include <functional>
#include <pleat/core/element.hpp>
#include <string>
#include <vector>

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

/// An element type, in NumPy's letters.
struct NpyType {
  char kind;
  Index bytes;

  friend constexpr bool operator==(const NpyType&, const NpyType&) = default;
};

template <Element T>
constexpr NpyType npy_type() {
  static_assert(!std::same_as<T, bfloat16>, "pleat: .npy files have no bfloat16; use cast<float>");
  return {Boolean<T>            ? 'b'
          : Complex<T>          ? 'c'
          : Floating<T>         ? 'f'
          : std::is_signed_v<T> ? 'i'
                                : 'u',
          bytes_of<T>};
}

/// Checks the whole file, and only then asks `allocate` where to put the elements. They keep the
/// file's order, and take this machine's byte order.
void read_npy(const std::filesystem::path& path, NpyType type, std::size_t rank,
              const std::function<void*(const NpyHeader&)>& allocate);

/// `data` is row-major.
void write_npy(const std::filesystem::path& path, NpyType type, Extents sizes, const void* data);

}  // namespace detail
}  // namespace pleat
