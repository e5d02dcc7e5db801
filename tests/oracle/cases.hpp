#pragma once

// Reading what `generate.py` wrote.

#include <cmath>
#include <fstream>
#include <sstream>

#include "support/testing.hpp"

namespace testing {

struct Case {
  std::string question;
  std::string answer;
};

inline std::vector<Case> read_cases(const std::string& name) {
  std::ifstream file(PLEAT_ORACLE_DIRECTORY "/" + name + ".txt");
  std::vector<Case> cases;
  for (std::string line; std::getline(file, line);) {
    const std::size_t arrow = line.find(" => ");
    if (arrow != std::string::npos)
      cases.push_back({line.substr(0, arrow), line.substr(arrow + 4)});
  }
  BOOST_TEST_REQUIRE(!cases.empty());
  return cases;
}

/// Reads as many numbers as come next.
inline List read_numbers(std::istream& in) {
  List numbers;
  for (Index number = 0; in >> number;) numbers.push_back(number);
  in.clear();
  return numbers;
}

/// Compares `values` with the digest that comes next in `in`. `tolerance` is for each value.
inline void check_digest(const std::vector<double>& values, std::istream& in, double tolerance) {
  for (const double rate : {0.7, 2.3}) {
    double total = 0;
    double position = 0;
    for (const double value : values) {
      const double tamed = std::isnan(value)   ? -777
                           : std::isinf(value) ? std::copysign(888, value)
                                               : std::asinh(value);
      total += tamed * std::cos(position++ * rate + 1);
    }
    double expected = 0;
    BOOST_TEST_REQUIRE(static_cast<bool>(in >> expected));
    BOOST_TEST(std::abs(total - expected) <=
                   tolerance * std::sqrt(position) + 1e-11 * (1 + std::abs(expected)),
               "the digest is " << total << ", not " << expected);
  }
}

}  // namespace testing
