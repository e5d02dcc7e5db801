// A libFuzzer target: random expressions against the reference.

#include <iostream>

#include "programs/chain.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string fault = testing::fault_of_chain({data, size});
  if (fault.empty()) return 0;
  std::cerr << fault << '\n';
  std::abort();
}
