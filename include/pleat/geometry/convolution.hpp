#pragma once

#include <pleat/geometry/window.hpp>

namespace pleat {

template <std::size_t K>
struct ConvOptions {
  PerAxis<K> stride = 1;
  PerAxis<K> padding = 0;
  PerAxis<K> dilation = 1;
  detail::AnyInteger groups = 1;
  /// By default, `padding`.
  PerAxis<K> padding_after = {};
};

template <std::size_t K>
struct ConvTransposeOptions {
  PerAxis<K> stride = 1;
  PerAxis<K> padding = 0;
  PerAxis<K> dilation = 1;
  detail::AnyInteger groups = 1;
  /// Less than the stride or the dilation.
  PerAxis<K> output_padding = 0;
};

}  // namespace pleat
