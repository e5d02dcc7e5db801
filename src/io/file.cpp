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

}  // namespace

Subject Subject::member(std::string_view name) const {
  return {operation_, name_ + ": member " + in_quotes(name)};
}

void Subject::refuse(std::initializer_list<Phrase> cause) const {
  fail(operation_, {name_.c_str(), ": ", join_phrases(cause).c_str()});
}

void Subject::require(bool succeeded, const char* action) const {
  if (!succeeded)
    refuse({"cannot ", action, " it: ", std::generic_category().message(errno).c_str()});
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 200;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

Descriptor::~Descriptor() {
  if (number >= 0) ::close(number);
}

std::string ByteSource::text(Index position, Index count) const {
  std::string result(static_cast<std::size_t>(std::clamp<Index>(size() - position, 0, count)), 0);
  read(position, std::as_writable_bytes(std::span(result)));
  return result;
}

InputFile::InputFile(const char* operation, const fs::path& path) : ByteSource({operation, path}) {
  // Opening a pipe would otherwise wait for a writer.
  file_.number = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status{};
  require(file_.number >= 0 && ::fstat(file_.number, &status) == 0, "open");
  if (!S_ISREG(status.st_mode)) refuse({"it is not a regular file"});
  size_ = status.st_size;
}

void InputFile::read(Index position, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const auto done =
        ::pread(file_.number, bytes.data(), std::min(bytes.size(), most_at_once), position);
    require(done >= 0 || errno == EINTR, "read");
    if (done == 0) refuse({"it was truncated while it was being read"});
    if (done < 0) continue;
    bytes = bytes.subspan(static_cast<std::size_t>(done));
    position += done;
  }
}

Replacement::Replacement(const char* operation, const fs::path& path)
    : Subject(operation, path), target_(path) {
  struct stat status{};
  const bool exists = ::stat(target_.c_str(), &status) == 0;
  require(exists || errno == ENOENT, "write");
  if (exists && !S_ISREG(status.st_mode)) refuse({"it is not a regular file"});
  // A rename asks only for the directory's permission.
  require(!exists || ::access(target_.c_str(), W_OK) == 0, "write");
  follow_links();
  mode_ = exists ? status.st_mode & 0777U : 0666U;
  static std::atomic<unsigned> count{0};
  while (file_.number < 0) {
    draft_ = target_.parent_path() / join_phrases({".pleat-", ::getpid(), "-", count++});
    file_.number = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode_ | S_IRUSR);
    require(file_.number >= 0 || errno == EEXIST, "write");
  }
  // A new file keeps what the umask has left.
  if (!exists && ::fstat(file_.number, &status) == 0) mode_ = status.st_mode & 0777U;
}

Replacement::~Replacement() {
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void Replacement::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const auto done = ::write(file_.number, bytes.data(), std::min(bytes.size(), most_at_once));
    require(done >= 0 || errno == EINTR, "write");
    if (done > 0) bytes.remove_prefix(static_cast<std::size_t>(done));
  }
}

void Replacement::commit() {
  require(::close(std::exchange(file_.number, -1)) == 0, "write");
  file_.number = ::open(draft_.c_str(), O_RDONLY | O_CLOEXEC);
  require(file_.number >= 0 && ::fsync(file_.number) == 0, "write");
  // A file system without modes may refuse, which does no harm.
  ::fchmod(file_.number, mode_);
  require(::rename(draft_.c_str(), target_.c_str()) == 0, "replace");
  draft_.clear();
}

/// A symbolic link stays, and what it names is replaced. `stat` has ruled out a loop.
void Replacement::follow_links() {
  for (std::error_code not_a_link;;) {
    const fs::path next = fs::read_symlink(target_, not_a_link);
    if (not_a_link) return;
    target_ = target_.parent_path() / next;
  }
}

}  // namespace pleat::detail
