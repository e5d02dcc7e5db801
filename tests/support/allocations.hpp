#pragma once

#include <cstddef>

namespace testing {

/// Counts what `operator new` hands out, on any thread, from its construction on.
class Allocations {
 public:
  Allocations();

  std::size_t bytes() const;
  std::size_t count() const;

 private:
  std::size_t bytes_before_;
  std::size_t count_before_;
};

/// Blocks that are allocated and not yet freed.
std::ptrdiff_t live_allocations();

/// Makes the allocation after the next `successes` throw, once. A negative number cancels that.
void fail_allocation_after(std::ptrdiff_t successes);

}  // namespace testing
