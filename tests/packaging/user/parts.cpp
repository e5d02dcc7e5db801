// A user's program that links the optional parts.

#include <iostream>
#include <pleat/fft.hpp>
#include <pleat/interop/npz.hpp>
#include <pleat/interop/safetensors.hpp>

namespace pl = pleat;

// NOLINTNEXTLINE(bugprone-exception-escape): an exception fails the test.
int main() {
  pl::save_npz("a.npz", {{"a", pl::arange<int>(2)}}, pl::compressed);
  pl::save_safetensors("a.safetensors", {{"a", pl::load_npz("a.npz")["a"]}});
  const auto a = pl::load_safetensors("a.safetensors")["a"].as<float, 1>();
  std::cout << a << " has the spectrum " << real(pl::rfft(a)) << '\n';
}
