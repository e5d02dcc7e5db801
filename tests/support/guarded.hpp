#pragma once

// Arrays beside pages that cannot be touched.

#include <sys/mman.h>
#include <unistd.h>

#include "support/testing.hpp"

namespace testing {

/// Runs of memory, each between two pages that cannot be touched.
class Guarded {
 public:
  Guarded(Index runs, Index run_bytes)
      : run_bytes_(run_bytes),
        room_((run_bytes / page_ + 1) * page_),
        bytes_(static_cast<std::size_t>(runs * (room_ + page_) + page_)),
        all_(static_cast<std::byte*>(
            mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    for (Index run = 0; run != runs; ++run) {
      if (mprotect(all_ + page_ + run * (room_ + page_), static_cast<std::size_t>(room_),
                   PROT_READ | PROT_WRITE) != 0)
        throw std::runtime_error("cannot map guarded memory");
    }
  }
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;
  ~Guarded() { munmap(all_, bytes_); }

  std::byte* first(bool at_end) const { return all_ + page_ + (at_end ? room_ - run_bytes_ : 0); }
  Index pitch() const { return room_ + page_; }

 private:
  Index page_ = sysconf(_SC_PAGESIZE);
  Index run_bytes_;
  Index room_;
  std::size_t bytes_;
  std::byte* all_;
};

struct Placing {
  bool at_end;
  bool each_row;
};

inline constexpr std::array<Placing, 4> placings{
    {{false, false}, {true, false}, {false, true}, {true, true}}};

/// A matrix that lies flush against a guard page: as a whole, or each of its rows.
template <class T>
struct Flush {
  static constexpr auto bytes = static_cast<Index>(sizeof(T));

  Flush(const pl::Shape<2>& sizes, Placing placing)
      : memory(placing.each_row ? sizes[0] : 1,
               (placing.each_row ? 1 : sizes[0]) * sizes[1] * bytes),
        view(pl::borrow(reinterpret_cast<T*>(memory.first(placing.at_end)), sizes,
                        {placing.each_row ? memory.pitch() / bytes : sizes[1], 1})) {}

  Guarded memory;
  pl::View<T, 2> view;
};

}  // namespace testing
