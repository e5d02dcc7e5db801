// Folds of a few taps, with one pointer for each.

namespace pleat::detail::PLEAT_TARGET {
namespace {

#if HWY_TARGET != HWY_SCALAR

/// One tap of one vector. It does not depend on the number of taps, so few copies are compiled.
template <class Fn, class T, RowForm Form>
struct UnrolledTap {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr Index lanes = lane_count<D>;
  static constexpr bool stepped = Form == RowForm::stepped || Form == RowForm::stepped_and_weighted;
  static constexpr bool weighted =
      Form == RowForm::weighted || Form == RowForm::stepped_and_weighted;
  static constexpr Index operands =
      weighted || Form == RowForm::paired || Form == RowForm::squared ? 2 : 1;
  /// The bytes that a row of values takes for each result.
  static constexpr Index pitch = (stepped ? 2 : 1) * bytes_of<T>;

  /// A stepped row comes as elements 0, `lanes / 2`, 1, `lanes / 2 + 1`..., which takes one blend
  /// and reads nothing past the last.
  static HWY_INLINE V read(const std::byte* first) {
    if constexpr (stepped) {
      return hn::OddEven(load<T>(D(), first + (lanes - 1) * bytes_of<T>), load<T>(D(), first));
    } else {
      return load<T>(D(), first);
    }
  }

  static HWY_INLINE V fold_in(V total, const std::byte* values, const std::byte* factors, V weight,
                              Index column, bool is_first) {
    const V value = read(values + column * pitch);
    if constexpr (Form == RowForm::squared) {
      return hn::MulAdd(value, value, total);
    } else if constexpr (operands == 2) {
      return hn::MulAdd(value, weighted ? weight : read(factors + column * pitch), total);
    } else {
      return is_first && !std::same_as<Fn, fn::Add> ? value : compute(Fn{}, D(), total, value);
    }
  }

  /// Of more taps than five, only the last is prefetched: under a window, it alone reads new lines.
  template <Index Vectors, Index Taps>
  static HWY_INLINE void prefetch(const Tile& tile, const Slot& slot,
                                  const std::byte* const (&values)[Taps], const std::byte* out,
                                  Index column) {
#pragma GCC unroll 5
    for (Index k = Taps <= 5 ? 0 : Taps - 1; k != Taps; ++k)
      prefetch_lines<Vectors * lanes * pitch>(values[k] + column * pitch, slot.ahead);
    prefetch_lines<Vectors * lanes * sizeof(T)>(out + column * bytes_of<T>, tile.out_ahead);
  }

