// A libFuzzer target: the `.npz` and safetensors readers.

#include "fuzz/archive_input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  testing::load_as_archive({data, size});
  return 0;
}
