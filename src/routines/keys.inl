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

  static HWY_INLINE void order(V& low, V& high) {
    const V least = hn::Min(low, high);
    high = hn::Max(low, high);
    low = least;
  }

  static void run_network(const KeyRows<Key>& given, std::span<const Comparator> network) {
    const KeyRows<Key> all = given;
    for (const auto [low, high] : network) {
      order_rows<fixed_network<2>>(
          {all.keys + low * all.row_length, all.keys + high * all.row_length}, all.width,
          std::make_index_sequence<2>(), std::make_index_sequence<1>());
    }
  }

  /// Runs `Network` on a few rows, which stay in registers meanwhile.
  template <auto Network, std::size_t... Rows, std::size_t... Steps>
  static HWY_INLINE void order_rows(const std::array<Key*, sizeof...(Rows)>& rows, Index width,
                                    std::index_sequence<Rows...> /*rows*/,
                                    std::index_sequence<Steps...> /*steps*/) {
    for (Index i = 0; i < width; i += lanes) {
      std::array<V, sizeof...(Rows)> v{hn::Load(D(), rows[Rows] + i)...};
      (order(std::get<Network[Steps].low>(v), std::get<Network[Steps].high>(v)), ...);
      (hn::Store(v[Rows], D(), rows[Rows] + i), ...);
    }
  }

  /// Runs `Network` on each set of rows that lie `gap` apart. With `Mirrors`, the upper half of a
  /// set is counted from the end of its block.
  template <auto Network, bool Mirrors, std::size_t... Rows>
  static void sweep_rows(const KeyRows<Key>& given, Index gap, std::index_sequence<Rows...> set) {
    constexpr auto count = static_cast<Index>(sizeof...(Rows));
    const KeyRows<Key> all = given;
    const Index apart = gap * all.row_length;
    for (Index block = 0; block < all.rows; block += count * gap) {
      for (Index row = 0; row != gap; ++row) {
        Key* const lower = all.keys + (block + row) * all.row_length;
        Key* const upper = Mirrors ? all.keys + (block + gap - 1 - row) * all.row_length : lower;
        order_rows<Network>({(2 * Index{Rows} < count ? lower : upper) + Index{Rows} * apart...},
                            all.width, set, std::make_index_sequence<Network.size()>());
      }
    }
  }

  template <std::size_t Count, bool Mirrors>
  static void merge_step(const KeyRows<Key>& rows, Index block) {
    sweep_rows<bitonic_steps<Count, Mirrors>, Mirrors>(rows, block / Index{Count},
                                                       std::make_index_sequence<Count>());
  }

  /// A bitonic sort, of which each sweep takes three steps.
  static void sort_columns(const KeyRows<Key>& rows) {
    sweep_rows<fixed_network<8>, false>(rows, 1, std::make_index_sequence<8>());
    constexpr std::array first_steps{merge_step<2, true>, merge_step<4, true>, merge_step<8, true>};
    std::size_t turn = 0;
    for (Index block = 16; block < 2 * rows.rows; block *= 2, turn = (turn + 1) % 3) {
      first_steps[turn](rows, block);
      for (Index part = block >> (turn + 1); part != 1; part /= 8) merge_step<8, false>(rows, part);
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

  static constexpr KeyLoops<Key> loops{
      encode,           decode,       run_network,         sort_columns,
      least_of_columns, find_at_most, lanes* bytes_of<Key>};
};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
