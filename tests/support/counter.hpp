#pragma once

#include <atomic>

#include "support/testing.hpp"

namespace testing {

/// Counts the elements that pass through it.
class Counter {
 public:
  template <class E>
  auto operator()(const E& e) {
    return pl::map([this](float value) { return ++calls_, value; }, e);
  }

  double each_of(Index elements) {
    return static_cast<double>(calls_.exchange(0)) / static_cast<double>(elements);
  }

 private:
  std::atomic<Index> calls_ = 0;
};

}  // namespace testing
