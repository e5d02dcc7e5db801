#pragma once

#include <optional>

namespace pleat::detail {

/// How many cores' time Linux's control groups allow this process, rounded up, if they limit it.
/// `root` goes before each path that is read.
std::optional<int> cpu_quota(const char* root = "");

}  // namespace pleat::detail
