#pragma once

// One rule for each strided move, over static and run-time integers alike.
//
// A rule's integers are `Index`es at run time and `Maybe`s at compile time, where an extent may be
// `dynamic`. A comparison of `Maybe`s holds only if it is certain, so a check refuses what no sizes
// could mend. The first `axis_count` arguments are axes, and are always known.

#include <pleat/geometry/broadcast.hpp>
#include <pleat/geometry/window.hpp>

namespace pleat::detail {
namespace rule {

template <std::size_t LeastRank, int AddedAxes, std::size_t AxisCount>
struct Rule {
  static constexpr std::size_t least_rank = LeastRank;
  static constexpr int added_axes = AddedAxes;
  static constexpr std::size_t axis_count = AxisCount;
};

/// For the rules that only reorder axes, all of whose arguments are axes.
using Reordering = Rule<0, 0, max_rank>;

struct Narrow : Rule<1, 0, 1> {
  static constexpr const char* name = "narrow";

  template <bool Valid>
  static constexpr void explain() {
    static_assert(
        Valid, "pleat: narrow needs an axis of the expression, and a start and a length within it");
  }

  template <class I>
  static constexpr void apply(MoveSlots move, Extents sizes, I dim, I start, I length) {
    const std::size_t axis = wrap_axis(name, Index(dim), sizes.size());
    const I extent = extent_as<I>(sizes[axis]);
    require_at_least(name, "length", length, 0);
    const I first = start < 0 ? start + extent : start;
    if (first < 0 || first > extent || length > extent || length > extent - first)
      fail(name, {"start ", start, " and length ", length, " leave dim ", axis, " of ", sizes});
    take_range(move, sizes, axis, Index(first), Index(length));
  }
};

struct Slice : Rule<1, 0, 1> {
  static constexpr const char* name = "slice";

  template <bool Valid>
  static constexpr void explain() {
    static_assert(Valid, "pleat: slice needs an axis of the expression, and a positive step");
  }

  template <class I>
  static constexpr void apply(MoveSlots move, Extents sizes, I dim, I start, I stop, I step) {
    const std::size_t axis = wrap_axis(name, Index(dim), sizes.size());
    require_at_least(name, "step", step, 1);
    const auto clamped = [extent = extent_as<I>(sizes[axis])](I index) {
      return index < 0 ? greatest(index + extent, I(0)) : least(index, extent);
    };
    const I span = greatest(clamped(stop) - clamped(start), I(0));
    take_range(move, sizes, axis, Index(clamped(start)), Index(ceil_div(span, step)), Index(step));
  }
};

struct Select : Rule<1, -1, 1> {
  static constexpr const char* name = "select";

  template <bool Valid>
  static constexpr void explain() {
    static_assert(Valid, "pleat: select needs an axis of the expression, and an index within it");
  }

  template <class I>
  static constexpr void apply(MoveSlots move, Extents sizes, I dim, I index) {
    const std::size_t axis = wrap_axis(name, Index(dim), sizes.size());
    drop_axes(move, sizes, axis_bit(axis));
    move.source[axis] = fixed_at(Index(wrap_index<I>(name, index, sizes, axis)));
  }
};

struct Squeeze : Rule<1, -1, 1> {
  static constexpr const char* name = "squeeze";

  template <bool Valid>
  static constexpr void explain() {
    static_assert(Valid, "pleat: squeeze needs an axis of extent 1");
  }

  template <class I>
  static constexpr void apply(MoveSlots move, Extents sizes, I dim) {
    const std::size_t axis = wrap_axis(name, Index(dim), sizes.size());
    if (extent_as<I>(sizes[axis]) != 1)
      fail(name, {"dim ", axis, " of ", sizes, " does not have extent 1"});
    drop_axes(move, sizes, axis_bit(axis));
  }
};

struct Unsqueeze : Rule<0, 1, 1> {
  static constexpr const char* name = "unsqueeze";

  template <bool Valid>
  static constexpr void explain() {
    static_assert(Valid, "pleat: the axis of unsqueeze is out of range");
  }

  template <class I>
  static constexpr void apply(MoveSlots move, Extents sizes, I dim) {
    keep_axes(move, sizes, wrap_axis(name, Index(dim), sizes.size() + 1));
  }
};

struct Flip : Rule<0, 0, 1> {
  static constexpr const char* name = "flip";

  template <bool Valid>
  static constexpr void explain() {
    static_assert(Valid, "pleat: flip needs an axis of the expression");
  }

  template <class I>
  static constexpr void apply(MoveSlots move, Extents sizes, I dim) {
    const std::size_t axis = wrap_axis(name, Index(dim), sizes.size());
    if (!sizes.empty()) take_range(move, sizes, axis, sizes[axis] - 1, sizes[axis], -1);
  }
};

struct Transpose : Reordering {
  static constexpr const char* name = "transpose";

  template <bool Valid>
  static constexpr void explain() {
    static_assert(Valid, "pleat: transpose needs two axes of the expression");
  }

