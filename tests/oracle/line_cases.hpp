#pragma once

// Checking what `lines.py` and `filters.py` wrote.

#include "oracle/cases.hpp"
#include "programs/program.hpp"

namespace testing {

using Cube = Real<3>;
using LineWord = std::function<Cube(const Cube& x, Index dim, Index number)>;

inline void check_line_cases(const std::string& file,
                             const std::map<std::string, LineWord>& words) {
  const auto cases = read_cases(file);
  const auto check = [&](const Case& expected) {
    std::istringstream question(expected.question);
    std::string name;
    question >> name;
    const List numbers = read_numbers(question);
    const auto word = [&](const auto& x) {
      Cube plain = pl::detach(x);
      plain = x;
      return words.at(name.substr(0, name.find('\'')))(plain, numbers[3], numbers[4]);
    };
    const Cube x = input(shape_at<3>(numbers), 1);
    if (expected.answer == "refused") {
      BOOST_TEST(refuses([&] { word(x); }));
      return;
    }
    Cube y = word(x);
    if (name.ends_with('\'')) y = pl::vjp(word, input(y.sizes(), 9), x);
    const reference::Array result = to_reference(y);
    std::istringstream answer(expected.answer);
    BOOST_TEST(result.sizes == read_numbers(answer));
    check_digest(result.values, answer.ignore(), 1e-10);
  };
  on_every_target([&] {
    for (const Case& expected : cases) {
      BOOST_TEST_CONTEXT(expected.question) { check(expected); }
    }
  });
}

}  // namespace testing
