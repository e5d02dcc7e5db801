#pragma once

// Hugging Face's safetensors files. Link the library pleat-safetensors.

#include <pleat/core/hide_macros.inl>
// Macros of other headers cannot reach what follows.
#include <pleat/interop/archive.hpp>

namespace pleat {

/// Reads only the header.
inline Archive load_safetensors(const std::filesystem::path& path) {
  return Archive(detail::open_safetensors(path));
}

/// Replaces the file in one step, so a failure leaves the old one whole.
inline void save_safetensors(const std::filesystem::path& path, const NamedTensors& members,
                             const Metadata& metadata = {}) {
  detail::write_safetensors(path, detail::arrays_of(members), metadata);
}

}  // namespace pleat

// The program has its macros again.
#include <pleat/core/restore_macros.inl>
