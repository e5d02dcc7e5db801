#pragma once

#include <map>

#include "oracle/cases.hpp"

namespace testing {

template <class T>
std::string type_name() {
  const std::string bits = std::to_string(8 * sizeof(T));
  if constexpr (std::same_as<T, bool>) return "bool";
  if constexpr (std::same_as<T, pl::bfloat16>) return "bfloat16";
  if constexpr (std::integral<T>) return (std::is_signed_v<T> ? "int" : "uint") + bits;
  return (pl::detail::Complex<T> ? "complex" : "float") + bits;
}

template <pl::Expression E>
std::string type_name(const E& /*e*/) {
  return type_name<typename E::value_type>();
}

/// The same values as `typed_input` in generate.py.
template <class T>
pl::Tensor<T, 1> typed_input(bool second) {
  pl::Tensor<T, 1> result({37});
  for (int i = 0; i != 37; ++i) {
    const int whole = second ? i * 5 % 7 - 3 : i * i * 11 % 251 - 120;
    if constexpr (pl::detail::Complex<T>) {
      result(i) = T(std::complex<double>(whole / 8.0, (i % 5 - 2.5) / 2));
    } else if constexpr (std::integral<T>) {
      result(i) =
          std::same_as<T, bool> ? T(whole % 3 == 0) : static_cast<T>(whole == 0 ? 4 : whole);
    } else {
      result(i) = static_cast<T>(whole / 8.0);
    }
  }
  return result;
}

inline const std::string& pytorch_says(const std::string& question) {
  static const auto answers = [] {
    std::map<std::string, std::string> all;
    for (const Case& each : read_cases("element_types")) all[each.question] = each.answer;
    return all;
  }();
  return answers.at(question);
}

template <class T, pl::Expression E>
void check_operation(const std::string& name, const E& e) {
  using R = typename E::value_type;
  using Real = pl::detail::RealOf<R>;
  constexpr double tolerance = std::same_as<R, pl::bfloat16> ? 4e-3
                               : std::same_as<R, pl::half>   ? 5e-4
                               : std::same_as<Real, float>   ? 1e-6
                                                             : 1e-14;
  BOOST_TEST_CONTEXT(name << " " << type_name<T>()) {
    std::istringstream answer(pytorch_says(name + " " + type_name<T>()));
    std::string expected_type;
    answer >> expected_type;
    BOOST_TEST_REQUIRE(type_name<R>() == expected_type);
    std::vector<double> values;
    for (const R value : pl::eval(e)) {
      if constexpr (pl::detail::Complex<R>) {
        values.insert(values.end(), {value.real(), value.imag()});
      } else {
        values.push_back(static_cast<double>(value));
      }
    }
    check_digest(values, answer, tolerance);
  }
}

/// Every operation of the oracle that `T` has.
template <class T>
void check_element_type() {
  constexpr bool boolean = std::same_as<T, bool>;
  const auto x = typed_input<T>(false);
  const auto y = typed_input<T>(true);
  on_every_target([&] {
    check_operation<T>("square", square(x));
    check_operation<T>("logical_not", !x);
    check_operation<T>("sqrt", sqrt(x));
    check_operation<T>("isnan", isnan(x));
    check_operation<T>("sum", x.sum());
    check_operation<T>("prod", y.narrow(0, 8, 6).prod());
    check_operation<T>("add", x + y);
    check_operation<T>("mul", x * y);
    check_operation<T>("div", x / y);
    check_operation<T>("eq", x == y);
    if constexpr (!boolean) {
      check_operation<T>("neg", -x);
      check_operation<T>("abs", abs(x));
      check_operation<T>("sub", x - y);
      check_operation<T>("pow", pow(x, y));
    }
    if constexpr (std::integral<T>) {
      check_operation<T>("bitwise_not", ~x);
      check_operation<T>("bitwise_xor", x ^ y);
    } else {
      check_operation<T>("exp", exp(x));
      check_operation<T>("log", log(x));
      check_operation<T>("tanh", tanh(x));
      check_operation<T>("mean", x.mean());
      check_operation<T>("var", x.var());
    }
    if constexpr (!pl::detail::Complex<T>) {
      check_operation<T>("amax", x.amax());
      check_operation<T>("lt", x < y);
      check_operation<T>("maximum", maximum(x, y));
    }
    if constexpr (!pl::detail::Complex<T> && !boolean) {
      check_operation<T>("relu", relu(x));
      check_operation<T>("floor", floor(x));
      check_operation<T>("floor_divide", floor_divide(x, y));
      check_operation<T>("remainder", remainder(x, y));
    }
  });
}

}  // namespace testing
