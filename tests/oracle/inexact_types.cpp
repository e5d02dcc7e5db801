#include "oracle/element_types.hpp"

using InexactTypes =
    std::tuple<pl::half, pl::bfloat16, float, double, std::complex<float>, std::complex<double>>;

BOOST_AUTO_TEST_CASE_TEMPLATE(inexact_operations_match_pytorch, T, InexactTypes) {
  testing::check_element_type<T>();
}
