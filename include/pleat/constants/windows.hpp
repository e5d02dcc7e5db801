#pragma once

// What is known of the extents of windows, their merges, and convolutions.

#include <pleat/constants/shapes.hpp>
#include <pleat/geometry/window.hpp>

namespace pleat::detail {

template <auto Value>
inline constexpr std::size_t axes_of = Value.stride.values.size();

template <std::size_t K, auto Known>
inline constexpr Shape<K> last_of = take<K>(Known, Known.size() - K);

template <auto Spatial, auto TheWindow>
struct BlocksAtCompileTime {
  constexpr auto operator()() const {
    const WindowFields window = fields_of(TheWindow);
    check_window("", window);
    auto blocks = filled<Spatial.size()>(dynamic);
    for (std::size_t k = 0; k != blocks.size(); ++k) {
      if (Spatial[k] == dynamic && window.blocks.empty()) continue;
      blocks[k] = window_axis("", window, k, Spatial[k]).blocks;
      require_at_least("", "blocks", blocks[k], 1);
    }
    return blocks;
  }
};

/// What the type of a window tells of it on axes with the extents `Spatial`.
template <class W, auto Spatial>
struct KnownWindow {
  static constexpr auto blocks = filled<Spatial.size()>(dynamic);
  static constexpr auto kernel = blocks;
};

template <auto Value, auto Spatial>
struct KnownWindow<ConstantOf<Value>, Spatial> {
  using Rule = BlocksAtCompileTime<Spatial, Value>;
  static_assert(succeeds<Rule>,
                "pleat: the constant window is not valid, or does not fit the constant extents");
  static constexpr auto blocks = [] {
    if constexpr (succeeds<Rule>) {
      return Rule{}();
    } else {
      return filled<Spatial.size()>(dynamic);
    }
  }();
  static constexpr auto kernel = succeeds<Rule> ? Value.kernel.values : blocks;
};

template <auto Input, auto Value>
constexpr auto windows_extents() {
  constexpr std::size_t k = axes_of<Value>;
  using Known = KnownWindow<ConstantOf<Value>, last_of<k, Input>>;
  return concat(take<Input.size() - k>(Input), Known::blocks, Known::kernel);
}

template <auto Input, auto Value>
constexpr auto column_extents() {
  constexpr std::size_t k = axes_of<Value>;
  constexpr std::size_t batch = Input.size() - k - 1;
  using Known = KnownWindow<ConstantOf<Value>, last_of<k, Input>>;
  const Index rows = known_volume(concat(take<1>(Input, batch), Known::kernel));
  return concat(take<batch>(Input), Shape<2>{rows, known_volume(Known::blocks)});
}

template <auto Columns, class W, auto Spatial>
constexpr auto image_extents() {
  using Known = KnownWindow<W, Spatial>;
  constexpr Maybe rows = extent_as<Maybe>(last_of<2, Columns>[0]);
  constexpr Maybe taps = extent_as<Maybe>(known_volume(Known::kernel));
  static_assert(!(rows % taps != 0) && may_be_equal(Columns.back(), known_volume(Known::blocks)),
                "pleat: the constant rows and columns are not those of this window on these sizes");
  return concat(take<Columns.size() - 2>(Columns), Shape<1>{Index(rows / taps)}, Spatial);
}

template <auto Taps, class W, auto Spatial>
constexpr auto merged_extents() {
  using Known = KnownWindow<W, Spatial>;
  static_assert(
      may_be_equal(last_of<2 * Spatial.size(), Taps>, concat(Known::blocks, Known::kernel)),
      "pleat: the constant blocks and taps are not those of this window on these sizes");
  return concat(take<Taps.size() - 2 * Spatial.size()>(Taps), Spatial);
}

template <auto Input, auto Weight, auto Options>
constexpr auto convolved_extents() {
  constexpr std::size_t k = axes_of<Options>;
  constexpr std::size_t batch = Input.size() - k - 1;
  static_assert(Weight[1] == dynamic || may_be_equal(Input[batch], Weight[1] * Options.groups),
                "pleat: the constant channels of the input are not those that the weight takes");
  const auto lead = concat(take<batch>(Input), take<1>(Weight));
  if constexpr (all_known(last_of<k, Weight>)) {
    constexpr Window<k> window{last_of<k, Weight>, Options.stride, Options.padding,
                               Options.dilation, Options.padding_after};
    return concat(lead, KnownWindow<ConstantOf<window>, last_of<k, Input>>::blocks);
  } else {
    return concat(lead, filled<k>(dynamic));
  }
}

}  // namespace pleat::detail
