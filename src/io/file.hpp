#pragma once

// Files whose every failure is an `Error` that names the operation, the path and the cause.

#include <filesystem>
#include <pleat/core/error.hpp>

namespace pleat::detail {

/// What an error is about: a file, or a member of one.
class Subject {
 public:
  Subject(const char* operation, std::string name)
      : operation_(operation), name_(std::move(name)) {}

  Subject member(std::string_view name) const;

  [[noreturn]] void refuse(std::initializer_list<Phrase> cause) const;
  /// Refuses, with the reason that `errno` holds, unless a system call has `succeeded`.
  void require(bool succeeded, const char* action) const;

 private:
  const char* operation_;
  std::string name_;
};

/// Text from a file, made fit for a message: in quotes, short, and without control characters.
std::string in_quotes(std::string_view text);

/// Closes a file when it ends.
struct Descriptor {
  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number = -1;
};

/// Bytes whose count is known before they are read.
class ByteSource : public Subject {
 public:
  explicit ByteSource(Subject subject) : Subject(std::move(subject)) {}
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  virtual Index size() const = 0;
  virtual void read(Index position, std::span<std::byte> bytes) const = 0;
  /// Gives fewer characters where the bytes end sooner.
  std::string text(Index position, Index count) const;
};

/// A regular file.
class InputFile final : public ByteSource {
 public:
  InputFile(const char* operation, const std::filesystem::path& path);

  Index size() const override { return size_; }
  void read(Index position, std::span<std::byte> bytes) const override;
  int descriptor() const { return file_.number; }

 private:
  Descriptor file_;
  Index size_ = 0;
};

/// A draft beside `path`, which takes that name once all of it is on the disk. Without a `commit`,
/// the draft is removed.
class Replacement : public Subject {
 public:
  Replacement(const char* operation, const std::filesystem::path& path);
  ~Replacement();

  void write(std::string_view bytes) const;
  /// For a library that writes by name. It may put another file there.
  const std::filesystem::path& draft() const { return draft_; }
  void commit();

 private:
  void follow_links();

  std::filesystem::path target_;
  std::filesystem::path draft_;
  Descriptor file_;
  unsigned mode_ = 0;
};

}  // namespace pleat::detail
