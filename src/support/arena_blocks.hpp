#pragma once

#include <memory_resource>

namespace pleat::detail {

/// The heap, with huge pages for large blocks. Planning a long program would otherwise spend a
/// quarter of its time in page faults.
std::pmr::memory_resource* arena_blocks();

}  // namespace pleat::detail
