#include "oracle/element_types.hpp"

using namespace testing;

using IntegerTypes =
    std::tuple<bool, std::uint8_t, std::int8_t, std::int16_t, std::int32_t, std::int64_t>;

BOOST_AUTO_TEST_CASE_TEMPLATE(integer_operations_match_pytorch, T, IntegerTypes) {
  check_element_type<T>();
}

namespace {

template <class A, class... Bs>
void check_promotions() {
  const pl::Tensor<A, 1> x({2});
  const auto check = [&]<class B>(B) {
    using Y = pl::Tensor<B, 1>;
    using Single = pl::Tensor<B, 0>;
    using Product = decltype(x * std::declval<Y>());
    using Quotient = decltype(x / std::declval<Y>());
    using Scaled = decltype(x * std::declval<Single>());
    return std::pair("promote " + type_name<A>() + " " + type_name<B>(),
                     type_name<typename Product::value_type>() + " " +
                         type_name<typename Quotient::value_type>() + " " +
                         type_name<typename Scaled::value_type>());
  };
  const std::string scalars = type_name(x * true) + " " + type_name(x * 2) + " " +
                              type_name(x * 0.5) + " " + type_name(x * std::complex<double>(0, 1));
  for (const auto& [question, answer] :
       {check(Bs{})..., std::pair("scalars " + type_name<A>(), scalars)}) {
    // There is no complex half here.
    std::string expected = pytorch_says(question);
    if (expected.ends_with("complex32"))
      expected = expected.substr(0, expected.rfind(' ')) + " complex64";
    BOOST_TEST(answer == expected, question << " gives " << answer << ", not " << expected);
  }
}

template <class... Ts>
void check_all_promotions() {
  (check_promotions<Ts, Ts...>(), ...);
}

template <class A, class B>
using SumType = typename decltype(pl::ones<A>({1}) + pl::ones<B>({1}))::value_type;

// PyTorch refuses these pairs.
static_assert(std::same_as<SumType<std::uint16_t, std::int8_t>, std::int32_t>);
static_assert(std::same_as<SumType<std::uint32_t, std::int32_t>, std::int64_t>);
static_assert(std::same_as<SumType<std::uint64_t, std::int8_t>, std::int64_t>);
static_assert(std::same_as<SumType<std::uint8_t, std::uint32_t>, std::uint32_t>);

}  // namespace

BOOST_AUTO_TEST_CASE(types_promote_as_in_pytorch) {
  check_all_promotions<bool, std::uint8_t, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                       pl::half, pl::bfloat16, float, double, std::complex<float>,
                       std::complex<double>>();
}
