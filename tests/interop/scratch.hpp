#pragma once

// Files for the tests of files.

#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "support/testing.hpp"

namespace testing {

namespace fs = std::filesystem;

inline std::string contents(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

/// A directory of the test's own.
struct Scratch {
  Scratch() {
    std::string name = fs::temp_directory_path() / "pleat-files-XXXXXX";
    BOOST_TEST_REQUIRE(mkdtemp(name.data()) != nullptr);
    directory = name;
    file = directory / "data";
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(directory, ignored);
  }

  const fs::path& holding(const std::string& bytes) const {
    std::ofstream(file, std::ios::binary) << bytes;
    return file;
  }

  auto file_count() const { return std::distance(fs::directory_iterator(directory), {}); }

  fs::path directory;
  fs::path file;
};

/// Passes if `save` is refused on a disk that fills up after 1,000 bytes.
inline auto refuses_a_full_disk(const std::function<void()>& save) {
  rlimit limit{};
  BOOST_TEST_REQUIRE(getrlimit(RLIMIT_FSIZE, &limit) == 0);
  const rlimit small{1000, limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  auto refusal = refuses(save, "File too large");
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);
  return refusal;
}

}  // namespace testing
