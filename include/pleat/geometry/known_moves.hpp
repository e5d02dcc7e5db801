#pragma once

// What is known of a move whose arguments and extents are partly known. Its own shape rule runs
// twice, with two different stand-ins for each unknown; what comes out the same does not depend on
// them.

#include <pleat/geometry/known.hpp>
#include <pleat/geometry/moves.hpp>
#include <pleat/geometry/window.hpp>

namespace pleat::detail {
namespace rule {

/// The first `axis_count` arguments of a rule are axes.
template <std::size_t AxisCount>
struct Rule {
  static constexpr std::size_t axis_count = AxisCount;
  static constexpr bool permutes = false;
  /// What stands in for an unknown extent of those axes, if not a huge one.
  static constexpr MaybeIndex stand_in = {};
  /// The result's axis whose extent is cut to fit, which two huge stand-ins would not show.
  static constexpr MaybeIndex clamped(Index /*dim*/) { return {}; }
};

struct Permutation : Rule<max_rank> {
  static constexpr bool permutes = true;
};

// clang-format off
struct Narrow    : Rule<1>     { static constexpr auto of(const auto& sizes, auto... a) { return narrow_move(sizes, a...); } };
struct Select    : Rule<1>     { static constexpr auto of(const auto& sizes, auto... a) { return select_move(sizes, a...); } };
struct Flip      : Rule<1>     { static constexpr auto of(const auto& sizes, auto... a) { return flip_move(sizes, a...); } };
struct Unsqueeze : Rule<1>     { static constexpr auto of(const auto& sizes, auto... a) { return unsqueeze_move(sizes, a...); } };
struct Transpose : Permutation { static constexpr auto of(const auto& sizes, auto... a) { return transpose_move(sizes, a...); } };
struct Movedim   : Permutation { static constexpr auto of(const auto& sizes, auto... a) { return movedim_move(sizes, a...); } };
// clang-format on

struct Permute : Permutation {
  template <std::size_t N>
  static constexpr auto of(const Shape<N>& sizes, auto... dims) {
    return permute_move(sizes, exactly<N>(Shape<sizeof...(dims)>{dims...}));
  }
};

struct Squeeze : Rule<1> {
  static constexpr MaybeIndex stand_in = 1;
  static constexpr auto of(const auto& sizes, Index dim) { return squeeze_move(sizes, dim); }
};

struct Slice : Rule<1> {
  static constexpr MaybeIndex clamped(Index dim) { return dim; }
  static constexpr auto of(const auto& sizes, auto... a) { return slice_move(sizes, a...); }
};

struct Diagonal : Rule<2> {
  static constexpr MaybeIndex clamped(Index /*dim*/) { return -1; }
  static constexpr auto of(const auto& sizes, Index a, Index b, Index offset) {
    return diagonal_move(sizes, offset, a, b);
  }
};

struct Unfold : Rule<1> {
  static constexpr auto of(const auto& sizes, Index dim, Index size, Index step) {
    return slide_move(sizes, WindowAxes<1>{unfold_axis("unfold", sizes, dim, size, step)});
  }
};

}  // namespace rule

template <class Rule, auto Input, class... Arguments>
struct MoveProbe {
  static constexpr std::size_t rank = Input.size();
  static constexpr std::array<MaybeIndex, sizeof...(Arguments)> arguments{
      known_value<Arguments>...};
  using Result = decltype(Rule::of(Input, known_value<Arguments>.value_or(0)...));
  using Known = KnownMove<Result{}.sizes.size(), rank>;

  static constexpr bool knows_axes() {
    for (std::size_t i = 0; i != Rule::axis_count && i != arguments.size(); ++i) {
      if (!arguments[i]) return false;
    }
    return true;
  }

  static constexpr bool is_touched(std::size_t axis) {
    for (std::size_t i = 0; i != Rule::axis_count && i != arguments.size(); ++i) {
      const Index dim = arguments[i].value_or(0);
      if (dim + (dim < 0 ? Index{rank} : 0) == static_cast<Index>(axis)) return true;
    }
    return false;
  }

  /// An unknown argument could be too large for a known extent, so it hides that extent too.
  static constexpr bool is_hidden(std::size_t axis) {
    return Input[axis] == dynamic || (is_touched(axis) && !(IndexConstant<Arguments> && ...));
  }

  static constexpr Result run(Index number) {
    Shape<rank> sizes = Input;
    for (std::size_t axis = 0; axis != rank; ++axis) {
      const Index huge = (Index{1} << 59U) * (4 * number - 3);
      if (is_hidden(axis)) sizes[axis] = is_touched(axis) ? Rule::stand_in.value_or(huge) : huge;
    }
    return Rule::of(sizes, known_value<Arguments>.value_or(number)...);
  }

