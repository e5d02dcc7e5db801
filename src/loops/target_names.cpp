#include "loops/target_names.hpp"

#include <hwy/targets.h>

#include <pleat/run/hints.hpp>

#include "loops/reducer.hpp"

namespace pleat {

const char* detail::target_name(std::size_t level) {
  const Kernel& any_kernel = reducer_for({FoldKind::sum, element_type<float>}).bare;
  return hwy::TargetName(any_kernel.loops[level].target);
}

std::vector<std::string> available_targets() {
  std::vector<std::string> names;
  for (std::size_t level = detail::current_level() + 1; level-- != 0;) {
    if (names.empty() || names.back() != detail::target_name(level))
      names.emplace_back(detail::target_name(level));
  }
  return names;
}

}  // namespace pleat
