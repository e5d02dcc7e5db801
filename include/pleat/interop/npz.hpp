#pragma once

// NumPy's `.npz` archives. Link the library pleat-npz.

#include <pleat/core/hide_macros.inl>
// Macros of other headers cannot reach what follows.
#include <pleat/interop/archive.hpp>

namespace pleat {

enum class Compression : std::uint8_t { none, deflate };

/// Makes `save_npz` do what NumPy's `savez_compressed` does.
inline constexpr Compression compressed = Compression::deflate;

/// Reads only the list of members.
inline Archive load_npz(const std::filesystem::path& path, NpzLimits limits = {}) {
  return Archive(detail::open_npz(path, limits));
}

/// Replaces the file in one step, so a failure leaves the old one whole.
inline void save_npz(const std::filesystem::path& path, const NamedTensors& members,
                     Compression compression = Compression::none) {
  detail::write_npz(path, detail::arrays_of(members), compression == Compression::deflate);
}

}  // namespace pleat

// The program has its macros again.
#include <pleat/core/restore_macros.inl>
