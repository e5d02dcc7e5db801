// The first evaluation reads the quota. It may be one that promises not to call `operator new`, so
// this file keeps to C's streams.

#include "support/cpu_quota.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>
#include <string_view>

namespace pleat::detail {
namespace {

constexpr double no_quota = std::numeric_limits<int>::max();

using Line = std::array<char, 1024>;

struct CloseStream {
  void operator()(std::FILE* stream) const { static_cast<void>(std::fclose(stream)); }
};

/// A directory of a control group, or of `/proc`.
struct GroupDirectory {
  const char* root;
  const char* mount;
  std::string_view group;

  std::unique_ptr<std::FILE, CloseStream> open(const char* name) const {
    Line path;
    const int length = std::snprintf(path.data(), path.size(), "%s%s%.*s/%s", root, mount,
                                     static_cast<int>(group.size()), group.data(), name);
    if (length >= std::ssize(path)) return nullptr;
    return std::unique_ptr<std::FILE, CloseStream>(std::fopen(path.data(), "re"));
  }

  /// The two numbers that a file starts with, with 0 for one that is missing.
  std::array<double, 2> numbers(const char* name) const {
    std::array<char, 64> text{};
    const auto stream = open(name);
    if (!stream || std::fgets(text.data(), text.size(), stream.get()) == nullptr) return {};
    char* rest = nullptr;
    const auto first = static_cast<double>(std::strtoll(text.data(), &rest, 10));
    return {first, static_cast<double>(std::strtoll(rest, nullptr, 10))};
  }

  /// The second version of control groups has one file, and the first has two.
  double own_quota() const {
    auto [time, period] = numbers("cpu.max");
    if (period == 0) {
      time = numbers("cpu.cfs_quota_us")[0];
      period = numbers("cpu.cfs_period_us")[0];
    }
    return time > 0 && period > 0 ? time / period : no_quota;
  }
};

/// A group's ancestors limit it too. A container may see its own group at the top of the mount.
double least_quota(GroupDirectory directory) {
  double least = directory.own_quota();
  while (directory.group.starts_with('/')) {
    directory.group = directory.group.substr(0, directory.group.rfind('/'));
    least = std::min(least, directory.own_quota());
  }
  return least;
}

bool lists_cpu(std::string_view controllers) {
  return controllers == "cpu" || controllers.starts_with("cpu,") || controllers.ends_with(",cpu") ||
         controllers.find(",cpu,") != std::string_view::npos;
}

}  // namespace

std::optional<int> cpu_quota(const char* root) {
  const auto groups = GroupDirectory{root, "/proc", "/self"}.open("cgroup");
  double least = no_quota;
  // Each line is `number:controllers:group`.
  for (Line text; groups && std::fgets(text.data(), text.size(), groups.get()) != nullptr;) {
    std::string_view line(text.data(), std::strcspn(text.data(), "\n"));
    line.remove_prefix(line.find(':') + 1);
    const std::string_view controllers = line.substr(0, line.find(':'));
    const std::string_view group = line.substr(line.find(':') + 1);
    if (!controllers.empty() && !lists_cpu(controllers)) continue;
    const char* const mount = controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    least = std::min(least, least_quota({root, mount, group}));
  }
  if (least == no_quota) return std::nullopt;
  return static_cast<int>(std::ceil(least));
}

}  // namespace pleat::detail
