#pragma once

// Files whose every failure is an `Error` that names the operation, the path and the cause.

#include <filesystem>
#include <pleat/core/error.hpp>

namespace pleat::detail {

class File {
 public:
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  [[noreturn]] void refuse(std::initializer_list<Phrase> cause) const;

 protected:
  File(const char* operation, std::filesystem::path path);
  ~File();

  /// Refuses, with the reason that `errno` holds, unless a system call has `succeeded`.
  void require(bool succeeded, const char* action) const;

  int descriptor_ = -1;

 private:
  const char* operation_;
  std::filesystem::path path_;
};

/// A regular file, since only its length is known before it is read.
class InputFile : public File {
 public:
  InputFile(const char* operation, const std::filesystem::path& path);

  Index size() const { return size_; }
  void read(Index position, std::span<std::byte> bytes) const;
  /// Gives fewer characters where the file ends sooner.
  std::string text(Index position, Index count) const;

 private:
  Index size_ = 0;
};

/// Writes `parts` to a new file beside `path`, which takes that name once all is on the disk.
void replace_file(const char* operation, const std::filesystem::path& path,
                  std::initializer_list<std::span<const std::byte>> parts);

}  // namespace pleat::detail
