// A `.npy` file is a magic string, two bytes of version, the length of a dictionary, that
// dictionary, and the elements.

#include <algorithm>
#include <pleat/geometry/axes.hpp>
#include <pleat/interop/npy_file.hpp>

#include "io/npy_dictionary.hpp"
#include "support/text.hpp"

namespace pleat {
namespace detail {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t length_position = magic.size() + 2;
constexpr std::size_t header_alignment = 64;
/// Only a structured type, which is refused anyway, needs more than a few hundred bytes.
constexpr Index longest_dictionary = Index{1} << 20U;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

constexpr std::array<std::pair<NpyType, const char*>, 14> known_types{{{{'b', 1}, "bool"},
                                                                       {{'i', 1}, "int8"},
                                                                       {{'i', 2}, "int16"},
                                                                       {{'i', 4}, "int32"},
                                                                       {{'i', 8}, "int64"},
                                                                       {{'u', 1}, "uint8"},
                                                                       {{'u', 2}, "uint16"},
                                                                       {{'u', 4}, "uint32"},
                                                                       {{'u', 8}, "uint64"},
                                                                       {{'f', 2}, "float16"},
                                                                       {{'f', 4}, "float32"},
                                                                       {{'f', 8}, "float64"},
                                                                       {{'c', 8}, "complex64"},
                                                                       {{'c', 16}, "complex128"}}};

const char* name_of(NpyType type) {
  return std::ranges::find(known_types, type, [](const auto& known) { return known.first; })
      ->second;
}

std::string code_of(NpyType type) { return type.kind + std::to_string(type.bytes); }

template <std::size_t Width>
void reverse_each(std::span<std::byte> bytes) {
  for (std::size_t at = 0; at != bytes.size(); at += Width)
    std::ranges::reverse(bytes.subspan(at, Width));
}

class Reader {
 public:
  Reader(const char* operation, const std::filesystem::path& path) : file_(operation, path) {
    NpyDictionary dictionary = parse_npy_dictionary(dictionary_text(), file_);
    read_type(dictionary.descr);
    header_ = {name_of(type_), std::move(dictionary.shape), dictionary.fortran_order};
    check_length();
  }

  const NpyHeader& header() const { return header_; }

  void require(NpyType type, std::size_t rank) const {
    if (type != type_) file_.refuse({"it holds ", name_of(type_), ", not ", name_of(type)});
    if (rank != header_.sizes.size()) {
      file_.refuse({"it has sizes ", Extents(header_.sizes), ", so rank ", header_.sizes.size(),
                    ", not ", rank});
    }
  }

  void read_elements(void* data) const {
    const std::span bytes(static_cast<std::byte*>(data), static_cast<std::size_t>(data_bytes_));
    file_.read(data_position_, bytes);
    // NumPy takes any byte but 0 as true, and C++ only 1.
    if (type_.kind == 'b') {
      for (std::byte& byte : bytes) byte = std::min(byte, std::byte{1});
    }
    if (!swapped_) return;
    const Index width = type_.kind == 'c' ? type_.bytes / 2 : type_.bytes;
    if (width == 2) reverse_each<2>(bytes);
    if (width == 4) reverse_each<4>(bytes);
    if (width == 8) reverse_each<8>(bytes);
  }

