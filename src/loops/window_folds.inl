// Folds of short windows, in which neighbouring results share their loads.

namespace pleat::detail::PLEAT_TARGET {
namespace {

#if HWY_TARGET != HWY_SCALAR

/// The taps are neighbours along the row. Half of their loads would cross a cache line, so a tap
/// between two that lie 16 bytes apart is shuffled together from those.
template <class Fn, class T, RowForm Form, Index Taps>
struct FoldAlongRow {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr Index lanes = lane_count<D>;
  static constexpr Index apart = 16 / bytes_of<T>;
  static constexpr bool weighted = Form == RowForm::weighted;
  /// The last tap that is loaded. For bytes it lies beyond the window.
  static constexpr Index reach = std::max(Taps - 1, apart);
  static constexpr Index block = 2;

  template <Index K>
  static HWY_INLINE V tap(const std::byte* first) {
    constexpr Index below = K / apart * apart;
    if constexpr (K == below || below + apart > reach) {
      return load<T>(D(), first + K * bytes_of<T>);
    } else {
      return hn::CombineShiftRightBytes<(K - below) * bytes_of<T>>(D(), tap<below + apart>(first),
                                                                   tap<below>(first));
    }
  }

  template <Index K = Taps - 1>
  static HWY_INLINE V total(const std::byte* first, const V* weights) {
    if constexpr (K < 0) {
      return hn::Zero(D());
    } else if constexpr (weighted) {
      return hn::MulAdd(tap<K>(first), weights[K], total<K - 1>(first, weights));
    } else if constexpr (K == 0 && !std::same_as<Fn, fn::Add>) {
      return tap<0>(first);
    } else {
      return compute(Fn{}, D(), total<K - 1>(first, weights), tap<K>(first));
    }
  }

  template <Ending End = Ending::store>
  static void run(const Tile& shared_tile) {
    if constexpr (has_other_ending<Fn, End>) {
      if (ending_of(shared_tile) != End) return run<Ending::finish_or_stream>(shared_tile);
    }
    const Tile tile = shared_tile;
    const Slot values = tile.slots[0];
    // What is left of each row is nothing, or at least a vector.
    const Index room = tile.length - (reach - (Taps - 1));
    Index length = room / (block * lanes) * block * lanes;
    if (length != tile.length && tile.length - length < lanes) length -= block * lanes;
    if (length <= 0) return fold_unrolled<Fn, T, Form, Taps>(tile);
    for (Index row = 0; row != tile.rows; ++row) {
      V weights[Taps]{};
#pragma GCC unroll 9
      for (Index k = 0; k != (weighted ? Taps : 0); ++k) {
        weights[k] = load_uniform<T>(
            D(), tile.slots[1].data + row * tile.slots[1].row_stride + tile.tap_offsets[2 * k + 1]);
      }
      const std::byte* const in = values.data + row * values.row_stride;
      std::byte* const out = tile.out + row * tile.out_row_stride;
      for (Index at = 0; at != length * bytes_of<T>; at += block * lanes * bytes_of<T>) {
        prefetch_lines<block * lanes * sizeof(T)>(in + at, values.ahead);
        prefetch_lines<block * lanes * sizeof(T)>(out + at, tile.out_ahead);
        V totals[block]{total(in + at, weights), total(in + at + lanes * bytes_of<T>, weights)};
        put_totals<End, T>(tile, totals, out + at);
      }
    }
    if (length == tile.length) return;
    std::array slots{values, tile.slots[weighted ? 1 : 0]};
    slots[0].data += length * bytes_of<T>;
    Tile ends = tile;
    ends.slots = slots.data();
    ends.out += length * bytes_of<T>;
    ends.length -= length;
    fold_unrolled<Fn, T, Form, Taps>(ends);
  }
};

/// The taps are the rows that follow, so two rows of results have all but one in common.
template <class Fn, class T, Index Taps>
struct FoldDownRows {
  using D = hn::ScalableTag<T>;
  static constexpr Index lanes = lane_count<D>;

