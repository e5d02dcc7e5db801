#include "programs/chain.hpp"

#include "support/samples.hpp"

namespace testing {

std::string fault_of_chain(std::span<const std::uint8_t> script) {
  Random random(script);
  const Chain chain(random, random.one_in(16) ? 30'000 : 1000);
  const auto check = [&]<std::size_t N>(const Real<N>& e) -> std::string {
    const pl::Hints hints =
        random.one_in(2) ? pl::Hints{} : random_hints(random, e.sizes(), pl::explain(e));
    const bool prepares = random.one_in(3);
    const auto out = random.strided<double>(e.sizes());
    if (prepares) {
      pl::prepare(out, e, hints)();
    } else {
      out.assign(e, hints);
    }
    const auto result = same(to_reference(out), chain.value(), 1e-9);
    if (result) return "";
    return (std::ostringstream() << text_of(chain.steps()) << hints << ": " << result.message())
        .str();
  };
  return std::visit(check, run_program(chain.steps()));
}

}  // namespace testing
