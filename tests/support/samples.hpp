#pragma once

#include "support/testing.hpp"

namespace testing {

using Matrix = pl::Lazy<float, 2>;

/// One of each kind of stage. The rows of `x` are a multiple of 4.
std::vector<Matrix> samples(const pl::View<const float, 2>& x);

/// Hints that an assignment of these sizes, with this plan, can follow.
pl::Hints random_hints(Random& random, std::span<const Index> sizes, const pl::Explanation& plan);

class Threads {
 public:
  explicit Threads(int count) { pl::set_num_threads(count); }
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads() { pl::set_num_threads(before_); }

 private:
  int before_ = pl::num_threads();
};

/// False in a build without OpenMP.
inline bool has_threads() {
  const Threads two(2);
  return pl::num_threads() == 2;
}

}  // namespace testing
