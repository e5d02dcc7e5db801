#pragma once

// NumPy's `.npy` files.

#include <pleat/core/hide_macros.inl>
// Macros of other headers cannot reach what follows.
#include <pleat/interop/any_tensor.hpp>
#include <pleat/interop/npy_file.hpp>

namespace pleat {
namespace detail {

template <class T>
constexpr void check_npy_type() {
  static_assert(!std::same_as<T, bfloat16>, "pleat: .npy files have no bfloat16; use cast<float>");
}

}  // namespace detail

/// Whatever type and rank the file holds.
inline AnyTensor load_npy(const std::filesystem::path& path) {
  return AnyTensor(detail::read_npy(path));
}

/// The file must hold `T`s, with `N` axes; nothing is converted.
template <Element T, std::size_t N>
Tensor<T, N> load_npy(const std::filesystem::path& path) {
  detail::check_npy_type<T>();
  return AnyTensor(detail::read_npy(path, detail::element_type<T>, N)).as<T, N>();
}

/// Replaces the file in one step, so a failure leaves the old one whole.
inline void save_npy(const std::filesystem::path& path, const AnyTensor& tensor) {
  detail::write_npy(path, detail::Access::leaf(tensor));
}

template <Expression E>
void save_npy(const std::filesystem::path& path, const E& e) {
  detail::check_npy_type<detail::ValueOf<E>>();
  pleat::save_npy(path, AnyTensor(e));
}

}  // namespace pleat

// The program has its macros again.
#include <pleat/core/restore_macros.inl>
