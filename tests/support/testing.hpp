#pragma once

#include <boost/test/unit_test.hpp>
#include <numeric>
#include <pleat/pleat.hpp>
#include <random>

#include "support/reference.hpp"

namespace pl = pleat;

namespace testing {

using pl::Index;
using reference::List;

/// Runs `body` once on each Highway target that pleat has code for and this CPU supports.
void on_every_target(const std::function<void()>& body);

boost::test_tools::predicate_result same(const reference::Array& actual,
                                         const reference::Array& expected, double tolerance = 0);

/// Passes if `build` throws a `pl::Error` whose message holds `words`.
boost::test_tools::predicate_result refuses(const std::function<void()>& build,
                                            const std::string& words = "");

#define CHECK_REFUSED(words, ...) \
  BOOST_TEST(testing::refuses([&] { static_cast<void>(__VA_ARGS__); }, words))

template <pl::Expression E>
reference::Array to_reference(const E& e) {
  const pl::Tensor values = e;
  reference::Array result = 0;
  result.sizes.assign(e.sizes().begin(), e.sizes().end());
  result.values.assign(values.begin(), values.end());
  return result;
}

template <pl::Expression E>
auto holds(const E& e, const List& sizes, const std::vector<double>& values, double tolerance = 0) {
  reference::Array expected = 0;
  expected.sizes = sizes;
  expected.values = values;
  return same(to_reference(e), expected, tolerance);
}

template <pl::Expression E>
auto holds(const E& e, const std::vector<double>& values) {
  return holds(e, {static_cast<Index>(values.size())}, values);
}

template <pl::Expression A, pl::Expression B>
auto agree(const A& a, const B& b, double tolerance = 0) {
  return same(to_reference(a), to_reference(b), tolerance);
}

/// A `float` tensor that holds 1, 2, 3...
template <std::integral... Is>
pl::Tensor<float, sizeof...(Is)> seq(Is... sizes) {
  pl::Tensor<float, sizeof...(Is)> result(pl::Shape<sizeof...(Is)>{sizes...});
  std::iota(result.begin(), result.end(), 1.0F);
  return result;
}

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}
  /// Takes its first choices from a fuzzer's bytes.
  explicit Random(std::span<const std::uint8_t> script) : script_(script), engine_(0) {}

  /// Both ends are included.
  Index between(Index low, Index high) {
    const auto count = static_cast<unsigned>(high - low + 1);
    if (script_.empty()) return low + static_cast<Index>(engine_() % count);
    unsigned choice = 0;
    for (unsigned left = count - 1; left != 0 && !script_.empty(); left >>= 8U) {
      choice = choice << 8U | script_.front();
      script_ = script_.subspan(1);
    }
    return low + static_cast<Index>(choice % count);
  }
  bool one_in(Index count) { return between(1, count) == 1; }
  double real() { return static_cast<double>(engine_()) / 2147483648.0 - 1; }

  /// Small integers, so that every order of summing them is exact.
  template <class T = float, std::size_t N>
  pl::Tensor<T, N> integers(const pl::Shape<N>& sizes) {
    pl::Tensor<T, N> result(sizes);
    for (T& value : result) value = static_cast<T>(between(-3, 3));
    return result;
  }

  template <class T = float, std::size_t N>
  pl::Tensor<T, N> reals(const pl::Shape<N>& sizes) {
    pl::Tensor<T, N> result(sizes);
    for (T& value : result) value = static_cast<T>(real());
    return result;
  }

  /// Small integers in any layout: with the axes in any order, stepped, reversed and unaligned.
  template <class T = float, std::size_t N>
  pl::View<T, N> strided(const pl::Shape<N>& sizes) {
    pl::Shape<N> order{};
    std::iota(order.rbegin(), order.rend(), 0);
    if (one_in(3)) std::shuffle(order.begin(), order.end(), engine_);
    pl::Shape<N> strides{};
    Index offset = between(0, 3);
    Index span = 1;
    for (const Index dim : order) {
      const auto axis = static_cast<std::size_t>(dim);
      strides[axis] = span * (one_in(5) ? between(2, 5) : 1);
      span = strides[axis] * std::max<Index>(sizes[axis], 1) + (one_in(4) ? 1 : 0);
      if (sizes[axis] == 0 || !one_in(6)) continue;
      offset += strides[axis] * (sizes[axis] - 1);
      strides[axis] = -strides[axis];
    }
    return integers<T>(pl::Shape<1>{span + 3}).as_strided(sizes, strides, offset);
  }

  /// A window that fits `sizes`, sometimes with uneven padding or explicit blocks.
  template <std::size_t K>
  pl::Window<K> window(const pl::Shape<K>& sizes) {
    pl::Window<K> w{.kernel = 1, .padding_after = 0};
    for (std::size_t k = 0; k != K; ++k) {
      w.stride.values[k] = one_in(2) ? 1 : between(1, one_in(4) ? 11 : 4);
      w.dilation.values[k] = one_in(3) ? between(1, 4) : 1;
      w.padding.values[k] = between(0, 2);
      w.padding_after.values[k] = between(sizes[k] == 0 ? 1 : 0, 2);
      const Index most = (sizes[k] + w.padding[k] + w.padding_after[k] - 1) / w.dilation[k] + 1;
      w.kernel.values[k] = between(1, std::min<Index>(most, K == 1 ? 24 : 4));
    }
    if (one_in(5)) w.blocks = pl::window_blocks(sizes, w);
    for (Index& blocks : w.blocks.values) blocks = std::max<Index>(1, blocks + between(-1, 2));
    return w;
  }

 private:
  std::span<const std::uint8_t> script_;
  std::mt19937 engine_;
};

}  // namespace testing
