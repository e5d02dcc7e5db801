// The loop that folds a short term over a table of taps. Its totals stay in registers.

namespace pleat::detail::PLEAT_TARGET {

/// Folds the lanes together, into a vector of one.
template <class Fn, class T, class D>
HWY_INLINE auto fold_lanes(D /*d*/, Register<T, D> v) {
  if constexpr (lane_count<D> == 1) {
    return v;
  } else {
#if HWY_TARGET != HWY_SCALAR
    const hn::Half<D> d;
    if constexpr (Complex<T>) {
      const Register<T, decltype(d)> low{hn::LowerHalf(d, v.real), hn::LowerHalf(d, v.imag)};
      const Register<T, decltype(d)> high{hn::UpperHalf(d, v.real), hn::UpperHalf(d, v.imag)};
      return fold_lanes<Fn, T>(d, compute(Fn{}, d, low, high));
    } else {
      return fold_lanes<Fn, T>(d, compute(Fn{}, d, hn::LowerHalf(d, v), hn::UpperHalf(d, v)));
    }
#endif
  }
}

/// The vectors of operand `I` for one tap of a block.
template <std::size_t I, class Vectors>
struct Loaded {
  Vectors vectors;
};

template <class... Operands>
struct LoadedCursor : Operands... {
  const std::byte* scalars;
};

template <std::size_t I, class Vectors>
HWY_INLINE const Vectors& vectors_of(const Loaded<I, Vectors>& operand) {
  return operand.vectors;
}

template <class D, std::size_t I, class T, class... Operands>
HWY_INLINE Register<T, D> evaluate(D, Read<T, I>, const LoadedCursor<Operands...>& at,
                                   Index vector) {
  return vectors_of<I>(at).data()[vector];
}

/// One branch serves all the vectors, so any mix of dense and uniform operands takes one loop.
template <class T, class D, class... Columns>
HWY_INLINE std::array<Register<T, D>, sizeof...(Columns)> load_block(D d, const std::byte* row,
                                                                     bool dense,
                                                                     Columns... columns) {
  if (dense) return {load<T>(d, row + columns * bytes_of<T>)...};
  const auto copies = load_uniform<T>(d, row);
  return {(static_cast<void>(columns), copies)...};
}

template <class Term, class Fn, class Indices>
struct FoldLoop;

template <class Term, class Fn, std::size_t... Ks>
struct FoldLoop<Term, Fn, std::index_sequence<Ks...>> {
  using T = typename Term::value_type;
  using D = TagFor<Term>;
  static constexpr std::size_t count = sizeof...(Ks);
  static constexpr Index lanes = lane_count<D>;
  using Rows = std::array<const std::byte*, count>;

  /// Folds every tap into one vector at each of `columns`, which may overlap. With `Leading`, the
  /// first operand alone is dense.
  template <bool Leading, Index... Us, class... Columns>
  static HWY_INLINE void fold_block(const Tile& tile, const std::byte* scalars, const Rows& starts,
                                    std::byte* out, std::integer_sequence<Index, Us...>,
                                    Columns... columns) {
    constexpr std::size_t vectors = sizeof...(Us);
    [[maybe_unused]] const std::array<bool, count> dense{tile.slots[Ks].spread == Spread::dense...};
    const auto start = splat(D(), identity_of<Fn, T>);
    std::array<Register<T, D>, vectors> totals{(static_cast<void>(Us), start)...};
    const Index* offsets = tile.tap_offsets;
    const Index* const end = offsets + tile.taps * Index{count};
    do {
      const Rows rows{(starts[Ks] + offsets[Ks])...};
      if (tile.prefetch) {
        (prefetch_lines<(Leading && Ks != 0 ? 0 : vectors * lanes * sizeof(SlotType<Ks, Term>))>(
             rows[Ks], tile.slots[Ks].ahead),
         ...);
      }
      if constexpr (Leading) {
        const Cursor<count, true> at{rows, scalars};
        ((totals[Us] = fold_in(Fn{}, D(), totals[Us], Term{}, at, columns)), ...);
      } else {
        const LoadedCursor<Loaded<Ks, std::array<Register<SlotType<Ks, Term>, D>, vectors>>...> at{
            {load_block<SlotType<Ks, Term>>(D(), rows[Ks], dense[Ks], columns...)}..., scalars};
        ((totals[Us] = fold_in(Fn{}, D(), totals[Us], Term{}, at, Us)), ...);
      }
    } while ((offsets += count) != end);
    if (tile.accumulate) {
      ((totals[Us] =
            compute(Fn{}, Tag<T, D>(), load<T>(D(), out + columns * bytes_of<T>), totals[Us])),
       ...);
    }
    (store<T>(D(), totals[Us], out + columns * bytes_of<T>), ...);
  }

  static void run(const Tile& shared_tile) {
    const Tile tile = shared_tile;
    const auto scalars = scalars_of<Term::scalar_end>(tile);
    const Slot* const in = tile.slots;
    const std::array<Index, count> steps{
        (in[Ks].spread == Spread::dense ? bytes_of<SlotType<Ks, Term>> : 0)...};
    [[maybe_unused]] const bool leads = (((steps[Ks] != 0) == (Ks == 0)) && ...);
    for (Index row = 0; row != tile.rows; ++row) {
      for (Index first = 0; first != tile.length;) {
        const Rows starts{(in[Ks].data + row * in[Ks].row_stride + first * steps[Ks])...};
        std::byte* const out = tile.out + row * tile.out_row_stride + first * bytes_of<T>;
        // No block leaves less than a vector, so no two overlap.
        const Index left = tile.length - first;
        if constexpr (lanes == 1) {
          fold_block<false>(tile, scalars.data(), starts, out, Each<1>{}, Index{0});
          ++first;
        } else if (leads && (left == 8 * lanes || left >= 9 * lanes)) {
          fold_block<true>(tile, scalars.data(), starts, out, Each<8>{}, Index{0}, lanes, 2 * lanes,
                           3 * lanes, 4 * lanes, 5 * lanes, 6 * lanes, 7 * lanes);
          first += 8 * lanes;
        } else {
          const Index last = left <= 4 * lanes ? left - lanes : (left < 5 * lanes ? 2 : 3) * lanes;
          fold_block<false>(tile, scalars.data(), starts, out, Each<4>{}, Index{0},
                            least(lanes, last), least(2 * lanes, last), last);
          first += last + lanes;
        }
      }
    }
  }

  template <Index Count>
  using Each = std::make_integer_sequence<Index, Count>;
};

/// The loops of a numbered term, for folding with `Fn` unless that is `void`.
template <class Term, class Fn>
inline constexpr Loops loops_for = [] {
  using Map = MapLoop<Term, EachSlot<Term>>;
  Loops loops{
      .map = &Map::run, .lanes = Map::lanes, .streams = Map::can_stream, .target = HWY_TARGET};
  if constexpr (!std::is_void_v<Fn>) loops.fold = &FoldLoop<Term, Fn, EachSlot<Term>>::run;
  return loops;
}();

}  // namespace pleat::detail::PLEAT_TARGET
