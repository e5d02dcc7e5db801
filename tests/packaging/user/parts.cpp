// A user's program that links the optional parts.

#include <iostream>
#include <pleat/fft.hpp>
#include <pleat/interop/npz.hpp>
#include <pleat/interop/safetensors.hpp>

namespace pl = pleat;

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test.
int main() {
  const auto there_and_back = abs(round(pl::irfft(pl::rfft(pl::arange<float>(3)), 3)));
  pl::save_npz("a.npz", {{"a", pl::cast<int>(there_and_back)}}, pl::compressed);
  pl::save_safetensors("a.safetensors", {{"a", pl::load_npz("a.npz")["a"]}});
  std::cout << pl::load_safetensors("a.safetensors")["a"].as<float, 1>() << '\n';
}
