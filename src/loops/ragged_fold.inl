namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class Fn, class T>
struct RaggedFold {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr Index lanes = lane_count<D>;
  static constexpr Index bytes = bytes_of<T>;

  static HWY_INLINE V nothing() { return hn::Set(D(), identity_of<Fn, T>); }

  static HWY_INLINE V fold_in(V total, Address from) {
    return compute(Fn{}, D(), total, load<T>(D(), pointer_to(from)));
  }

  /// Lane `i` takes lane `i + by`, or the identity if there is none.
  static HWY_INLINE V shifted(V v, Index by) {
    const hn::RebindToSigned<D> d;
    using Lane = hn::TFromD<decltype(d)>;
    const auto from = hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<Lane>(by)));
    const auto inside = hn::And(from, hn::Set(d, static_cast<Lane>(lanes - 1)));
    return hn::IfThenElse(hn::RebindMask(D(), hn::Eq(from, inside)),
                          hn::TableLookupLanes(v, hn::IndicesFromVec(D(), inside)), nothing());
  }

  /// Folds `Count` vectors in which every tap exists, and if `Ends` the row's first and
  /// last.
  template <bool Ends, Index Count>
  static HWY_INLINE void fold_block(const RaggedPlane& plane, Address in, Address out, Index first,
                                    Index last) {
    const RaggedRow& row = plane.row;
    Index offsets[Count];
    V totals[Count];
#pragma GCC unroll 7
    for (Index u = 0; u != Count; ++u) {
      // The last vector may overlap the one before it.
      offsets[u] = (u + 1 == Count ? last : first + u * lanes) * bytes;
      totals[u] = nothing();
    }
    V left = nothing();
    V right = nothing();
    for (Index round = 0; round != row.rounds; ++round, in = advance(in, 1, row.round_stride)) {
      const Index low = row.first(round);
      const Index high = row.end(round) - lanes;
      V lows = nothing();
      V highs = nothing();
      for (const Index tap : plane.taps) {
        const Address at = advance(in, 1, tap);
        if constexpr (Ends) {
          lows = fold_in(lows, advance(at, low, bytes));
          highs = fold_in(highs, advance(at, high, bytes));
        }
        if (plane.ahead != 0) {
          prefetch_lines<(Count + (Ends ? 2 : 0)) * lanes * bytes>(
              pointer_to(advance(at, first, bytes)), plane.ahead);
        }
#pragma GCC unroll 7
        for (Index u = 0; u != Count; ++u)
          totals[u] = fold_in(totals[u], advance(at, 1, offsets[u]));
      }
      if constexpr (Ends) {
        left = compute(Fn{}, D(), left, shifted(lows, -low));
        right = compute(Fn{}, D(), right, shifted(highs, row.length - lanes - high));
      }
    }
    if (plane.accumulate) {
#pragma GCC unroll 7
      for (Index u = 0; u != Count; ++u)
        totals[u] = fold_in(totals[u], advance(out, 1, offsets[u]));
      left = fold_in(left, out);
      right = fold_in(right, advance(out, row.length - lanes, bytes));
    }
    if constexpr (Ends) store<T>(D(), left, pointer_to(out));
#pragma GCC unroll 7
    for (Index u = 0; u != Count; ++u)
      store<T>(D(), totals[u], pointer_to(advance(out, 1, offsets[u])));
    if constexpr (Ends) store<T>(D(), right, pointer_to(advance(out, row.length - lanes, bytes)));
  }

  static constexpr Index block = 6;

  /// Each row is whole blocks, and then one of `Count` vectors that takes the two ends along.
  /// Only vectors of that last block overlap, and it loads all before it stores any.
  template <Index Count>
  static void fold_rows(const RaggedPlane& shared_plane, Index first, Index end) {
    const RaggedPlane plane = shared_plane;
    for (Index number = 0; number != plane.rows.extent; ++number) {
      const Address out = advance(plane.out, number, plane.rows.stride[0]);
      const Address in = advance(plane.in, number, plane.rows.stride[1]);
      const Address upcoming = advance(plane.upcoming, number, plane.upcoming_a_row);
      for (Index line = 0; line < plane.upcoming_a_row; line += cache_line)
        prefetch_line(pointer_to(upcoming), line);
      Index at = first;
      for (; end - at >= (block + 1) * lanes; at += block * lanes)
        fold_block<false, block>(plane, in, out, at, at + (block - 1) * lanes);
      fold_block<true, Count>(plane, in, out, at, end - lanes);
    }
  }

  static void run(const RaggedPlane& plane) {
    using Rows = void (*)(const RaggedPlane&, Index, Index);
    static constexpr std::array<Rows, block + 1> by_count{fold_rows<1>, fold_rows<2>, fold_rows<3>,
                                                          fold_rows<4>, fold_rows<5>, fold_rows<6>,
                                                          fold_rows<7>};
    const Index first = std::min(lanes, plane.row.end(0) - lanes);
    const Index end = std::max(plane.row.length - lanes, first + lanes);
    const Index rest = (end - first - lanes) % (block * lanes);
    by_count.data()[ceil_div(rest, lanes)](plane, first, end);
  }
};

#if HWY_TARGET == HWY_SCALAR
template <class Fn, class T>
constexpr RaggedLoop ragged_loop{};
#else
template <class Fn, class T>
constexpr RaggedLoop ragged_loop{&RaggedFold<Fn, T>::run, RaggedFold<Fn, T>::lanes};
#endif

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