  constexpr Known operator()() const {
    const Result a = run(1);
    const Result b = run(2);
    Known known{.source = a.source, .has_steps = true, .permutes = Rule::permutes};
    for (std::size_t axis = 0; axis != a.sizes.size(); ++axis) {
      if (a.sizes[axis] == b.sizes[axis]) known.extents[axis] = a.sizes[axis];
    }
    known.has_origins = a.source == b.source;
    for (std::size_t axis = 0; axis != rank; ++axis) {
      Coordinate other = b.source[axis];
      other.origin = a.source[axis].origin;
      known.has_steps = known.has_steps && other == a.source[axis];
      if (!known.has_origins) known.source[axis].origin = 0;
      if constexpr (rank != 0 && Rule::clamped(0).has_value()) {
        if (!is_touched(axis) || !is_hidden(axis)) continue;
        known.extents[wrap_axis("", *Rule::clamped(*arguments[0]), a.sizes.size())] = dynamic;
        return {known.extents};
      }
    }
    return known.has_steps ? known : Known{known.extents};
  }
};

template <class Rule, auto Input, class... Arguments>
inline constexpr auto known_move = [] {
  using Probe = MoveProbe<Rule, Input, Arguments...>;
  if constexpr (!Probe::knows_axes()) {
    return typename Probe::Known{};
  } else if constexpr (Succeeds<Probe>) {
    return Probe{}();
  } else {
    return typename Probe::Known{.valid = false};
  }
}();

template <std::size_t N, std::size_t M>
constexpr KnownMove<N, M> known_expansion(const Shape<M>& input,
                                          const std::array<MaybeIndex, N>& sizes) {
  KnownMove<N, M> move;
  for (std::size_t axis = 0; axis != N; ++axis) {
    const Index own = axis + M >= N ? input[axis + M - N] : 1;
    const bool keeps = sizes[axis] == -1 && axis + M >= N;
    if (!keeps && sizes[axis].value_or(0) < 0) return {.valid = false};
    move.extents[axis] = keeps || (!sizes[axis] && own != 1) ? own : sizes[axis].value_or(dynamic);
  }
  if (!may_broadcast_to(input, move.extents)) return {.valid = false};
  if (!all_known(input) || !all_known(move.extents)) return move;
  return {move.extents, broadcast_move(input, move.extents).source, true, true};
}

/// The extents after a reshape of `count` elements, which may be `dynamic`.
template <std::size_t N>
constexpr Derived<N> known_reshape(Index count, const std::array<MaybeIndex, N>& sizes) {
  Derived<N> result;
  Index product = 1;
  std::size_t inferred = N;
  bool complete = true;
  for (std::size_t axis = 0; axis != N; ++axis) {
    if (!sizes[axis]) {
      complete = false;
    } else if (*sizes[axis] == -1 && inferred == N) {
      inferred = axis;
    } else if (*sizes[axis] < 0 || __builtin_mul_overflow(product, *sizes[axis], &product)) {
      return refused<N>;
    } else {
      result.extents[axis] = *sizes[axis];
    }
  }
  if (count == dynamic) return result;
  if (product == 0 ? count != 0 || inferred != N : count % product != 0) return refused<N>;
  if (complete && inferred != N) result.extents[inferred] = count / product;
  return complete && inferred == N && product != count ? refused<N> : result;
}

/// The blocks of `window` on the last axes of `input`.
template <std::size_t K>
constexpr Shape<K> known_blocks(Extents input, const Window<K>& window) {
  check_window("", window);
  Shape<K> blocks = filled<K>(dynamic);
  for (std::size_t k = 0; k != K; ++k) {
    const Shape<1> extent{input.last(K)[k]};
    const Window<1> one{window.kernel[k], window.stride[k], window.padding[k], window.dilation[k],
                        padding_after(window, k)};
    if (window.blocks.given) {
      blocks[k] = window.blocks[k];
    } else if (extent[0] != dynamic) {
      blocks[k] = settle("", extent, one)[0].blocks;
    }
  }
  return blocks;
}

template <auto Input, auto TheWindow>
inline constexpr auto derived_blocks = [] {
  constexpr std::size_t axes = TheWindow.kernel.values.size();
  constexpr auto rule = [] { return known_blocks(Input, TheWindow); };
  if constexpr (Succeeds<decltype(rule)>) {
    return Derived<axes>{rule()};
  } else {
    return refused<axes>;
  }
}();

}  // namespace pleat::detail
