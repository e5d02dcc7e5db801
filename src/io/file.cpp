#include "io/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>

#include "support/text.hpp"

namespace pleat::detail {
namespace {

namespace fs = std::filesystem;

/// Some systems refuse a single transfer of 2 GiB.
constexpr std::size_t most_at_once = std::size_t{1} << 30U;

class Replacement : public File {
 public:
  Replacement(const char* operation, const fs::path& path) : File(operation, path), target_(path) {}
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    if (!draft_.empty()) ::unlink(draft_.c_str());
  }

  void create() {
    struct stat old{};
    const bool exists = ::stat(target_.c_str(), &old) == 0;
    require(exists || errno == ENOENT, "write");
    if (exists && !S_ISREG(old.st_mode)) refuse({"it is not a regular file"});
    // A rename asks only for the directory's permission.
    require(!exists || ::access(target_.c_str(), W_OK) == 0, "write");
    follow_links();
    const mode_t mode = exists ? old.st_mode & 0777U : 0666U;
    static std::atomic<unsigned> count{0};
    while (descriptor_ < 0) {
      fs::path name = target_.parent_path() / join_phrases({".pleat-", ::getpid(), "-", count++});
      descriptor_ = ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
      require(descriptor_ >= 0 || errno == EEXIST, "write");
      if (descriptor_ >= 0) draft_ = std::move(name);
    }
    // This undoes the umask. A file system without modes may refuse, which does no harm.
    if (exists) ::fchmod(descriptor_, mode);
  }

  void write(std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
      const auto done = ::write(descriptor_, bytes.data(), std::min(bytes.size(), most_at_once));
      require(done >= 0 || errno == EINTR, "write");
      if (done > 0) bytes = bytes.subspan(static_cast<std::size_t>(done));
    }
  }

  void commit() {
    require(::fsync(descriptor_) == 0, "write");
    require(::close(std::exchange(descriptor_, -1)) == 0, "write");
    require(::rename(draft_.c_str(), target_.c_str()) == 0, "replace");
    draft_.clear();
  }

 private:
  /// A symbolic link stays, and what it names is replaced. `stat` has ruled out a loop.
  void follow_links() {
    for (std::error_code not_a_link;;) {
      const fs::path next = fs::read_symlink(target_, not_a_link);
      if (not_a_link) return;
      target_ = target_.parent_path() / next;
    }
  }

  fs::path target_;
  fs::path draft_;
};

}  // namespace

File::File(const char* operation, fs::path path) : operation_(operation), path_(std::move(path)) {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void File::refuse(std::initializer_list<Phrase> cause) const {
  fail(operation_, {path_.c_str(), ": ", join_phrases(cause).c_str()});
}

void File::require(bool succeeded, const char* action) const {
  if (!succeeded)
    refuse({"cannot ", action, " it: ", std::generic_category().message(errno).c_str()});
}

InputFile::InputFile(const char* operation, const fs::path& path) : File(operation, path) {
  // Opening a pipe would otherwise wait for a writer.
  descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status{};
  require(descriptor_ >= 0 && ::fstat(descriptor_, &status) == 0, "open");
  if (!S_ISREG(status.st_mode)) refuse({"it is not a regular file"});
  size_ = status.st_size;
}

void InputFile::read(Index position, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const auto done =
        ::pread(descriptor_, bytes.data(), std::min(bytes.size(), most_at_once), position);
    require(done >= 0 || errno == EINTR, "read");
    if (done == 0) refuse({"it was truncated while it was being read"});
    if (done < 0) continue;
    bytes = bytes.subspan(static_cast<std::size_t>(done));
    position += done;
  }
}

std::string InputFile::text(Index position, Index count) const {
  std::string result(static_cast<std::size_t>(std::clamp<Index>(size_ - position, 0, count)), '\0');
  read(position, std::as_writable_bytes(std::span(result)));
  return result;
}

void replace_file(const char* operation, const fs::path& path,
                  std::initializer_list<std::span<const std::byte>> parts) {
  Replacement file(operation, path);
  file.create();
  for (const auto part : parts) file.write(part);
  file.commit();
}

}  // namespace pleat::detail
