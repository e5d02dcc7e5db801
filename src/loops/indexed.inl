// The vector loops of `indexed.cpp`.

namespace pleat::detail::PLEAT_TARGET {
namespace {

/// Far enough outside any axis that one reflection or turn does not bring it back.
inline constexpr std::int32_t far_index = 2 * longest_axis_in_lanes;

/// Copies the row's second array to `room`, and repeats the last element up to `padded`.
template <class T>
void pack_indices(const IndexedRow row, T* room, Index padded) {
  for (Index i = 0; i != row.count; ++i)
    room[i] = read_at<T>(advance(row.indices, i, row.index_stride));
  std::fill(room + row.count, room + padded, room[row.count - 1]);
}

/// Writes `padded` indices in 32 bits, of which the far ones stop at `far_index`.
template <class I>
void shorten_indices(const IndexedRow& row, Index padded, std::int32_t* to) {
  using Wide = LaneBeside<I, 4>;
  const hn::ScalableTag<Wide> d;
  const hn::Rebind<std::int32_t, decltype(d)> shorter;
  std::array<I, most_places> room;
  const std::byte* from = pointer_to(row.indices);
  if (row.index_stride != bytes_of<I> || row.count != padded) {
    pack_indices(row, room.data(), padded);
    from = reinterpret_cast<const std::byte*>(room.data());
  }
  for (Index i = 0; i != padded; i += lane_count<decltype(d)>) {
    auto v = load<I>(d, from + i * bytes_of<I>);
    if constexpr (sizeof(I) >= 4) v = hn::Min(v, hn::Set(d, far_index));
    if constexpr (sizeof(I) >= 4 && std::is_signed_v<I>) v = hn::Max(v, hn::Set(d, -far_index));
    hn::StoreU(resize_integers(shorter, v), shorter, to + i);
  }
}

/// Moves each index that is at most one extent outside. Returns whether any is absent after that.
template <Outside Rule>
bool settle_places(std::int32_t* places, Index padded, const IndexedAxis& axis) {
  const hn::ScalableTag<std::int32_t> d;
  const auto number = [&](Index value)
                          HWY_ATTR { return hn::Set(d, static_cast<std::int32_t>(value)); };
  const auto extent = number(axis.extent);
  const auto last = number(axis.extent - 1);
  const auto first = number(axis.first);
  const auto count = number(axis.count);
  const auto zero = hn::Zero(d);
  auto signs = zero;
  for (Index i = 0; i != padded; i += lane_count<decltype(d)>) {
    auto v = hn::LoadU(d, places + i);
    if constexpr (Rule == Outside::from_end) {
      v = hn::Add(v, hn::IfThenElseZero(hn::Lt(v, zero), extent));
    } else if constexpr (Rule == Outside::reflect) {
      v = hn::Sub(last, hn::Abs(hn::Sub(last, hn::Abs(v))));
    } else if constexpr (Rule == Outside::replicate) {
      v = hn::Min(hn::Max(v, zero), last);
    } else if constexpr (Rule == Outside::circular) {
      v = hn::Add(v, hn::IfThenElse(hn::Lt(v, zero), extent,
                                    hn::IfThenElseZero(hn::Gt(v, last), hn::Neg(extent))));
    } else if constexpr (Rule == Outside::symmetric) {
      v = hn::Max(v, hn::Not(v));
      v = hn::Min(v, hn::Sub(hn::Add(last, extent), v));
    }
    v = hn::Sub(v, first);
    v = hn::IfThenElse(hn::Lt(v, count), hn::Max(v, number(-1)), number(-1));
    signs = hn::Or(signs, v);
    hn::StoreU(v, d, places + i);
  }
  return !hn::AllFalse(d, hn::Lt(signs, zero));
}

bool find_places(const IndexedRow& row, const IndexedAxis& axis, Places& places) {
  using enum Outside;
  static constexpr std::array by_rule{settle_places<from_end>,  settle_places<absent>,
                                      settle_places<absent>,    settle_places<reflect>,
                                      settle_places<replicate>, settle_places<circular>,
                                      settle_places<symmetric>};
  const Index padded = round_up(row.count, lane_count<hn::ScalableTag<std::int32_t>>);
  with_integer(axis.index_type, []<class I>(I) { return &shorten_indices<I>; })(row, padded,
                                                                                places.data());
  if (!by_rule[static_cast<std::size_t>(axis.outside)](places.data(), padded, axis)) return false;
  // The periodic borders take any number of turns.
  for (Index i = 0; axis.outside >= reflect && i != row.count; ++i) {
    if (places.data()[i] < 0) places.data()[i] = static_cast<std::int32_t>(place_at(row, i, axis));
  }
  return true;
}

template <class Bits>
Index gather_vectors(const IndexedRow& row, Index stride, const Places& places, const void* fill) {
  const hn::ScalableTag<Bits> d;
  const hn::Rebind<std::int32_t, decltype(d)> shorter;
  constexpr Index lanes = lane_count<decltype(d)>;
  const Index along = row.table_stride;
  const auto step = hn::Set(shorter, static_cast<std::int32_t>(stride));
  const auto spread =
      hn::Mul(hn::Iota(shorter, 0), hn::Set(shorter, static_cast<std::int32_t>(along)));
  const auto filler = hn::Set(d, read_at<Bits>(address_of(fill)));
  auto* const to = reinterpret_cast<Bits*>(pointer_to(row.values));
  const Address table = row.table;
  const Index whole = row.count / lanes * lanes;
  for (Index i = 0; i != whole; i += lanes) {
    const auto place = hn::LoadU(shorter, places.data() + i);
    const auto offset = hn::Add(hn::Mul(hn::Max(place, hn::Zero(shorter)), step), spread);
    const auto found =
        hn::GatherOffset(d, reinterpret_cast<const Bits*>(pointer_to(advance(table, i, along))),
                         resize_integers(d, offset));
    hn::StoreU(hn::IfThenElse(hn::Lt(resize_integers(d, place), hn::Zero(d)), filler, found), d,
               to + i);
  }
  return whole;
}

/// Looks up the entries from `First` on, by the low `Bits` bits of each index.
template <std::size_t Bits, std::size_t First, class D>
HWY_INLINE hn::Vec<D> look_up_part(D d, const std::uint8_t* table, hn::Vec<D> indices) {
  if constexpr (Bits == 4) {
    return hn::TableLookupBytes(hn::LoadDup128(d, table + First), hn::And(indices, hn::Set(d, 15)));
  } else {
    constexpr std::uint8_t top = 1U << (Bits - 1);
    return hn::IfThenElse(hn::TestBit(indices, hn::Set(d, top)),
                          look_up_part<Bits - 1, First + top>(d, table, indices),
                          look_up_part<Bits - 1, First>(d, table, indices));
  }
}

/// Sixteen shuffles beat a load for each lane only in wide vectors.
template <class D = hn::ScalableTag<std::uint8_t>>
void look_up_bytes(const IndexedRow& given, const ByteTable<std::uint8_t>& entries) {
  const IndexedRow row = given;
  alignas(cache_line) const ByteTable<std::uint8_t> table = entries;
  Index i = 0;
  if constexpr (constexpr Index lanes = lane_count<D>; lanes >= 32) {
    const auto* const from = reinterpret_cast<const std::uint8_t*>(pointer_to(row.indices));
    auto* const to = reinterpret_cast<std::uint8_t*>(pointer_to(row.values));
    for (; row.index_stride == 1 && row.value_stride == 1 && row.count - i >= lanes; i += lanes)
      hn::StoreU(look_up_part<8, 0>(D(), table.data(), hn::LoadU(D(), from + i)), D(), to + i);
  }
  for (; i != row.count; ++i) {
    write_at(advance(row.values, i, row.value_stride),
             table[read_at<std::uint8_t>(advance(row.indices, i, row.index_stride))]);
  }
}

template <class T>
void add_lanes(Address to, Address from, Index bytes) {
  const hn::ScalableTag<T> d;
  constexpr Index width = lane_count<decltype(d)> * bytes_of<T>;
  Index i = 0;
  for (; bytes - i >= width; i += width) {
    store<T>(d, hn::Add(load<T>(d, pointer_to(to) + i), load<T>(d, pointer_to(from) + i)),
             pointer_to(to) + i);
  }
  for (; i != bytes; i += bytes_of<T>)
    write_at(advance(to, i, 1), read_at<T>(advance(to, i, 1)) + read_at<T>(advance(from, i, 1)));
}

void add_dense(Address to, Address from, Index count, ElementType type) {
  with_accumulator(type, []<class T>(T) {
    return &add_lanes<std::conditional_t<Inexact<T>, RealOf<T>, UnsignedOfSize<sizeof(T)>>>;
  })(to, from, count * type.bytes);
}

/// A binary search without branches. Several vectors go together, as each step waits for a gather.
template <class T>
void search_row(const IndexedRow& row, const IndexedAxis& axis) {
  const hn::ScalableTag<T> d;
  const hn::RebindToSigned<decltype(d)> ints;
  using Place = hn::TFromD<decltype(ints)>;
  constexpr Index lanes = lane_count<decltype(d)>;
  const auto* const table = reinterpret_cast<const T*>(pointer_to(row.table));
  for (Index first = 0; first < row.count; first += most_places) {
    const IndexedRow part = row.part(first, most_places);
    const Index padded = round_up(part.count, lanes);
    std::array<T, most_places> values;
    std::array<Place, most_places> places{};
    pack_indices(part, values.data(), padded);
    for (Index left = axis.count; left != 0; left /= 2) {
      const auto probe = hn::Set(ints, static_cast<Place>(left / 2));
      const auto jump = hn::Set(ints, static_cast<Place>(left - left / 2));
      for (Index i = 0; i != padded; i += lanes) {
        const auto place = hn::LoadU(ints, places.data() + i);
        const auto value = hn::LoadU(d, values.data() + i);
        const auto entry = hn::GatherIndex(d, table, hn::Add(place, probe));
        auto is_less = hn::Lt(entry, value);
        if constexpr (Floating<T>)
          is_less = hn::Or(is_less, hn::AndNot(hn::IsNaN(entry), hn::IsNaN(value)));
        hn::StoreU(hn::Add(place, hn::IfThenElseZero(hn::RebindMask(ints, is_less), jump)), ints,
                   places.data() + i);
      }
    }
    for (Index i = 0; i != part.count; ++i)
      write_at(advance(part.values, i, part.value_stride), Index{places.data()[i]});
  }
}

/// For a table that is not dense, or too long for the lanes.
template <class T>
void search_each(const IndexedRow& row, const IndexedAxis& axis) {
  for (Index i = 0; i != row.count; ++i) {
    const T value = read_at<T>(advance(row.indices, i, row.index_stride));
    Index place = 0;
    for (Index left = axis.count; left != 0; left /= 2) {
      const T entry = read_at<T>(advance(row.table, place + left / 2, axis.stride));
      if (entry < value || (std::isnan(value) && !std::isnan(entry))) place += left - left / 2;
    }
    write_at(advance(row.values, i, row.value_stride), place);
  }
}

void search_sorted(const IndexedRow& row, const IndexedAxis& axis) {
  const bool suits_lanes =
      axis.stride == axis.index_type.bytes && axis.count <= longest_axis_in_lanes;
  with_accumulator(axis.index_type, [suits_lanes]<class T>(T) {
    return suits_lanes ? &search_row<RealOf<T>> : &search_each<RealOf<T>>;
  })(row, axis);
}

inline constexpr IndexedLoops indexed_code{
    find_places,
    {gather_vectors<std::int32_t>, gather_vectors<std::int64_t>},
    look_up_bytes<>,
    add_dense,
    search_sorted};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
