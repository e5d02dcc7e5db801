#include "oracle/cases.hpp"
#include "programs/program.hpp"

using namespace testing;

namespace {

std::vector<Step> parse(const std::string& program) {
  std::vector<Step> steps;
  std::istringstream in(program);
  for (std::string name; in >> name; in.ignore()) {
    if (name.back() == ';') {
      name.pop_back();
      steps.push_back({name, {}});
    } else {
      steps.push_back({name, read_numbers(in)});
    }
  }
  return steps;
}

void check(const Case& expected) {
  const auto steps = parse(expected.question);
  if (expected.answer == "refused") {
    BOOST_TEST(refuses([&] { run_program(steps); }));
    return;
  }
  try {
    const reference::Array result = evaluate(run_program(steps));
    std::istringstream answer(expected.answer);
    BOOST_TEST(result.sizes == read_numbers(answer));
    check_digest(result.values, answer.ignore(), 1e-10);
  } catch (const pl::Error& error) {
    BOOST_ERROR(error.what());
  }
}

}  // namespace

void testing::check_against_oracle(const char* file) {
  const auto cases = read_cases(file);
  on_every_target([&] {
    for (const Case& expected : cases) {
      BOOST_TEST_CONTEXT(expected.question) { check(expected); }
    }
  });
}

BOOST_AUTO_TEST_CASE(values_gradients_and_refusals_match_pytorch) {
  check_against_oracle("programs");
}

BOOST_AUTO_TEST_CASE(strides_match_pytorch) {
  pl::Tensor<float, 1> memory({4000});
  const auto text = [](const auto& strides) {
    std::string words;
    for (const Index stride : strides) words += std::to_string(stride) + " ";
    return words + ": ";
  };
  for (const Case& expected : read_cases("layouts")) {
    std::istringstream question(expected.question);
    const List numbers = read_numbers(question);
    const auto x = memory.as_strided(shape_at<3>(numbers), shape_at<3>(numbers, 3));
    const auto view = [&] { return x.view(shape_at<3>(numbers, 6)); };
    const std::string answer =
        (static_cast<bool>(refuses(view)) ? "refused : " : text(view().strides())) +
        text(x.clone().strides()) + text(x.expand({1, 2, -1, -1, -1}).strides()) +
        (x.is_contiguous() ? "1" : "0");
    BOOST_TEST(answer == expected.answer,
               expected.question << " gives " << answer << ", not " << expected.answer);
  }
}
