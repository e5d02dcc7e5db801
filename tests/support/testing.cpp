#include "support/testing.hpp"

#include <set>

namespace testing {
namespace {

std::string text_of(const List& list) {
  std::string text;
  for (const Index value : list) text += (text.empty() ? "" : ", ") + std::to_string(value);
  return "(" + text + ")";
}

struct RestoreTargets {
  RestoreTargets() = default;
  RestoreTargets(const RestoreTargets&) = delete;
  RestoreTargets& operator=(const RestoreTargets&) = delete;
  ~RestoreTargets() { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace

void on_every_target(const std::function<void()>& body) {
  const RestoreTargets restore;
  std::set<std::string> seen;
  // The best target has the lowest bit.
  for (auto targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    hwy::SetSupportedTargetsForTest(targets);
    const std::string name = pl::explain(seq(1)).target;
    if (!seen.insert(name).second) continue;
    BOOST_TEST_CONTEXT("target " << name) { body(); }
  }
}

boost::test_tools::predicate_result same(const reference::Array& actual,
                                         const reference::Array& expected, double tolerance) {
  boost::test_tools::predicate_result result = false;
  if (actual.sizes != expected.sizes || actual.values.size() != expected.values.size()) {
    result.message() << "sizes " << text_of(actual.sizes) << " are not " << text_of(expected.sizes);
    return result;
  }
  for (std::size_t i = 0; i != actual.values.size(); ++i) {
    const double a = actual.values[i];
    const double b = expected.values[i];
    if (a == b || (std::isnan(a) && std::isnan(b))) continue;
    if (std::isfinite(b) && std::abs(a - b) <= tolerance * (1 + std::abs(b))) continue;
    result.message() << "element " << i << " of " << text_of(actual.sizes) << " is " << a
                     << ", not " << b;
    return result;
  }
  return true;
}

boost::test_tools::predicate_result refuses(const std::function<void()>& build,
                                            const std::string& words) {
  boost::test_tools::predicate_result result = false;
  try {
    build();
    result.message() << "nothing was thrown";
  } catch (const pl::Error& error) {
    result = std::string(error.what()).find(words) != std::string::npos;
    result.message() << "the message is: " << error.what();
  }
  return result;
}

}  // namespace testing
