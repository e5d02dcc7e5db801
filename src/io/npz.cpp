// A `.npz` file is a zip archive of `.npy` files.

#include <fcntl.h>
#include <zip.h>

#include <mutex>

#include "io/elements.hpp"
#include "io/members.hpp"
#include "io/npy.hpp"

namespace pleat::detail {
namespace {

constexpr std::string_view npy_suffix = ".npy";

template <auto Release>
struct Releasing {
  void operator()(auto* handle) const { Release(handle); }
};
using Zip = std::unique_ptr<zip_t, Releasing<zip_discard>>;

std::string zip_error_text(int code) {
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::unique_ptr<zip_error_t, Releasing<zip_error_fini>> owner(&error);
  return zip_error_strerror(&error);
}

/// One member, unpacked as it is read. Going back starts it again.
class ZipMember final : public ByteSource {
 public:
  ZipMember(Subject subject, zip_t* zip, zip_uint64_t index, Index archive_bytes, NpzLimits limits)
      : ByteSource(std::move(subject)), zip_(zip), index_(index) {
    zip_stat_t claims;
    if (zip_stat_index(zip, index, 0, &claims) != 0) refuse({zip_strerror(zip)});
    check_claims(claims, archive_bytes);
    size_ = static_cast<Index>(claims.size);
    if (size_ > limits.member_bytes) {
      refuse({"it unpacks to ", size_, " bytes; the limit is ", limits.member_bytes,
              ", which load_npz(path, {.member_bytes = n}) raises"});
    }
    start();
  }

  Index size() const override { return size_; }

  void read(Index position, std::span<std::byte> bytes) const override {
    skip_to(position);
    while (!bytes.empty()) {
      const std::size_t done = unpack(bytes);
      if (done == 0) refuse({"it is truncated: it has ", position_, " of its ", size_, " bytes"});
      bytes = bytes.subspan(done);
    }
  }

  /// libzip compares the checksum only when it meets the end.
  void verify() const {
    skip_to(size_);
    std::array<std::byte, 1> extra{};
    if (unpack(extra) != 0) refuse({"it is damaged: it has more than its ", size_, " bytes"});
  }

 private:
  void check_claims(const zip_stat_t& claims, Index archive_bytes) const {
    // Deflate's best is a run of 258 bytes in two bits.
    constexpr WideIndex best_deflate_ratio = 1032;
    const WideIndex packed = claims.comp_size;
    if (claims.comp_method != ZIP_CM_STORE && claims.comp_method != ZIP_CM_DEFLATE) {
      refuse({"it is packed by zip method ", claims.comp_method,
              ", but NumPy only stores or deflates"});
    }
    if (packed > archive_bytes)
      refuse({"it is damaged: it claims more than the file's ", archive_bytes, " bytes"});
    if (claims.size > packed * (claims.comp_method == ZIP_CM_STORE ? 1 : best_deflate_ratio))
      refuse({"it is damaged: it claims more than its ", claims.comp_size, " bytes can hold"});
  }

  void start() const {
    stream_.reset(zip_fopen_index(zip_, index_, 0));
    if (stream_ == nullptr) refuse({"cannot unpack it: ", zip_strerror(zip_)});
    position_ = 0;
  }

  std::size_t unpack(std::span<std::byte> bytes) const {
    // libzip counts what zlib gives in 32 bits.
    constexpr std::size_t most_at_once = std::size_t{1} << 30U;
    const zip_int64_t done =
        zip_fread(stream_.get(), bytes.data(), std::min(bytes.size(), most_at_once));
    if (done < 0) refuse({"it is damaged: ", zip_file_strerror(stream_.get())});
    position_ += done;
    return static_cast<std::size_t>(done);
  }

  void skip_to(Index position) const {
    if (position < position_) start();
    std::array<std::byte, 4096> skipped;
    while (position_ < position) {
      const Index count = std::min(position - position_, std::ssize(skipped));
      read(position_, std::span(skipped).first(static_cast<std::size_t>(count)));
    }
  }

  zip_t* zip_;
  zip_uint64_t index_;
  Index size_ = 0;
  mutable std::unique_ptr<zip_file_t, Releasing<zip_fclose>> stream_;
  mutable Index position_ = 0;
};

class NpzFile final : public IndexedArchive<zip_uint64_t> {
 public:
  NpzFile(const std::filesystem::path& path, NpzLimits limits)
      : file_("load_npz", path), limits_(limits) {
    open();
    const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(zip_.get(), 0));
    for (zip_uint64_t index = 0; index != count; ++index) {
      const char* const file_name = zip_get_name(zip_.get(), index, 0);
      if (file_name == nullptr) file_.refuse({"it is damaged: ", zip_strerror(zip_.get())});
      std::string_view name = file_name;
      if (name.ends_with(npy_suffix)) name.remove_suffix(npy_suffix.size());
      add(std::string(name), index);
    }
  }

