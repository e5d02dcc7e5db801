// Seeded chains of `Lazy` steps against the reference. Some are large enough to be tiled.

#include "programs/chain.hpp"

using namespace testing;

namespace {

void check_chains(unsigned first_seed, unsigned count, Index most_elements) {
  for (unsigned seed = first_seed; seed != first_seed + count; ++seed) {
    Random random(seed);
    const Chain chain(random, most_elements);
    BOOST_TEST_CONTEXT("seed " << seed << ": " << text_of(chain.steps())) {
      const Value lazy = run_program(chain.steps());
      on_every_target([&] { BOOST_TEST(same(evaluate(lazy), chain.value(), 1e-9)); });
      const auto last = std::visit([](const auto& e) { return e.flatten()(-1); }, lazy);
      BOOST_TEST(same(last, chain.value().values.back(), 1e-9));
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_CASE(small_random_chains_match_the_reference) { check_chains(0, 4000, 2000); }

BOOST_AUTO_TEST_CASE(large_random_chains_match_the_reference) { check_chains(10000, 250, 400'000); }

BOOST_AUTO_TEST_CASE(seeded_inputs_of_the_fuzzer_pass) {
  Random random(1);
  for (int round = 0; round != 1000; ++round) {
    std::vector<std::uint8_t> script(static_cast<std::size_t>(random.between(0, 60)));
    for (std::uint8_t& byte : script) byte = static_cast<std::uint8_t>(random.between(0, 255));
    BOOST_TEST(fault_of_chain(script) == "");
  }
}
