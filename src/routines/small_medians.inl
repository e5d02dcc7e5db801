namespace pleat::detail::PLEAT_TARGET {
namespace {

/// Whole sorts are written out, and the compiler drops what the middle does not depend on.
template <class T>
struct SmallMedians {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;

  static HWY_INLINE void order(V& low, V& high) {
    const V least = hn::Min(low, high);
    high = hn::Max(low, high);
    low = least;
  }

  template <std::size_t N, std::size_t... Steps>
  static HWY_INLINE void sort(std::array<V, N>& v, std::index_sequence<Steps...> /*steps*/) {
    V* const first = v.data();
    (order(first[fixed_network<N>[Steps].low], first[fixed_network<N>[Steps].high]), ...);
  }

  /// Also adds the squares to `total`, which becomes NaN only if an element is. It starts from 1,
  /// so it is never subnormal.
  template <std::size_t... Taps>
  static HWY_INLINE auto sorted(Address from, const Index* taps, [[maybe_unused]] V& total,
                                std::index_sequence<Taps...> /*taps*/) {
    std::array<V, sizeof...(Taps)> v{
        hn::LoadU(D(), reinterpret_cast<const T*>(pointer_to(advance(from, 1, taps[Taps]))))...};
    if constexpr (Floating<T>) ((total = hn::MulAdd(v[Taps], v[Taps], total)), ...);
    sort(v, std::make_index_sequence<fixed_network<sizeof...(Taps)>.size()>());
    return v;
  }

  static HWY_INLINE void store(V median, [[maybe_unused]] V total, Address to) {
    if constexpr (Floating<T>) median = hn::IfThenElse(hn::IsNaN(total), total, median);
    hn::StoreU(median, D(), reinterpret_cast<T*>(pointer_to(to)));
  }

  template <std::size_t Length>
  static void lines(const MedianRun& run) {
    const auto [from, taps, to] = std::tuple(run.from, run.taps, run.to);
    const Index last = (run.count - lane_count<D>)*bytes_of<T>;
    for (Index i = 0;; i = std::min(i + lane_count<D> * bytes_of<T>, last)) {
      V total = hn::Set(D(), 1);
      const auto v =
          sorted(advance(from, 1, i), taps.data(), total, std::make_index_sequence<Length>());
      store(v[Length / 2], total, advance(to, 1, i));
      if (i == last) return;
    }
  }

  /// The lower half of the union takes some `j` from `own`, and the rest from `shared`. Its
  /// greatest element is least for the right `j`.
  template <std::size_t Shared, std::size_t... Own>
  static HWY_INLINE void finish(const std::array<V, Shared>& shared, V total, Address from,
                                const Index* taps, Address to, std::index_sequence<Own...> row) {
    constexpr std::size_t middle = (Shared + sizeof...(Own)) / 2;
    const auto own = sorted(from, taps, total, row);
    V median = shared[middle];
    ((median = hn::Min(median, hn::Max(shared[middle - 1 - Own], own[Own]))), ...);
    store(median, total, to);
  }

  /// Two squares share all rows but one, which are sorted once.
  template <std::size_t Side>
  static void pairs_of_squares(const MedianRun& run) {
    constexpr std::make_index_sequence<Side> row;
    const auto [first, taps, upper] = std::tuple(run.from, run.taps, run.to);
    const Address lower = advance(upper, 1, run.lower);
    const Index last = (run.count - lane_count<D>)*bytes_of<T>;
    for (Index i = 0;; i = std::min(i + lane_count<D> * bytes_of<T>, last)) {
      const Address from = advance(first, 1, i);
      V total = hn::Set(D(), 1);
      const auto shared =
          sorted(from, &taps[Side], total, std::make_index_sequence<Side * Side - Side>());
      finish(shared, total, from, taps.data(), advance(upper, 1, i), row);
      finish(shared, total, from, &taps[Side * Side], advance(lower, 1, i), row);
      if (i == last) return;
    }
  }

  static constexpr MedianLoops loops{{lines<3>, lines<5>, lines<7>, lines<9>},
                                     {pairs_of_squares<3>, pairs_of_squares<5>}};
};

constexpr std::array median_loops{
    SmallMedians<std::uint8_t>::loops, SmallMedians<std::uint16_t>::loops,
    SmallMedians<std::int16_t>::loops, SmallMedians<float>::loops, SmallMedians<double>::loops};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
