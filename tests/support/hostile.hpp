#pragma once

// Arguments at the ends of their range.

#include "support/allocations.hpp"
#include "support/samples.hpp"

namespace testing {

using Build = std::function<Matrix(Index, Index, Index)>;

/// Calls `use` on what `build` makes of each triple of numbers that it does not refuse.
inline void for_each_triple(const Build& build,
                            const std::function<void(const Matrix&, Index, Index, Index)>& use) {
  constexpr Index most = std::numeric_limits<Index>::max();
  const std::array<Index, 9> numbers{0,    -1,    1,        2, Index{1} << 31, Index{1} << 62,
                                     most, -most, -most - 1};
  int results = 0;
  for (std::size_t n = 0; n != 9 * 9 * 9UL; ++n) {
    const Index a = numbers[n % 9];
    const Index b = numbers[n / 9 % 9];
    const Index c = numbers[n / 81];
    BOOST_TEST_CONTEXT("numbers " << a << ", " << b << ", " << c) {
      const Allocations allocations;
      if (!refuses([&] { use(build(a, b, c), a, b, c); })) ++results;
      BOOST_TEST(allocations.bytes() < std::size_t{1} << 24U);
    }
  }
  BOOST_TEST(results > 0);
}

/// Checks builds that give only zeros and ones, and may read `memory`.
inline void check_zeros_and_ones(const std::vector<Build>& builds,
                                 const pl::Tensor<float, 2>& memory) {
  for (std::size_t i = 0; i != builds.size(); ++i) {
    BOOST_TEST_CONTEXT("build " << i) {
      for_each_triple(builds[i], [&](const Matrix& e, Index, Index, Index) {
        for (const float value : {e(0, 0), e(0, e.size(1) / 2), e(-1, -1)})
          BOOST_TEST((value == 0 || value == 1));
        const auto read = pl::footprint(e, {.sizes = {1, 1}}, memory);
        BOOST_TEST((!read || pl::crop(memory, *read).numel() > 0));
        const pl::Explanation plan = pl::explain(e);
        BOOST_TEST(plan.passes >= 1);
        BOOST_TEST(plan.scratch_bytes < 2 << 20);
      });
    }
  }
}

/// For the length of a line, which is computed whole: one of 2^31 is valid, and takes gigabytes.
inline Index affordable(Index length) { return length == Index{1} << 31 ? 31 : length; }

}  // namespace testing
