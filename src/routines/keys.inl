namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class Key>
struct Keys {
  using D = hn::ScalableTag<Key>;
  using V = hn::Vec<D>;
  static constexpr Index lanes = lane_count<D>;
  static constexpr Key greatest = std::numeric_limits<Key>::max();

  /// Between sign and magnitude, and two's complement.
  static HWY_INLINE V mirror_negatives(V bits) {
    const auto is_negative = hn::Lt(bits, hn::Zero(D()));
    return hn::Xor(bits, hn::IfThenElseZero(is_negative, hn::Set(D(), greatest)));
  }

  static void encode(Key* keys, Index count, const KeyCode& given) {
    const D d;
    const KeyCode code = given;
    if (code.infinity == 0 && code.inverted == 0) return;
    const V infinity = hn::Set(d, static_cast<Key>(code.infinity));
    const V inverted = hn::Set(d, static_cast<Key>(code.inverted));
    for (Index i = 0; i < count; i += lanes) {
      V key = hn::Load(d, keys + i);
      if (code.infinity != 0) {
        const V size = hn::And(key, hn::Set(d, greatest));
        if (code.has_one_zero) key = hn::IfThenZeroElse(hn::Eq(size, hn::Zero(d)), key);
        key = hn::IfThenElse(hn::Gt(size, infinity), hn::Set(d, greatest), mirror_negatives(key));
      }
      hn::Store(hn::Xor(key, inverted), d, keys + i);
    }
  }

  static void decode(Key* keys, Index count, const KeyCode& given) {
    const D d;
    const KeyCode code = given;
    if (code.infinity == 0 && code.inverted == 0) return;
    const V inverted = hn::Set(d, static_cast<Key>(code.inverted));
    for (Index i = 0; i < count; i += lanes) {
      const V key = hn::Xor(hn::Load(d, keys + i), inverted);
      hn::Store(code.infinity != 0 ? mirror_negatives(key) : key, d, keys + i);
    }
  }

  static HWY_INLINE void order(Key* low, Key* high) {
    const V a = hn::Load(D(), low);
    const V b = hn::Load(D(), high);
    hn::Store(hn::Min(a, b), D(), low);
    hn::Store(hn::Max(a, b), D(), high);
  }

  static void run_network(Key* rows, Index row_length, Index width,
                          std::span<const Comparator> network) {
    if (width <= lanes) {
      for (const auto [low, high] : network)
        order(rows + low * row_length, rows + high * row_length);
      return;
    }
    for (const auto [low, high] : network) {
      for (Index i = 0; i < width; i += lanes)
        order(rows + low * row_length + i, rows + high * row_length + i);
    }
  }

  static void least_of_columns(const Key* keys, Index rows, Index row_length, Key* least) {
    for (Index i = 0; i != row_length; i += lanes) {
      V found = hn::Set(D(), greatest);
      for (Index row = 0; row != rows; ++row)
        found = hn::Min(found, hn::Load(D(), keys + row * row_length + i));
      hn::Store(found, D(), least + i);
    }
  }

  static Index find_at_most(const Key* keys, Index count, Key bound, Index* places) {
    Index found = 0;
    for (Index i = 0; i < count; i += lanes) {
      const auto is_within = hn::Not(hn::Gt(hn::Load(D(), keys + i), hn::Set(D(), bound)));
      if (hn::AllFalse(D(), is_within)) continue;
      for (Index place = i; place != std::min(i + lanes, count); ++place) {
        places[found] = place;
        found += keys[place] <= bound ? 1 : 0;
      }
    }
    return found;
  }

  static constexpr KeyLoops<Key> loops{encode,           decode,       run_network,
                                       least_of_columns, find_at_most, lanes* bytes_of<Key>};
};

/// The whole sort is written out, and the compiler drops what the middle does not depend on.
template <class T, std::size_t Length>
struct UnrolledMedian {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;

  static HWY_INLINE void order(V& low, V& high) {
    const V least = hn::Min(low, high);
    high = hn::Max(low, high);
    low = least;
  }

  template <std::size_t... Taps, std::size_t... Steps>
  static HWY_INLINE V median_at(const std::array<const T*, Length>& taps, Index i,
                                std::index_sequence<Taps...> /*taps*/,
                                std::index_sequence<Steps...> /*steps*/) {
    std::array<V, Length> v{hn::LoadU(D(), taps[Taps] + i)...};
    // A sum of magnitudes is NaN only if one of them is.
    V total = hn::Zero(D());
    if constexpr (Floating<T>) ((total = hn::Add(total, hn::Abs(v[Taps]))), ...);
    (order(std::get<fixed_network<Length>[Steps].low>(v),
           std::get<fixed_network<Length>[Steps].high>(v)),
     ...);
    if constexpr (Floating<T>) return hn::IfThenElse(hn::IsNaN(total), total, v[Length / 2]);
    return v[Length / 2];
  }

  static void run(const std::byte* const* first, std::byte* medians, Index count) {
    std::array<const T*, Length> taps;
    for (std::size_t tap = 0; tap != Length; ++tap)
      taps[tap] = reinterpret_cast<const T*>(first[tap]);
    const Index last = count - lane_count<D>;
    for (Index i = 0;; i = std::min(i + lane_count<D>, last)) {
      hn::StoreU(median_at(taps, i, std::make_index_sequence<Length>(),
                           std::make_index_sequence<fixed_network<Length>.size()>()),
                 D(), reinterpret_cast<T*>(medians) + i);
      if (i == last) return;
    }
  }
};

template <class T>
constexpr std::array<MedianLoop, unrolled_lengths.size()> medians_of{
    UnrolledMedian<T, unrolled_lengths[0]>::run, UnrolledMedian<T, unrolled_lengths[1]>::run,
    UnrolledMedian<T, unrolled_lengths[2]>::run, UnrolledMedian<T, unrolled_lengths[3]>::run,
    UnrolledMedian<T, unrolled_lengths[4]>::run};

constexpr std::array unrolled_medians{medians_of<std::uint8_t>, medians_of<std::uint16_t>,
                                      medians_of<std::int16_t>, medians_of<float>};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
