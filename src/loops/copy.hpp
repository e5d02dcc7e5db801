#pragma once

#include "loops/nest.hpp"

namespace pleat::detail {

/// Array 0 is written and array 1 is read.
using CopyNest = BasicNest<2>;

inline CopyNest copy_nest(Address to, Address from, Index element_bytes) {
  CopyNest nest;
  nest.arrays = 2;
  nest.data = {to, from};
  nest.element_bytes = {element_bytes, element_bytes};
  return nest;
}

/// Both are as in `Operation`.
struct Caching {
  bool stream = false;
  std::uint32_t cold = 0;
};

/// Copies between any two layouts that do not overlap.
void copy(CopyNest& nest, Caching caching = {});

/// Copies one run, of which the whole cache lines bypass the cache.
void stream_bytes(std::byte* to, const std::byte* from, Index bytes);

/// Makes streamed stores visible to other threads.
void finish_streaming();

}  // namespace pleat::detail