 private:
  std::string dictionary_text() {
    const std::string start = file_.text(0, length_position + 4);
    if (start.empty()) file_.refuse({"it is empty"});
    if (start.starts_with("PK")) file_.refuse({"it is a zip archive, such as .npz; unpack it"});
    if (!start.starts_with(magic) && !magic.starts_with(start))
      file_.refuse({"it is not a .npy file: it does not start with \\x93NUMPY"});
    const auto byte = [&](std::size_t at) -> Index {
      if (at >= start.size())
        file_.refuse({"it is truncated: it has only ", start.size(), " bytes"});
      return static_cast<unsigned char>(start[at]);
    };
    const Index major = byte(magic.size());
    const Index minor = byte(magic.size() + 1);
    if (major < 1 || major > 3 || minor != 0)
      file_.refuse({"its format version is ", major, ".", minor, ", not 1.0, 2.0 or 3.0"});
    const std::size_t length_bytes = major == 1 ? 2 : 4;
    Index length = 0;
    for (std::size_t i = 0; i != length_bytes; ++i) length |= byte(length_position + i) << (8 * i);
    const auto position = static_cast<Index>(length_position + length_bytes);
    data_position_ = position + length;
    if (data_position_ > file_.size()) {
      file_.refuse({"it is truncated: the header claims ", data_position_,
                    " bytes for itself, but the file has ", file_.size()});
    }
    if (length > longest_dictionary)
      file_.refuse({"the header has ", length, " bytes; the limit is ", longest_dictionary});
    return file_.text(position, length);
  }

  void read_type(std::string_view descr) {
    const bool has_order = descr.find_first_of("<>|=") == 0;
    swapped_ = descr.find_first_of("<>") == 0 && descr[0] != native_order;
    const auto known = std::ranges::find(known_types, descr.substr(has_order ? 1 : 0),
                                         [](const auto& each) { return code_of(each.first); });
    if (known == known_types.end())
      file_.refuse({"its element type is '", descr, "', which pleat has no type for"});
    type_ = known->first;
  }

  void check_length() {
    const Extents sizes = header_.sizes;
    Index bytes = type_.bytes;
    for (const Index extent : sizes) {
      if (__builtin_mul_overflow(bytes, std::max<Index>(extent, 1), &bytes))
        file_.refuse({"the byte count of sizes ", sizes, " overflows 64 bits"});
    }
    data_bytes_ = volume(sizes) * type_.bytes;
    const Index held = file_.size() - data_position_;
    // Saving twice to one open file makes NumPy append. Anything else there means damage.
    if (held < data_bytes_ ||
        (held > data_bytes_ && file_.text(data_position_ + data_bytes_, magic.size()) != magic)) {
      file_.refuse({held < data_bytes_ ? "it is truncated: " : "it is too long: ", "sizes ", sizes,
                    " of ", name_of(type_), " take ", data_bytes_, " bytes, but ", held,
                    " follow the header"});
    }
  }

  InputFile file_;
  NpyHeader header_;
  NpyType type_{};
  bool swapped_ = false;
  Index data_position_ = 0;
  Index data_bytes_ = 0;
};

}  // namespace

void read_npy(const std::filesystem::path& path, NpyType type, std::size_t rank,
              const std::function<void*(const NpyHeader&)>& allocate) {
  const Reader reader("load_npy", path);
  reader.require(type, rank);
  reader.read_elements(allocate(reader.header()));
}

void write_npy(const std::filesystem::path& path, NpyType type, Extents sizes, const void* data) {
  std::string text = format_npy_dictionary({(type.bytes == 1 ? '|' : native_order) + code_of(type),
                                            false,
                                            {sizes.begin(), sizes.end()}});
  // Twelve axes always fit version 1, whose length has two bytes.
  const std::size_t used = length_position + 2 + text.size() + 1;
  text.append((header_alignment - used % header_alignment) % header_alignment, ' ') += '\n';
  const std::array<char, 4> version_and_length{1, 0, static_cast<char>(text.size() % 256),
                                               static_cast<char>(text.size() / 256)};
  const auto data_bytes = static_cast<std::size_t>(volume(sizes) * type.bytes);
  replace_file(
      "save_npy", path,
      {std::as_bytes(std::span(magic)), std::as_bytes(std::span(version_and_length)),
       std::as_bytes(std::span(text)), std::span(static_cast<const std::byte*>(data), data_bytes)});
}

}  // namespace detail

NpyHeader read_npy_header(const std::filesystem::path& path) {
  return detail::Reader("read_npy_header", path).header();
}

}  // namespace pleat
