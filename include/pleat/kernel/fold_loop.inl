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
template <std::size_t I, class T, class D, Index Vectors>
struct Loaded {
  /// One branch serves all the vectors, so any mix of dense and uniform operands takes one loop.
  HWY_INLINE Loaded(const std::byte* row, bool dense, const Index* columns) {
    if (dense) {
#pragma GCC unroll 4
      for (Index u = 0; u != Vectors; ++u)
        vectors[u] = load<T>(D(), row + columns[u] * bytes_of<T>);
    } else {
      const auto copies = load_uniform<T>(D(), row);
#pragma GCC unroll 4
      for (Index u = 0; u != Vectors; ++u) vectors[u] = copies;
    }
  }

  /// A union constructs nothing: NEON's constructor would not inline, and zeros are slow at -Og.
  union {
    Register<T, D> vectors[Vectors];
  };
};

template <class... Operands>
struct LoadedCursor : Operands... {
  const std::byte* scalars;
};

template <std::size_t I, class T, class D, Index Vectors>
HWY_INLINE Register<T, D> vector_of(const Loaded<I, T, D, Vectors>& operand, Index number) {
  return operand.vectors[number];
}

template <class D, std::size_t I, class T, class... Operands>
HWY_INLINE Register<T, D> evaluate(D, Read<T, I>, const LoadedCursor<Operands...>& at,
                                   Index vector) {
  return vector_of<I>(at, vector);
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
  using Steps = std::array<Index, count>;

  /// Stands for a mix of dense and uniform operands that only the run time knows. It has the bits
  /// of "all uniform", which needs no loop of its own.
  static constexpr std::size_t any_mix = (std::size_t{1} << count) - 1;
  static constexpr Index long_block = 8;

  /// Folds one tap into `totals`. `Uniform` has a bit for each uniform operand. Unrolled loops
  /// compile faster than packs.
  template <std::size_t Uniform, Index Vectors>
  static HWY_INLINE void fold_tap(const Tile& tile, const std::byte* scalars, const Rows& rows,
                                  [[maybe_unused]] const bool* dense,
                                  [[maybe_unused]] const Index* columns, Register<T, D>* totals) {
    if (HWY_UNLIKELY(tile.prefetch)) {
      (prefetch_lines<(Uniform != any_mix && ((Uniform >> Ks) & 1U) != 0
                           ? 0
                           : Vectors * lanes * sizeof(SlotType<Ks, Term>))>(rows[Ks],
                                                                            tile.slots[Ks].ahead),
       ...);
    }
    if constexpr (Uniform != any_mix) {
      const Cursor<count, Uniform> at{rows, scalars};
#pragma GCC unroll 8
      for (Index u = 0; u != Vectors; ++u)
        totals[u] = fold_in(Fn{}, D(), totals[u], Term{}, at, u * lanes);
    } else {
      const LoadedCursor<Loaded<Ks, SlotType<Ks, Term>, D, Vectors>...> at{
          {rows[Ks], dense[Ks], columns}..., scalars};
#pragma GCC unroll 4
      for (Index u = 0; u != Vectors; ++u) totals[u] = fold_in(Fn{}, D(), totals[u], Term{}, at, u);
    }
  }

  /// Folds every tap into `Vectors` vectors, none of which starts after column `last`.
  template <std::size_t Uniform, Index Vectors>
  static HWY_INLINE void fold_block(const Tile& tile, const std::byte* scalars, const Rows& starts,
                                    const Steps& spacing, std::byte* out, Index last) {
    const bool dense[]{tile.slots[Ks].spread == Spread::dense...};
    Index columns[Vectors];
    Register<T, D> totals[Vectors]{};
#pragma GCC unroll 8
    for (Index u = 0; u != Vectors; ++u) {
      columns[u] = u == 0 ? 0 : u + 1 == Vectors ? last : least(u * lanes, last);
      totals[u] = splat(D(), identity_of<Fn, T>);
    }
    const Index* offsets = tile.tap_offsets;
    const Index* const end = offsets + tile.taps * Index{count};
    do {
      // Loading each tap's offsets would slow down the loads of vectors.
      Rows rows{(starts[Ks] + offsets[Ks])...};
      for (Index left = tile.taps_a_run;;) {
        fold_tap<Uniform, Vectors>(tile, scalars, rows, dense, columns, totals);
        if (--left == 0) break;
        ((rows[Ks] += spacing[Ks]), ...);
      }
    } while ((offsets += tile.taps_a_run * Index{count}) != end);
    if (tile.accumulate) {
#pragma GCC unroll 8
      for (Index u = 0; u != Vectors; ++u) {
        totals[u] =
            compute(Fn{}, Tag<T, D>(), load<T>(D(), out + columns[u] * bytes_of<T>), totals[u]);
      }
    }
#pragma GCC unroll 8
    for (Index u = 0; u != Vectors; ++u) store<T>(D(), totals[u], out + columns[u] * bytes_of<T>);
  }

  /// Folds one or more long blocks, if the mix `uniform` has a loop of its own. Of many operands,
  /// that is only the mix in which the first alone is dense.
  template <std::size_t Uniform = any_mix - 1>
  static HWY_INLINE bool fold_long_blocks(std::size_t uniform, Index blocks, const Tile& tile,
                                          const std::byte* scalars, Rows starts,
                                          const Steps& spacing, std::byte* out) {
    if (uniform == Uniform) {
      constexpr Index size = long_block * lanes;
      for (;; out += size * bytes_of<T>) {
        fold_block<Uniform, long_block>(tile, scalars, starts, spacing, out, size - lanes);
        if (--blocks == 0) return true;
        ((starts[Ks] += ((Uniform >> Ks) & 1U) != 0 ? 0 : size * bytes_of<SlotType<Ks, Term>>),
         ...);
      }
    }
    if constexpr (Uniform != 0 && count <= 3) {
      return fold_long_blocks<Uniform - 1>(uniform, blocks, tile, scalars, starts, spacing, out);
    } else {
      return false;
    }
  }

  static void run(const Tile& shared_tile) {
    const Tile tile = shared_tile;
    const auto scalars = scalars_of<Term::scalar_end>(tile);
    const Slot* const in = tile.slots;
    // Bytes from tap to tap, and from column to column.
    const Steps spacing{
        (tile.taps_a_run == 1 ? 0 : tile.tap_offsets[count + Ks] - tile.tap_offsets[Ks])...};
    const Steps steps{(in[Ks].spread == Spread::dense ? bytes_of<SlotType<Ks, Term>> : 0)...};
    [[maybe_unused]] const std::size_t uniform = ((std::size_t{steps[Ks] == 0} << Ks) | ...);
    // No block, long or short, leaves less than a vector, so no two overlap.
    [[maybe_unused]] const Index long_blocks =
        (tile.length - (tile.length % lanes == 0 ? 0 : lanes)) / (long_block * lanes);
    for (Index row = 0; row != tile.rows; ++row) {
      for (Index first = 0; first != tile.length;) {
        const Rows starts{(in[Ks].data + row * in[Ks].row_stride + first * steps[Ks])...};
        std::byte* const out = tile.out + row * tile.out_row_stride + first * bytes_of<T>;
        if constexpr (lanes == 1) {
          fold_block<any_mix, 1>(tile, scalars.data(), starts, spacing, out, 0);
          ++first;
        } else if (first == 0 && long_blocks != 0 &&
                   fold_long_blocks(uniform, long_blocks, tile, scalars.data(), starts, spacing,
                                    out)) {
          first = long_blocks * long_block * lanes;
        } else {
          const Index left = tile.length - first;
          const Index last = left <= 4 * lanes ? left - lanes : (left < 5 * lanes ? 2 : 3) * lanes;
          fold_block<any_mix, 4>(tile, scalars.data(), starts, spacing, out, last);
          first += last + lanes;
        }
      }
    }
  }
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
