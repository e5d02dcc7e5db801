#pragma once

// The `.npy` format, which the members of a `.npz` archive have too.

#include <pleat/interop/any_array.hpp>

#include "io/file.hpp"

namespace pleat::detail {

AnyArray read_npy(const ByteSource& source);

/// All that comes before the elements. `file` reports the errors.
std::string npy_preamble(const AnyArray& array, const Subject& file);

}  // namespace pleat::detail