  AnyArray read(const std::string& name) const override {
    const std::scoped_lock lock(mutex_);
    const ZipMember member(file_.member(name), zip_.get(), entry(file_, name), file_.size(),
                           limits_);
    AnyArray array = read_npy(member);
    member.verify();
    return array;
  }

 private:
  void open() {
    if (file_.size() == 0) file_.refuse({"it is empty"});
    Descriptor copy;
    copy.number = ::fcntl(file_.descriptor(), F_DUPFD_CLOEXEC, 0);
    file_.require(copy.number >= 0, "open");
    int code = 0;
    zip_.reset(zip_fdopen(copy.number, 0, &code));
    if (zip_ == nullptr) refuse_to_open(code);
    copy.number = -1;  // libzip has taken it.
  }

  [[noreturn]] void refuse_to_open(int code) const {
    const std::string start = file_.text(0, 6);
    if (start == "\x93NUMPY") file_.refuse({"it is a .npy file; use load_npy"});
    if (code == ZIP_ER_NOZIP && start.starts_with("PK"))
      file_.refuse({"it is truncated or damaged: the list of members at its end is missing"});
    file_.refuse({"cannot read it as a .npz archive: ", zip_error_text(code).c_str()});
  }

  InputFile file_;
  NpzLimits limits_;
  Zip zip_;
  mutable std::mutex mutex_;
};

/// libzip reads `preamble` and the elements only when the archive is closed.
void add_member(zip_t* zip, const Subject& subject, const NamedArray& member,
                std::string_view preamble, bool deflate) {
  // The format gives a name's length 16 bits.
  const std::string file_name = member.name + std::string(npy_suffix);
  if (file_name.size() > 0xFFFF || file_name.find('\0') != std::string::npos)
    subject.refuse({"its name is too long, or holds a null character"});
  const auto fragment = [](std::string_view bytes) {
    return zip_buffer_fragment_t{reinterpret_cast<zip_uint8_t*>(const_cast<char*>(bytes.data())),
                                 bytes.size()};
  };
  const std::array fragments{fragment(preamble), fragment(bytes_in(member.array))};
  zip_source_t* const source = zip_source_buffer_fragment(zip, fragments.data(), 2, 0);
  const zip_int64_t added =
      source == nullptr ? -1 : zip_file_add(zip, file_name.c_str(), source, ZIP_FL_ENC_UTF_8);
  if (added < 0) zip_source_free(source);
  const auto index = static_cast<zip_uint64_t>(added);
  // Both are NumPy's. With a fixed date, 1 January 1980, equal arrays give equal files.
  constexpr zip_uint32_t deflate_level = 6;
  constexpr zip_uint16_t date = 1U << 5U | 1U;
  if (added < 0 || zip_file_set_dostime(zip, index, 0, date, 0) != 0 ||
      zip_set_file_compression(zip, index, deflate ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                               deflate_level) != 0) {
    subject.refuse({"cannot add it: ", zip_strerror(zip)});
  }
}

void write_members(const Replacement& file, std::span<const NamedArray> members, bool deflate) {
  int code = 0;
  Zip zip(zip_open(file.draft().c_str(), ZIP_TRUNCATE, &code));
  if (zip == nullptr) file.refuse({"cannot write it: ", zip_error_text(code).c_str()});
  std::vector<std::string> preambles(members.size());
  for (std::size_t i = 0; i != members.size(); ++i) {
    const Subject subject = file.member(members[i].name);
    preambles[i] = npy_preamble(members[i].array, subject);
    add_member(zip.get(), subject, members[i], preambles[i], deflate);
  }
  if (zip_close(zip.get()) != 0) file.refuse({"cannot write it: ", zip_strerror(zip.get())});
  static_cast<void>(zip.release());  // Closing has freed it.
}

}  // namespace

std::shared_ptr<const ArchiveFile> open_npz(const std::filesystem::path& path, NpzLimits limits) {
  return std::make_shared<NpzFile>(path, limits);
}

void write_npz(const std::filesystem::path& path, std::span<const NamedArray> members,
               bool deflate) {
  Replacement file("save_npz", path);
  require_distinct_names(file, members);
  if (members.empty()) {
    // libzip writes no archive without members. It is just the record that ends the list of them.
    file.write(std::string("PK\5\6").append(18, '\0'));
  } else {
    write_members(file, members, deflate);
  }
  file.commit();
}

}  // namespace pleat::detail