  template <Ending End = Ending::store>
  static void fold_pairs(const Tile& shared_tile) {
    if constexpr (has_other_ending<Fn, End>) {
      if (ending_of(shared_tile) != End) return fold_pairs<Ending::finish_or_stream>(shared_tile);
    }
    const Tile tile = shared_tile;
    Slot values = tile.slots[0];
    const Index pitch = values.row_stride;
    const Index last = (tile.length - lanes) * bytes_of<T>;
    Tile rest = tile;
    for (; rest.rows >= 2; rest.rows -= 2) {
      for (Index next = 0; next < tile.length * bytes_of<T>; next += lanes * bytes_of<T>) {
        const Index at = std::min(next, last);
        const std::byte* const in = values.data + at;
        if (values.ahead != 0) {
          prefetch_line(in, (Taps + 1) * pitch);
          prefetch_line(in, (Taps + 2) * pitch);
        }
        auto shared = load<T>(D(), in + pitch);
        if constexpr (std::same_as<Fn, fn::Add>) shared = hn::Add(shared, hn::Zero(D()));
#pragma GCC unroll 9
        for (Index k = 2; k != Taps; ++k)
          shared = compute(Fn{}, D(), shared, load<T>(D(), in + k * pitch));
        hn::Vec<D> totals[]{compute(Fn{}, D(), load<T>(D(), in), shared),
                            compute(Fn{}, D(), shared, load<T>(D(), in + Taps * pitch))};
        put_totals<End, T>(tile, totals, rest.out + at, tile.out_row_stride);
      }
      values.data += 2 * pitch;
      rest.out += 2 * tile.out_row_stride;
    }
    rest.slots = &values;
    fold_unrolled<Fn, T, RowForm::dense, Taps>(rest);
  }

  /// Rows without gaps come merged into one, and are taken apart again.
  static void run(const Tile& tile) {
    const Index pitch = tile.tap_offsets[1];
    if (pitch == tile.slots[0].row_stride) return fold_pairs(tile);
    if (tile.length * bytes_of<T> % pitch != 0)
      return fold_unrolled<Fn, T, RowForm::dense, Taps>(tile);
    Slot values = tile.slots[0];
    Tile rows = tile;
    rows.slots = &values;
    rows.length = pitch / bytes_of<T>;
    rows.rows = tile.length / rows.length;
    rows.out_row_stride = values.row_stride = pitch;
    for (Index row = 0; row != tile.rows; ++row) {
      values.data = tile.slots[0].data + row * tile.slots[0].row_stride;
      rows.out = tile.out + row * tile.out_row_stride;
      fold_pairs(rows);
    }
  }
};

template <class Fn, class T, Index Taps>
TileLoop find_plain_window(WindowForm form) {
  return form == WindowForm::down ? &FoldDownRows<Fn, T, Taps>::run
                                  : &FoldAlongRow<Fn, T, RowForm::dense, Taps>::template run<>;
}

template <class T, Index Taps>
TileLoop find_window_of(FoldKind kind, WindowForm form) {
  if constexpr (Floating<T>) {
    if (form == WindowForm::weighted_along)
      return &FoldAlongRow<fn::Add, T, RowForm::weighted, Taps>::template run<>;
    return kind == FoldKind::sum ? find_plain_window<fn::Add, T, Taps>(form) : nullptr;
  } else {
    if (kind == FoldKind::maximum) return find_plain_window<fn::Maximum, T, Taps>(form);
    return kind == FoldKind::minimum ? find_plain_window<fn::Minimum, T, Taps>(form) : nullptr;
  }
}

#endif

template <class T>
TileLoop find_window([[maybe_unused]] FoldKind kind, [[maybe_unused]] WindowForm form,
                     [[maybe_unused]] Index taps) {
#if HWY_TARGET != HWY_SCALAR
  if (taps == 5) return find_window_of<T, 5>(kind, form);
  if (taps == 7) return find_window_of<T, 7>(kind, form);
  if (taps == 9) return find_window_of<T, 9>(kind, form);
#endif
  return nullptr;
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
