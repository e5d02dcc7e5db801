// `cast`, a comparison and `where` of each pair of element types, on each target, against scalar
// C++. The first type of the pairs is number `PLEAT_FIRST_TYPE`, so that no compiler takes too
// long.

#include <iostream>
#include <pleat/pleat.hpp>

#ifndef PLEAT_FIRST_TYPE
#define PLEAT_FIRST_TYPE 0
#endif

namespace pl = pleat;

namespace {

using pl::Index;
using pl::detail::convert_value;
using Types = std::tuple<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                         std::uint32_t, std::int64_t, std::uint64_t, pl::half, pl::bfloat16, float,
                         double, std::complex<float>, std::complex<double>>;

/// Two of the widest vectors, and a ragged end.
constexpr Index count = 141;
int failures = 0;

template <class T>
pl::Tensor<T, 1> sample(Index period) {
  constexpr std::array<Index, 7> values{1, 0, -1, 100, 200, -30000, 5};
  pl::Tensor<T, 1> x({count});
  for (Index i = 0; i != count; ++i) x(i) = convert_value<T>(values.data()[i % period]);
  return x;
}

template <class T, class Expected>
void compare(const char* pair, const pl::Tensor<T, 1>& actual, Expected expected) {
  for (Index i = 0; i != count; ++i) {
    if (actual(i) == expected(i)) continue;
    std::cout << pair << ": element " << i << " of " << typeid(T).name() << " is wrong on "
              << pl::explain(actual).target << '\n';
    ++failures;
    return;
  }
}

template <class A, class B>
void check_pair() {
  const char* const pair = __PRETTY_FUNCTION__;
  const auto a = sample<A>(7);
  const auto b = sample<B>(6);
  compare(pair, pl::eval(pl::cast<B>(a)), [&](Index i) { return convert_value<B>(a(i)); });
  compare(pair, pl::eval(where(a == true, b, false)),
          [&](Index i) { return a(i) == convert_value<A>(1) ? b(i) : B{}; });
  using Both = pl::detail::Promoted<A, B>;
  const auto left = [&](Index i) { return convert_value<Both>(a(i)); };
  const auto right = [&](Index i) { return convert_value<Both>(b(i)); };
  if constexpr (pl::detail::Complex<Both>) {
    compare(pair, pl::eval(a != b), [&](Index i) { return left(i) != right(i); });
  } else {
    compare(pair, pl::eval(where(a < b, a, b)),
            [&](Index i) { return left(i) < right(i) ? left(i) : right(i); });
  }
}

template <class... Bs>
void check_pairs(std::type_identity<std::tuple<Bs...>> /*types*/) {
  (check_pair<std::tuple_element_t<PLEAT_FIRST_TYPE, Types>, Bs>(), ...);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test.
int main() {
  for (const std::int64_t disabled : {0LL, HWY_AVX2 - 1, 2 * HWY_AVX2 - 1}) {
    hwy::DisableTargets(disabled);
    check_pairs(std::type_identity<Types>{});
  }
  return failures == 0 ? 0 : 1;
}
