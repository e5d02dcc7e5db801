#pragma once

// The part of the archive formats that needs no tensor.

#include <filesystem>
#include <map>
#include <pleat/interop/any_array.hpp>
#include <string>

namespace pleat {

/// The text that a safetensors file may hold beside its arrays.
using Metadata = std::map<std::string, std::string>;

struct NpzLimits {
  /// The most bytes that one member may unpack to.
  Index member_bytes = Index{1} << 31U;
};

namespace detail {
namespace types {

/// An open archive. Any number of threads may read it.
class ArchiveFile {
 public:
  ArchiveFile() = default;
  ArchiveFile(const ArchiveFile&) = delete;
  ArchiveFile& operator=(const ArchiveFile&) = delete;
  virtual ~ArchiveFile() = default;

  virtual std::vector<std::string> names() const = 0;
  virtual bool contains(const std::string& name) const = 0;
  virtual AnyArray read(const std::string& name) const = 0;
  virtual Metadata metadata() const { return {}; }
};

}  // namespace types

struct NamedArray {
  const std::string& name;
  const AnyArray& array;
};

// These are in the library pleat-npz.
std::shared_ptr<const ArchiveFile> open_npz(const std::filesystem::path& path, NpzLimits limits);
void write_npz(const std::filesystem::path& path, std::span<const NamedArray> members,
               bool deflate);

// These are in the library pleat-safetensors.
std::shared_ptr<const ArchiveFile> open_safetensors(const std::filesystem::path& path);
void write_safetensors(const std::filesystem::path& path, std::span<const NamedArray> members,
                       const Metadata& metadata);

}  // namespace detail
}  // namespace pleat
