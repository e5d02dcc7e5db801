// A libFuzzer target: random programs with sharing, fused against step by step.

#include <cstring>
#include <iostream>

#include "programs/graph.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::array<std::uint16_t, 4> numbers{};
  if (size < sizeof(numbers)) return 0;
  std::memcpy(numbers.data(), data, sizeof(numbers));
  const auto [seed, steps, height, width] = numbers;
  // Up to a million elements, which take several strips.
  const pleat::Index rows = 3 + height % 3000;
  const pleat::Index columns = 3 + width % (1'000'000 / rows);
  const graphs::Array input =
      sin(pleat::arange<float>(rows * columns).reshape({rows, columns}) * 0.7F);
  const graphs::Program program(seed, 1 + steps % 12U);
  const graphs::Array fused = program.fused(input);
  if (abs(fused - program.step_by_step(input)).amax().item() <= 1e-3F) return 0;
  std::cerr << program.text() << "on " << rows << " x " << columns << '\n';
  std::abort();
}