  /// Undoes the order of `read`.
  static HWY_INLINE V in_order(V total) {
    if constexpr (stepped) {
      total = hn::ConcatLowerLower(D(), hn::ConcatOdd(D(), total, total),
                                   hn::ConcatEven(D(), total, total));
    }
    return total;
  }
};

/// Loops that the compiler unrolls take a third as long to compile as packs.
template <class Fn, class T, RowForm Form, Index Taps, Ending End = Ending::store>
HWY_NOINLINE void fold_unrolled(const Tile& shared_tile) {
  if constexpr (has_other_ending<Fn, End>) {
    if (ending_of(shared_tile) != End)
      return fold_unrolled<Fn, T, Form, Taps, Ending::finish_or_stream>(shared_tile);
  }
  using Tap = UnrolledTap<Fn, T, Form>;
  using V = typename Tap::V;
  constexpr Index lanes = Tap::lanes;
  // Several vectors at once hide the wait for each one's chain of taps.
  constexpr Index block = Taps <= 4 ? 2 : 4;
  const typename Tap::D d;
  const Tile tile = shared_tile;
  const Slot first = tile.slots[0];
  const Slot second = tile.slots[Tap::operands - 1];
  const Index last = tile.length - lanes;
  for (Index row = 0; row != tile.rows; ++row) {
    const std::byte* values[Taps];
    const std::byte* factors[Taps];
    V weights[Taps];
#pragma GCC unroll 9
    for (Index k = 0; k != Taps; ++k) {
      const Index* const offsets = tile.tap_offsets + k * Tap::operands;
      values[k] = first.data + row * first.row_stride + offsets[0];
      factors[k] = second.data + row * second.row_stride + offsets[Tap::operands - 1];
      weights[k] = Tap::weighted ? load_uniform<T>(d, factors[k]) : hn::Zero(d);
    }
    std::byte* const out = tile.out + row * tile.out_row_stride;
    Index column = 0;
    for (; column + (block - 1) * lanes <= last; column += block * lanes) {
      if (tile.prefetch) Tap::template prefetch<block>(tile, first, values, out, column);
      V totals[block]{};
      // Braces do not zero a NEON vector.
#pragma GCC unroll 4
      for (V& total : totals) total = hn::Zero(d);
#pragma GCC unroll 36
      for (Index n = 0; n != Taps * block; ++n) {
        const Index k = n / block;
        totals[n % block] = Tap::fold_in(totals[n % block], values[k], factors[k], weights[k],
                                         column + n % block * lanes, k == 0);
      }
#pragma GCC unroll 4
      for (V& total : totals) total = Tap::in_order(total);
      put_totals<End, T>(tile, totals, out + column * bytes_of<T>);
    }
    for (; column < tile.length; column += lanes) {
      const Index at = std::min(column, last);
      if (tile.prefetch) Tap::template prefetch<1>(tile, first, values, out, column);
      V total[]{hn::Zero(d)};
#pragma GCC unroll 9
      for (Index k = 0; k != Taps; ++k)
        total[0] = Tap::fold_in(total[0], values[k], factors[k], weights[k], at, k == 0);
      total[0] = Tap::in_order(total[0]);
      put_totals<End, T>(tile, total, out + at * bytes_of<T>);
    }
  }
}

template <class Fn, class T, RowForm Form, Index Taps>
constexpr TileLoop unrolled_loop() {
  if constexpr (Taps < 2 || (UnrolledTap<Fn, T, Form>::stepped && Taps > most_stepped_taps)) {
    return nullptr;
  } else {
    return &fold_unrolled<Fn, T, Form, Taps>;
  }
}

/// Indexed by the number of taps.
template <class Fn, class T, RowForm Form>
constexpr auto unrolled_loops = []<std::size_t... Counts>(std::index_sequence<Counts...>) {
  return std::array{unrolled_loop<Fn, T, Form, Counts>()...};
}(std::make_index_sequence<most_unrolled_taps + 1>{});

template <class T, RowForm Form>
TileLoop find_plain(FoldKind kind, std::size_t taps) {
  if constexpr (Floating<T>) {
    if (kind == FoldKind::sum) return unrolled_loops<fn::Add, T, Form>[taps];
  }
  if (kind == FoldKind::maximum) return unrolled_loops<fn::Maximum, T, Form>[taps];
  return kind == FoldKind::minimum ? unrolled_loops<fn::Minimum, T, Form>[taps] : nullptr;
}

#endif

template <class T>
TileLoop find_unrolled([[maybe_unused]] FoldKind kind, [[maybe_unused]] RowForm form,
                       [[maybe_unused]] Index taps) {
#if HWY_TARGET != HWY_SCALAR
  const auto count = static_cast<std::size_t>(taps);
  if (form == RowForm::dense) return find_plain<T, RowForm::dense>(kind, count);
  if constexpr (Floating<T>) {
    if (form == RowForm::stepped) return find_plain<T, RowForm::stepped>(kind, count);
    if (form == RowForm::weighted) return unrolled_loops<fn::Add, T, RowForm::weighted>[count];
    if (form == RowForm::paired) return unrolled_loops<fn::Add, T, RowForm::paired>[count];
    if (form == RowForm::squared) return unrolled_loops<fn::Add, T, RowForm::squared>[count];
    return unrolled_loops<fn::Add, T, RowForm::stepped_and_weighted>[count];
  }
#endif
  return nullptr;
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
