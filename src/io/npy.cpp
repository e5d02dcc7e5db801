// A `.npy` file is a magic string, two bytes of version, the length of a dictionary, that
// dictionary, and the elements.

#include "io/npy.hpp"

#include <algorithm>
#include <pleat/interop/npy_file.hpp>

#include "io/elements.hpp"
#include "io/npy_dictionary.hpp"

namespace pleat {
namespace detail {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t length_position = magic.size() + 2;
constexpr std::size_t header_alignment = 64;
/// Only a structured type, which is refused anyway, needs more than a few hundred bytes.
constexpr Index longest_dictionary = Index{1} << 20U;
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

class NpyReader {
 public:
  explicit NpyReader(const ByteSource& file) : file_(file) {
    NpyDictionary dictionary = parse_npy_dictionary(dictionary_text(), file_);
    read_type(dictionary.descr);
    stored_.sizes = std::move(dictionary.shape);
    stored_.column_major = dictionary.fortran_order;
    check_length();
  }

  NpyHeader header() const {
    return {dtype_name(stored_.type), stored_.sizes, stored_.column_major};
  }

  void require(ElementType type, std::size_t rank) const {
    if (type != stored_.type)
      file_.refuse({"it holds ", dtype_name(stored_.type), ", not ", dtype_name(type)});
    if (rank != stored_.sizes.size()) {
      file_.refuse({"it has sizes ", Extents(stored_.sizes), ", so rank ", stored_.sizes.size(),
                    ", not ", rank});
    }
  }

  AnyArray array() const { return read_stored(file_, stored_); }

 private:
  std::string dictionary_text() {
    const std::string start = file_.text(0, length_position + 4);
    if (start.empty()) file_.refuse({"it is empty"});
    if (start.starts_with("PK")) file_.refuse({"it is a zip archive, such as .npz; use load_npz"});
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
    stored_.position = position + length;
    if (stored_.position > file_.size()) {
      file_.refuse({"it is truncated: the header claims ", stored_.position,
                    " bytes for itself, but the file has ", file_.size()});
    }
    if (length > longest_dictionary)
      file_.refuse({"the header has ", length, " bytes; the limit is ", longest_dictionary});
    return file_.text(position, length);
  }

  void read_type(std::string_view descr) {
    const bool has_order = descr.find_first_of("<>|=") == 0;
    stored_.swapped = descr.find_first_of("<>") == 0 && descr[0] != native_order;
    const TypeNames* const known = find_type(&TypeNames::npy, descr.substr(has_order ? 1 : 0));
    if (known == nullptr)
      file_.refuse({"its element type is '", descr, "', which pleat has no type for"});
    stored_.type = known->type;
  }

  void check_length() const {
    const Index needed = checked_bytes(file_, stored_);
    const Index held = file_.size() - stored_.position;
    // Saving twice to one open file makes NumPy append. Anything else there means damage.
    if (held < needed ||
        (held > needed && file_.text(stored_.position + needed, magic.size()) != magic)) {
      file_.refuse({held < needed ? "it is truncated: " : "it is too long: ", "sizes ",
                    Extents(stored_.sizes), " of ", dtype_name(stored_.type), " take ", needed,
                    " bytes, but ", held, " follow the header"});
    }
  }

  const ByteSource& file_;
  StoredArray stored_;
};

}  // namespace

AnyArray read_npy(const ByteSource& source) { return NpyReader(source).array(); }

AnyArray read_npy(const std::filesystem::path& path) {
  return read_npy(InputFile("load_npy", path));
}

AnyArray read_npy(const std::filesystem::path& path, ElementType type, std::size_t rank) {
  const InputFile file("load_npy", path);
  const NpyReader reader(file);
  reader.require(type, rank);
  return reader.array();
}

std::string npy_preamble(const AnyArray& array, const Subject& file) {
  const TypeNames& names = names_of(array.type);
  if (names.npy.empty()) file.refuse({"NumPy has no ", names.dtype, "; use cast<float>"});
  const char order = array.type.bytes == 1 ? '|' : native_order;
  std::string text = format_npy_dictionary({order + std::string(names.npy), false, array.sizes});
  // Twelve axes always fit version 1, whose length has two bytes.
  const std::size_t used = length_position + 2 + text.size() + 1;
  text.append((header_alignment - used % header_alignment) % header_alignment, ' ') += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(text.size() % 256),
                                       static_cast<char>(text.size() / 256)};
  return std::string(magic) + version_and_length + text;
}

void write_npy(const std::filesystem::path& path, const AnyArray& array) {
  Replacement file("save_npy", path);
  file.write(npy_preamble(array, file));
  file.write(bytes_in(array));
  file.commit();
}

}  // namespace detail

NpyHeader read_npy_header(const std::filesystem::path& path) {
  const detail::InputFile file("read_npy_header", path);
  return detail::NpyReader(file).header();
}

}  // namespace pleat
