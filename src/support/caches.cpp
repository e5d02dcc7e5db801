#include "support/caches.hpp"

#include <unistd.h>

#include <algorithm>

namespace pleat::detail {

Index second_cache_bytes() {
  constexpr Index common = Index{512} << 10U;
#ifdef _SC_LEVEL2_CACHE_SIZE
  static const Index reported = sysconf(_SC_LEVEL2_CACHE_SIZE);
  // Line buffers never take more than the upper bound. A smaller cache has a fast one behind it.
  if (reported > 0) return std::clamp(reported, common, 2 * common);
#endif
  return common;
}

bool follows_many_runs() {
#ifdef __x86_64__
  return __builtin_cpu_is("intel");
#else
  return false;
#endif
}

}  // namespace pleat::detail
