// Folds of a few taps, with one pointer for each.

namespace pleat::detail::PLEAT_TARGET {
namespace {

#if HWY_TARGET != HWY_SCALAR

template <class Fn, class T, RowForm Form, std::size_t... Taps>
struct UnrolledFold {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using Rows = std::array<const std::byte*, sizeof...(Taps)>;
  static constexpr Index lanes = lane_count<D>;
  static constexpr Index block = sizeof...(Taps) <= 4 ? 2 : 4;
  static constexpr Index bytes = bytes_of<T>;
  static constexpr bool stepped = Form == RowForm::stepped || Form == RowForm::stepped_and_weighted;
  static constexpr bool weighted =
      Form == RowForm::weighted || Form == RowForm::stepped_and_weighted;
  static constexpr std::size_t operands = weighted || Form == RowForm::paired ? 2 : 1;
  /// Of more taps than five, only the last is prefetched: under a window, it alone reads new lines.
  static constexpr std::size_t first_prefetched = sizeof...(Taps) <= 5 ? 0 : sizeof...(Taps) - 1;

  /// A stepped row comes as elements 0, `lanes / 2`, 1, `lanes / 2 + 1`..., which takes one blend
  /// and reads nothing past the last.
  static HWY_INLINE V read(const std::byte* row, Index column) {
    if constexpr (stepped) {
      const std::byte* const first = row + 2 * column * bytes;
      return hn::OddEven(load<T>(D(), first + (lanes - 1) * bytes), load<T>(D(), first));
    } else {
      return load<T>(D(), row + column * bytes);
    }
  }

  struct Row {
    Rows values;
    Rows factors;
    std::array<V, sizeof...(Taps)> weights;
    std::byte* out;
  };

  template <std::size_t Tap>
  static HWY_INLINE V fold_tap(V total, const Row& row, Index column) {
    const V value = read(row.values[Tap], column);
    if constexpr (weighted) {
      return hn::MulAdd(value, row.weights[Tap], total);
    } else if constexpr (operands == 2) {
      return hn::MulAdd(value, read(row.factors[Tap], column), total);
    } else if constexpr (Tap == 0 && !std::same_as<Fn, fn::Add>) {
      return value;
    } else {
      return compute(Fn{}, D(), total, value);
    }
  }

  template <std::size_t Tap, std::size_t... Us>
  static HWY_INLINE void fold_tap(std::array<V, sizeof...(Us)>& totals, const Row& row,
                                  Index column, std::index_sequence<Us...>) {
    ((totals[Us] = fold_tap<Tap>(totals[Us], row, column + Index{Us} * lanes)), ...);
  }

  static HWY_INLINE V in_order(V total) {
    if constexpr (stepped) {
      return hn::ConcatLowerLower(D(), hn::ConcatOdd(D(), total, total),
                                  hn::ConcatEven(D(), total, total));
    } else {
      return total;
    }
  }

  /// Several vectors at once hide the wait for each one's chain of taps.
  template <std::size_t... Us>
  static HWY_INLINE void fold_vectors(const Row& row, Index column,
                                      std::index_sequence<Us...> each) {
    auto totals = zero_vectors<sizeof...(Us)>(D());
    (fold_tap<Taps>(totals, row, column, each), ...);
    (store<T>(D(), in_order(totals[Us]), row.out + (column + Index{Us} * lanes) * bytes), ...);
  }

  static void run(const Tile& shared_tile) {
    const Tile tile = shared_tile;
    const Slot first = tile.slots[0];
    const Slot second = tile.slots[operands - 1];
    const std::array<Index, sizeof...(Taps)> first_taps{tile.tap_offsets[Taps * operands]...};
    const std::array<Index, sizeof...(Taps)> second_taps{
        tile.tap_offsets[(Taps + 1) * operands - 1]...};
    const Index last = tile.length - lanes;
    for (Index number = 0; number != tile.rows; ++number) {
      Row row{{(first.data + number * first.row_stride + first_taps[Taps])...},
              {(second.data + number * second.row_stride + second_taps[Taps])...},
              zero_vectors<sizeof...(Taps)>(D()),
              tile.out + number * tile.out_row_stride};
      if constexpr (weighted) row.weights = {load_uniform<T>(D(), row.factors[Taps])...};
      Index column = 0;
      for (; column + (block - 1) * lanes <= last; column += block * lanes) {
        if (first.ahead != 0) {
          constexpr Index step = stepped ? 2 : 1;
          (prefetch_lines<step * block * lanes * bytes>(row.values[Taps] + step * column * bytes,
                                                        Taps < first_prefetched ? 0 : first.ahead),
           ...);
        }
        fold_vectors(row, column, std::make_index_sequence<block>{});
      }
      for (; column < tile.length; column += lanes)
        fold_vectors(row, std::min(column, last), std::make_index_sequence<1>{});
    }
  }
};

template <class Fn, class T, RowForm Form, std::size_t... Taps>
constexpr TileLoop unrolled_loop(std::index_sequence<Taps...>) {
  using Fold = UnrolledFold<Fn, T, Form, Taps...>;
  if constexpr (sizeof...(Taps) < 2 || (Fold::stepped && sizeof...(Taps) > most_stepped_taps)) {
    return nullptr;
  } else {
    return &Fold::run;
  }
}

/// Indexed by the number of taps.
template <class Fn, class T, RowForm Form>
constexpr auto unrolled_loops = []<std::size_t... Counts>(std::index_sequence<Counts...>) {
  return std::array{unrolled_loop<Fn, T, Form>(std::make_index_sequence<Counts>{})...};
}(std::make_index_sequence<most_taps + 1>{});

template <class T, RowForm Form>
TileLoop find_plain(FoldKind kind, std::size_t taps) {
  if (kind == FoldKind::sum) return unrolled_loops<fn::Add, T, Form>[taps];
  if (kind == FoldKind::maximum) return unrolled_loops<fn::Maximum, T, Form>[taps];
  return kind == FoldKind::minimum ? unrolled_loops<fn::Minimum, T, Form>[taps] : nullptr;
}

#endif

template <class T>
TileLoop find_unrolled([[maybe_unused]] FoldKind kind, [[maybe_unused]] RowForm form,
                       [[maybe_unused]] Index taps) {
#if HWY_TARGET != HWY_SCALAR
  const auto count = static_cast<std::size_t>(taps);
  switch (form) {
    case RowForm::dense:
      return find_plain<T, RowForm::dense>(kind, count);
    case RowForm::stepped:
      return find_plain<T, RowForm::stepped>(kind, count);
    case RowForm::weighted:
      return unrolled_loops<fn::Add, T, RowForm::weighted>[count];
    case RowForm::stepped_and_weighted:
      return unrolled_loops<fn::Add, T, RowForm::stepped_and_weighted>[count];
    case RowForm::paired:
      return unrolled_loops<fn::Add, T, RowForm::paired>[count];
  }
#endif
  return nullptr;
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
