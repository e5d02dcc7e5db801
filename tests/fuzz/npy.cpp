// A libFuzzer target: the `.npy` reader.

#include "fuzz/npy_input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (testing::load_as_npy({data, size}) > 1) std::abort();
  return 0;
}
