// A safetensors file is the length of a header in 8 bytes, that header in JSON, and the elements of
// each array with no gaps between them. All is little-endian and row-major.

#include <bit>
#include <nlohmann/json.hpp>

#include "io/elements.hpp"
#include "io/members.hpp"

namespace pleat::detail {
namespace {

static_assert(std::endian::native == std::endian::little);

using Json = nlohmann::json;
using LengthBytes = std::array<char, 8>;

constexpr Index header_position = sizeof(LengthBytes);
/// The format's own limit.
constexpr Index longest_header = 100'000'000;
constexpr const char* metadata_key = "__metadata__";

/// The offsets count from the end of the header.
struct HeaderEntry {
  std::string dtype;
  std::vector<Index> sizes;
  Index begin;
  Index end;
};

std::vector<Index> counts_at(const Json& object, const char* key, const Subject& subject) {
  const auto is_count = [](const Json& value) {
    return value.is_number_unsigned() && value.get<Index>() >= 0;
  };
  const auto list = object.find(key);
  if (list == object.end() || !list->is_array() ||
      !std::all_of(list->begin(), list->end(), is_count)) {
    subject.refuse({"its '", key, "' must be a list of whole numbers from 0 to 2^63 - 1"});
  }
  return list->get<std::vector<Index>>();
}

HeaderEntry parse_entry(const Json& object, const Subject& subject) {
  const auto dtype = object.find("dtype");
  if (dtype == object.end() || !dtype->is_string())
    subject.refuse({"its 'dtype' must be a string"});
  const std::vector<Index> offsets = counts_at(object, "data_offsets", subject);
  if (offsets.size() != 2 || offsets[0] > offsets[1])
    subject.refuse({"its 'data_offsets' must be a start, and an end that is not before it"});
  return {dtype->get<std::string>(), counts_at(object, "shape", subject), offsets[0], offsets[1]};
}

class SafetensorsFile final : public IndexedArchive<HeaderEntry> {
 public:
  explicit SafetensorsFile(const std::filesystem::path& path) : file_("load_safetensors", path) {
    const Json header = parse_header();
    std::vector<std::pair<std::string, HeaderEntry>> entries;
    for (const auto& [name, value] : header.items()) {
      if (name == metadata_key) {
        read_metadata(value);
      } else {
        entries.emplace_back(name, parse_entry(value, file_.member(name)));
      }
    }
    std::ranges::sort(entries, {}, [](const auto& each) {
      return std::tie(each.second.begin, each.second.end, each.first);
    });
    Index end = 0;
    for (auto& [name, entry] : entries) {
      if (entry.begin != end) {
        file_.member(name).refuse(
            {"it starts at offset ", entry.begin, ", but what comes before it ends at ", end});
      }
      end = entry.end;
      add(name, std::move(entry));
    }
    if (const Index held = file_.size() - data_position_; held != end) {
      file_.refuse({held < end ? "it is truncated" : "it is too long", ": its arrays take ", end,
                    " bytes, but ", held, " follow the header"});
    }
  }

  Metadata metadata() const override { return metadata_; }

  AnyArray read(const std::string& name) const override {
    const HeaderEntry& found = entry(file_, name);
    const Subject member = file_.member(name);
    const TypeNames* const known = find_type(&TypeNames::safetensors, found.dtype);
    if (known == nullptr) {
      member.refuse({"its element type is ", in_quotes(found.dtype).c_str(),
                     ", which pleat has no type for"});
    }
    require_few_axes(member, found.sizes);
    const StoredArray stored{known->type, found.sizes, data_position_ + found.begin};
    if (const Index needed = checked_bytes(member, stored); needed != found.end - found.begin) {
      member.refuse({"sizes ", Extents(found.sizes), " of ", known->dtype, " take ", needed,
                     " bytes, but its offsets span ", found.end - found.begin});
    }
    return read_stored(file_, stored);
  }

 private:
  Json parse_header() {
    const std::string start = file_.text(0, header_position + 1);
    if (start.empty()) file_.refuse({"it is empty"});
    if (std::ssize(start) <= header_position)
      file_.refuse({"it is truncated: it has only ", start.size(), " bytes"});
    Index length = 0;
    std::memcpy(&length, start.data(), sizeof(length));
    if (length < 0 || length > longest_header) {
      if (start.back() != '{') file_.refuse({"it is not a safetensors file"});
      file_.refuse({"the header claims more than the limit of ", longest_header, " bytes"});
    }
    data_position_ = header_position + length;
    if (data_position_ > file_.size()) {
      file_.refuse({"it is truncated: the header claims ", data_position_,
                    " bytes for itself, but the file has ", file_.size()});
    }
    try {
      Json header = Json::parse(file_.text(header_position, length));
      if (!header.is_object()) file_.refuse({"the header is not a JSON object"});
      return header;
    } catch (const Json::exception& error) {
      file_.refuse({"the header is not valid JSON: ", in_quotes(error.what()).c_str()});
    }
  }

  void read_metadata(const Json& object) {
    if (object.is_null()) return;
    if (!object.is_object() || !std::all_of(object.begin(), object.end(),
                                            [](const Json& value) { return value.is_string(); })) {
      file_.refuse({"its '", metadata_key, "' must be an object of strings"});
    }
    metadata_ = object.get<Metadata>();
  }

  InputFile file_;
  Index data_position_ = 0;
  Metadata metadata_;
};

std::string format_header(const Subject& file, std::span<const NamedArray* const> members,
                          const Metadata& metadata) {
  Json header = Json::object();
  if (!metadata.empty()) header[metadata_key] = metadata;
  std::size_t offset = 0;
  for (const NamedArray* member : members) {
    const TypeNames& names = names_of(member->array.type);
    if (names.safetensors.empty())
      file.member(member->name).refuse({"safetensors has no ", names.dtype});
    if (member->name == metadata_key) file.member(member->name).refuse({"that name is reserved"});
    const std::size_t begin = std::exchange(offset, offset + bytes_in(member->array).size());
    header[member->name] = {{"dtype", names.safetensors},
                            {"shape", member->array.sizes},
                            {"data_offsets", {begin, offset}}};
  }
  std::string text;
  try {
    text = header.dump();
  } catch (const Json::type_error&) {
    file.refuse({"names and metadata must be UTF-8"});
  }
  text.append((8 - text.size() % 8) % 8, ' ');
  if (std::ssize(text) > longest_header)
    file.refuse({"the header would have ", text.size(), " bytes; the limit is ", longest_header});
  return text;
}

}  // namespace

std::shared_ptr<const ArchiveFile> open_safetensors(const std::filesystem::path& path) {
  return std::make_shared<SafetensorsFile>(path);
}

void write_safetensors(const std::filesystem::path& path, std::span<const NamedArray> members,
                       const Metadata& metadata) {
  Replacement file("save_safetensors", path);
  require_distinct_names(file, members);
  // With the widest types first, every array is aligned for a reader that maps the file.
  std::vector<const NamedArray*> ordered;
  ordered.reserve(members.size());
  for (const NamedArray& member : members) ordered.push_back(&member);
  std::ranges::sort(ordered, {}, [](const NamedArray* member) {
    return std::pair(-member->array.type.bytes, member);
  });
  const std::string header = format_header(file, ordered, metadata);
  const auto length = std::bit_cast<LengthBytes>(static_cast<Index>(header.size()));
  file.write({length.data(), length.size()});
  file.write(header);
  for (const NamedArray* member : ordered) file.write(bytes_in(member->array));
  file.commit();
}

}  // namespace pleat::detail