  template <class I>
  static constexpr void apply(MoveSlots move, Extents sizes, I first, I second) {
    const std::size_t a = wrap_axis(name, Index(first), sizes.size());
    const std::size_t b = wrap_axis(name, Index(second), sizes.size());
    for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
      const std::size_t place = axis == a ? b : axis == b ? a : axis;
      move.source[axis] = along(place);
      move.sizes[place] = sizes[axis];
    }
  }
};

struct Movedim : Reordering {
  static constexpr const char* name = "movedim";

  template <bool Valid>
  static constexpr void explain() {
    static_assert(Valid, "pleat: movedim needs two axes of the expression");
  }

  template <class I>
  static constexpr void apply(MoveSlots move, Extents sizes, I source, I destination) {
    const std::size_t from = wrap_axis(name, Index(source), sizes.size());
    const std::size_t to = wrap_axis(name, Index(destination), sizes.size());
    for (std::size_t place = 0, next = 0; place != sizes.size(); ++place) {
      if (place != to && next == from) ++next;
      const std::size_t axis = place == to ? from : next++;
      move.source[axis] = along(place);
      move.sizes[place] = sizes[axis];
    }
  }
};

struct Permute : Reordering {
  static constexpr const char* name = "permute";

  template <bool Valid>
  static constexpr void explain() {
    static_assert(Valid, "pleat: permute needs each axis of the expression once");
  }

  static constexpr void apply_list(MoveSlots move, Extents sizes, Extents dims) {
    wrap_axes(name, dims, sizes.size());
    for (std::size_t place = 0; place != sizes.size(); ++place) {
      const std::size_t axis = wrap_axis(name, dims[place], sizes.size());
      move.source[axis] = along(place);
      move.sizes[place] = sizes[axis];
    }
  }

  template <class... Is>
  static constexpr void apply(MoveSlots move, Extents sizes, Is... dims) {
    apply_list(move, sizes, Shape<sizeof...(Is)>{Index(dims)...});
  }
};

struct Diagonal : Rule<2, -1, 2> {
  static constexpr const char* name = "diagonal";

  template <bool Valid>
  static constexpr void explain() {
    static_assert(Valid, "pleat: diagonal needs two different axes of the expression");
  }

  template <class I>
  static constexpr void apply(MoveSlots move, Extents sizes, I first, I second, I offset) {
    const std::size_t a = wrap_axis(name, Index(first), sizes.size());
    const std::size_t b = wrap_axis(name, Index(second), sizes.size());
    if (a == b) fail(name, {"dims ", first, " and ", second, " are the same axis"});
    drop_axes(move, sizes, axis_bit(a) | axis_bit(b));
    const std::size_t last = move.sizes.size() - 1;
    const I rows = extent_as<I>(sizes[a]);
    const I columns = extent_as<I>(sizes[b]);
    move.sizes[last] = 0;
    if (offset <= I(0) - rows || offset >= columns) return;
    const I top = greatest(I(0) - offset, I(0));
    const I left = greatest(offset, I(0));
    move.source[a] = along(last, Index(top));
    move.source[b] = along(last, Index(left));
    move.sizes[last] = Index(least(rows - top, columns - left));
  }
};

struct Unfold : Rule<0, 1, 1> {
  static constexpr const char* name = "unfold";

  template <bool Valid>
  static constexpr void explain() {
    static_assert(
        Valid,
        "pleat: unfold needs an axis of the expression, a size that fits it, and a positive step");
  }

  template <class I>
  static constexpr void apply(MoveSlots move, Extents sizes, I dim, I size, I step) {
    const std::array axes{unfold_axis<I>(name, sizes, Index(dim), size, step)};
    if (sizes.empty()) {
      move.sizes[0] = Index(size);
    } else {
      take_windows(move, sizes, axes);
    }
  }
};

struct Expand : Rule<0, 0, 0> {
  static constexpr const char* name = "expand";

  template <bool Valid>
  static constexpr void explain() {
    static_assert(Valid, "pleat: expand can only grow an extent of 1");
  }

  template <class I>
  static constexpr void apply_list(MoveSlots move, Extents sizes, std::span<const I> target) {
    expand_sizes(sizes, target, move.sizes);
    repeat_axes(move, sizes);
  }

  template <class I, class... Is>
  static constexpr void apply(MoveSlots move, Extents sizes, I first, Is... rest) {
    apply_list<I>(move, sizes, std::array{first, rest...});
  }
};

// The library compiles each rule once, for these two.

template <class Rule, class... Indices>
void run(MoveSlots move, Extents sizes, Indices... arguments);

template <class Rule>
void run_list(MoveSlots move, Extents sizes, Extents arguments);

}  // namespace rule

/// Replaces the -1 of `target`, if it has one, so that it holds as many elements as `sizes`.
void infer_extent(const char* operation, Extents sizes, std::span<Index> target);

/// The same for `view`, which also needs `result` strides.
void infer_view(Extents sizes, Extents strides, std::span<Index> target, std::span<Index> result);

}  // namespace pleat::detail
