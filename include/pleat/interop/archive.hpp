#pragma once

// What `.npz` and safetensors files have in common: arrays by name.

#include <pleat/interop/any_tensor.hpp>
#include <pleat/interop/archive_file.hpp>

namespace pleat {

/// An open file of named arrays. Copies share it, and any number of threads may read it.
class Archive {
 public:
  /// For the library's own use.
  explicit Archive(std::shared_ptr<const detail::ArchiveFile> file) : file_(std::move(file)) {}

  // A move copies, so that no archive is ever left without a file.
  Archive(const Archive&) = default;
  Archive& operator=(const Archive&) = default;
  ~Archive() = default;

  /// In the file's order. Members that are no numeric arrays are listed too.
  std::vector<std::string> names() const { return file_->names(); }
  bool contains(const std::string& name) const { return file_->contains(name); }

  /// Reads one member from the file, each time that it is called.
  AnyTensor operator[](const std::string& name) const { return AnyTensor(file_->read(name)); }

  /// Empty for a `.npz` file, which has none.
  Metadata metadata() const { return file_->metadata(); }

 private:
  std::shared_ptr<const detail::ArchiveFile> file_;
};

/// What an archive is saved from, as in `{{"a", a}, {"b", b * 2}}`.
using NamedTensors = std::vector<std::pair<std::string, AnyTensor>>;

namespace detail {

inline std::vector<NamedArray> arrays_of(const NamedTensors& members) {
  std::vector<NamedArray> arrays;
  arrays.reserve(members.size());
  for (const auto& [name, tensor] : members) arrays.push_back({name, Access::leaf(tensor)});
  return arrays;
}

}  // namespace detail
}  // namespace pleat
