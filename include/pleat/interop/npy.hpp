#pragma once

// NumPy's `.npy` files.

#include <pleat/core/hide_macros.inl>
// Macros of other headers cannot reach what follows.
#include <algorithm>
#include <pleat/interop/npy_file.hpp>
#include <pleat/pleat.hpp>

namespace pleat {

/// The file must hold `T`s, with `N` axes; nothing is converted.
template <Element T, std::size_t N>
Tensor<T, N> load_npy(const std::filesystem::path& path) {
  Tensor<T, N> stored;
  bool reversed = false;
  detail::read_npy(path, detail::npy_type<T>(), N, [&](const NpyHeader& header) {
    Shape<N> sizes = detail::take<N>(header.sizes);
    reversed = header.fortran_order && N > 1;
    if (reversed) std::ranges::reverse(sizes);
    stored = Tensor<T, N>(sizes);
    return stored.data();
  });
  if (!reversed) return stored;
  Shape<N> dims{};
  for (std::size_t axis = 0; axis != N; ++axis) dims[axis] = static_cast<Index>(N - 1 - axis);
  return pleat::permute(stored, dims);
}

/// Replaces the file in one step, so a failure leaves the old one whole.
template <Expression E>
void save_npy(const std::filesystem::path& path, const E& e) {
  if constexpr (detail::check_untraced<E>()) {
    const auto dense = pleat::contiguous(e);
    detail::write_npy(path, detail::npy_type<detail::ValueOf<E>>(), dense.sizes(),
                      detail::Access::leaf(dense).data);
  }
}

}  // namespace pleat

// The program has its macros again.
#include <pleat/core/restore_macros.inl>
