#pragma once

// Elements as files hold them.

#include <pleat/interop/any_array.hpp>

#include "io/file.hpp"

namespace pleat::detail {

/// A format that lacks the type has an empty name for it.
struct TypeNames {
  ElementType type;
  const char* dtype;
  std::string_view npy;
  std::string_view safetensors;
};

const TypeNames& names_of(ElementType type);

/// Null if no type has that name in the format.
const TypeNames* find_type(std::string_view TypeNames::* format, std::string_view name);

/// Where and how a file holds an array.
struct StoredArray {
  ElementType type{};
  std::vector<Index> sizes;
  Index position = 0;
  bool column_major = false;
  /// The byte order is not this machine's.
  bool swapped = false;
};

void require_few_axes(const Subject& file, Extents sizes);

/// The bytes that the elements take. `file` refuses a count that overflows.
Index checked_bytes(const Subject& file, const StoredArray& stored);

/// The caller has checked that `source` holds that many bytes.
AnyArray read_stored(const ByteSource& source, const StoredArray& stored);

std::string_view bytes_in(const AnyArray& array);

}  // namespace pleat::detail
