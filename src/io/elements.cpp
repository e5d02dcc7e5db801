#include "io/elements.hpp"

#include <algorithm>
#include <pleat/geometry/axes.hpp>

#include "loops/copy.hpp"

namespace pleat::detail {
namespace {

constexpr auto type_names = std::to_array<TypeNames>({
    {element_type<bool>, "bool", "b1", "BOOL"},
    {element_type<std::int8_t>, "int8", "i1", "I8"},
    {element_type<std::int16_t>, "int16", "i2", "I16"},
    {element_type<std::int32_t>, "int32", "i4", "I32"},
    {element_type<std::int64_t>, "int64", "i8", "I64"},
    {element_type<std::uint8_t>, "uint8", "u1", "U8"},
    {element_type<std::uint16_t>, "uint16", "u2", "U16"},
    {element_type<std::uint32_t>, "uint32", "u4", "U32"},
    {element_type<std::uint64_t>, "uint64", "u8", "U64"},
    {element_type<half>, "float16", "f2", "F16"},
    {element_type<bfloat16>, "bfloat16", "", "BF16"},
    {element_type<float>, "float32", "f4", "F32"},
    {element_type<double>, "float64", "f8", "F64"},
    {element_type<std::complex<float>>, "complex64", "c8", "C64"},
    {element_type<std::complex<double>>, "complex128", "c16", ""},
});

template <std::size_t Width>
void reverse_each(std::span<std::byte> bytes) {
  for (std::size_t at = 0; at != bytes.size(); at += Width)
    std::ranges::reverse(bytes.subspan(at, Width));
}

void swap_byte_order(std::span<std::byte> bytes, ElementType type) {
  const int width = type.encoding == Encoding::complex ? type.bytes / 2 : type.bytes;
  if (width == 2) reverse_each<2>(bytes);
  if (width == 4) reverse_each<4>(bytes);
  if (width == 8) reverse_each<8>(bytes);
}

Owner row_major_copy(const void* column_major, const StoredArray& stored, Index bytes) {
  Owner result = allocate_buffer(bytes);
  CopyNest nest = copy_nest(address_of(result.get()), address_of(column_major), stored.type.bytes);
  Index to_stride = bytes;
  Index from_stride = stored.type.bytes;
  for (const Index extent : stored.sizes) {
    to_stride /= extent;
    nest.add({extent, {to_stride, from_stride}});
    from_stride *= extent;
  }
  copy(nest);
  return result;
}

}  // namespace

const TypeNames& names_of(ElementType type) {
  return *std::ranges::find(type_names, type, &TypeNames::type);
}

const char* dtype_name(ElementType type) { return names_of(type).dtype; }

const TypeNames* find_type(std::string_view TypeNames::* format, std::string_view name) {
  const auto found = std::ranges::find(type_names, name, format);
  return name.empty() || found == type_names.end() ? nullptr : &*found;
}

void require_few_axes(const Subject& file, Extents sizes) {
  if (sizes.size() > max_rank)
    file.refuse({"it has ", sizes.size(), " axes; the limit is ", max_rank});
}

Index checked_bytes(const Subject& file, const StoredArray& stored) {
  Index bytes = stored.type.bytes;
  for (const Index extent : stored.sizes) {
    if (__builtin_mul_overflow(bytes, std::max<Index>(extent, 1), &bytes))
      file.refuse({"the byte count of sizes ", Extents(stored.sizes), " overflows 64 bits"});
  }
  return volume(stored.sizes) * stored.type.bytes;
}

AnyArray read_stored(const ByteSource& source, const StoredArray& stored) {
  require_few_axes(source, stored.sizes);
  const Index count = checked_bytes(source, stored);
  Owner buffer = allocate_buffer(count);
  const std::span bytes(static_cast<std::byte*>(const_cast<void*>(buffer.get())),
                        static_cast<std::size_t>(count));
  source.read(stored.position, bytes);
  // NumPy takes any byte but 0 as true, and C++ only 1.
  if (stored.type.encoding == Encoding::boolean) {
    for (std::byte& byte : bytes) byte = std::min(byte, std::byte{1});
  }
  if (stored.swapped) swap_byte_order(bytes, stored.type);
  if (stored.column_major && stored.sizes.size() > 1 && count != 0)
    buffer = row_major_copy(bytes.data(), stored, count);
  return {stored.type, stored.sizes, buffer.get(), buffer};
}

std::string_view bytes_in(const AnyArray& array) {
  return {static_cast<const char*>(array.data),
          static_cast<std::size_t>(volume(array.sizes) * array.type.bytes)};
}

}  // namespace pleat::detail
