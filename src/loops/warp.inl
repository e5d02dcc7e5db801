// A warp finds the neighbours of a run of points once, and then blends them in every channel.

namespace pleat::detail::PLEAT_TARGET {
namespace {

inline constexpr Index warp_run = 128;
inline constexpr Index small_whole_limit = Index{1} << 23U;

template <class T>
using PerPoint = std::array<T, warp_run>;

/// Of some points, along one axis: the lower and the upper neighbour.
template <class W>
struct Neighbours {
  /// Always inside the picture.
  std::array<PerPoint<std::int32_t>, 2> place;
  /// All ones where the fill stands for it.
  std::array<PerPoint<W>, 2> is_absent;
  PerPoint<W> weight;
};

/// A vector of the `count` points from `i` on, in pixels from the first one's centre.
template <class D>
HWY_INLINE hn::Vec<D> place_of_points(D d, const std::byte* points, Index i, Index count,
                                      Index extent) {
  using W = hn::TFromD<D>;
  const std::byte* const from = points + i * bytes_of<W>;
  const auto point = count - i >= lane_count<D> ? load_samples<W>(d, from)
                                                : load_few_samples<W>(d, from, count - i);
  return hn::Sub(
      rounded(hn::Mul(hn::Add(point, hn::Set(d, 1)), hn::Set(d, static_cast<W>(extent) / 2))),
      hn::Set(d, 0.5));
}

template <class D>
HWY_INLINE auto whole_numbers(D /*d*/, hn::Vec<D> v) {
  return resize_integers(hn::Rebind<std::int32_t, D>(), hn::ConvertTo(hn::RebindToSigned<D>(), v));
}

/// The same from 0 up to `small_whole_limit`, in fewer steps. Adding that limit
/// leaves such a number in the low bits.
template <class D>
HWY_INLINE auto small_whole_numbers(D d, hn::Vec<D> v) {
  if constexpr (is_single<D>) {
    const auto limit = hn::Set(d, static_cast<float>(small_whole_limit));
    return hn::BitCast(hn::RebindToSigned<D>(), hn::Xor(hn::Add(v, limit), limit));
  } else {
    return whole_numbers(d, v);
  }
}

template <class W>
void find_neighbours(Neighbours<W>& found, const std::byte* points, Index count, Index extent,
                     Outside outside) {
  const hn::ScalableTag<W> d;
  const hn::Rebind<std::int32_t, decltype(d)> ints;
  constexpr Index lanes = lane_count<decltype(d)>;
  const auto zero = hn::Zero(d);
  const auto one = hn::Set(d, 1);
  const auto size = hn::Set(d, static_cast<W>(extent));
  const auto period = outside == Outside::symmetric ? hn::Add(size, size) : size;
  const auto last = hn::Set(ints, static_cast<std::int32_t>(extent - 1));
  for (Index i = 0; i < count; i += lanes) {
    const auto place = place_of_points(d, points, i, count, extent);
    auto cell = hn::Floor(place);
    auto weight = hn::Sub(place, cell);
    if (outside < Outside::circular) weight = hn::IfThenZeroElse(hn::IsInf(place), weight);
    hn::StoreU(weight, d, found.weight.data() + i);
    for (std::size_t side = 0; side != 2; ++side, cell = hn::Add(cell, one)) {
      auto at = cell;
      if (outside >= Outside::circular)
        at = hn::NegMulAdd(hn::Floor(hn::Div(at, period)), period, at);
      if (outside == Outside::symmetric) at = hn::Min(at, hn::Sub(hn::Sub(period, one), at));
      const auto is_absent = hn::Or(hn::Lt(at, zero), hn::Ge(at, size));
      hn::StoreU(outside == Outside::absent ? hn::VecFromMask(d, is_absent) : zero, d,
                 found.is_absent[side].data() + i);
      at = hn::Min(hn::IfThenElseZero(hn::Gt(at, zero), at), size);
      hn::StoreU(hn::Min(whole_numbers(d, at), last), ints, found.place[side].data() + i);
    }
  }
}

/// Where the upper left neighbour of each point lies, for a run whose neighbours are all inside the
/// picture. False for any other run. It also sets the weights.
template <class W>
bool find_inner_cells(PerPoint<std::int32_t>& offsets, std::array<Neighbours<W>, 2>& near,
                      const std::array<const std::byte*, 2> points, Index count,
                      const PlaneBox picture) {
  const hn::ScalableTag<W> d;
  const hn::Rebind<std::int32_t, decltype(d)> ints;
  auto is_inner = hn::FirstN(d, hn::Lanes(d));
  for (Index i = 0; i < count; i += lane_count<decltype(d)>) {
    auto offset = hn::Zero(ints);
#pragma GCC unroll 2
    for (std::size_t k = 0; k != 2; ++k) {
      const Index extent = picture.extent[1 - k];
      const auto place = place_of_points(d, points[k], i, count, extent);
      const auto cell = hn::Floor(place);
      is_inner = hn::And(is_inner, hn::And(hn::Ge(cell, hn::Zero(d)),
                                           hn::Lt(cell, hn::Set(d, static_cast<W>(extent - 1)))));
      hn::StoreU(hn::Sub(place, cell), d, near[k].weight.data() + i);
      offset =
          hn::Add(offset, hn::Mul(small_whole_numbers(d, cell),
                                  hn::Set(ints, static_cast<std::int32_t>(picture.stride[1 - k]))));
    }
    if (i == 0 && !hn::AllTrue(d, is_inner)) return false;
    hn::StoreU(offset, ints, offsets.data() + i);
  }
  return hn::AllTrue(d, is_inner);
}

/// For the upper and the lower row: the left and the right neighbour of each point in turn. Plain
/// loads fill it, as they take pairs and bytes, and are no slower than gathers.
template <class T>
using Corners = std::array<PerPoint<std::array<T, 2>>, 2>;

template <class T>
HWY_NOINLINE void copy_inner_corners(Corners<T>& corners, const PerPoint<std::int32_t>& offsets,
                                     Index count, const PlaneBox picture, Index ahead) {
  const Address top = picture.data;
  const Address bottom = advance(top, 1, picture.stride[0]);
  // No prefetcher follows a slanting line. A later run will lie `ahead` of this one.
  for (Index i = 0; i < count; i += sizeof(T) == 1 ? 8 : 4)
    __builtin_prefetch(pointer_to(advance(bottom, offsets.data()[i] + ahead, 1)));
  const auto copy_pairs = [&](const auto& pair_at) {
#pragma GCC unroll 4
    for (Index i = 0; i != count; ++i) {
      const Index offset = offsets.data()[i];
      pair_at(corners[0].data()[i], advance(top, offset, 1));
      pair_at(corners[1].data()[i], advance(bottom, offset, 1));
    }
  };
  if (picture.stride[1] == bytes_of<T>)
    return copy_pairs([](std::array<T, 2>& pair, Address at) {
      std::memcpy(&pair, pointer_to(at), sizeof pair);
    });
  copy_pairs([step = picture.stride[1]](std::array<T, 2>& pair, Address at) {
    pair = {read_at<T>(at), read_at<T>(advance(at, 1, step))};
  });
}

template <class T, class W>
HWY_NOINLINE void copy_corners(Corners<T>& corners, const std::array<Neighbours<W>, 2>& near,
                               Index count, const PlaneBox picture) {
  for (std::size_t i = 0; i != static_cast<std::size_t>(count); ++i) {
    const Address top = advance(picture.data, near[1].place[0][i], picture.stride[0]);
    const Address bottom = advance(picture.data, near[1].place[1][i], picture.stride[0]);
    const Address left = advance(0, near[0].place[0][i], picture.stride[1]);
    const Address right = advance(0, near[0].place[1][i], picture.stride[1]);
    corners[0][i] = {read_at<T>(top + left), read_at<T>(top + right)};
    corners[1][i] = {read_at<T>(bottom + left), read_at<T>(bottom + right)};
  }
}

template <class T, class D>
HWY_INLINE void load_sample_pairs(D d, const std::array<T, 2>* pairs, hn::Vec<D>& left,
                                  hn::Vec<D>& right) {
  if constexpr (Floating<T>) {
    hn::LoadInterleaved2(d, reinterpret_cast<const T*>(pairs), left, right);
  } else {
    static_assert(std::endian::native == std::endian::little);
    const auto both = load<std::uint16_t>(d, reinterpret_cast<const std::byte*>(pairs));
    left = hn::ConvertTo(d, hn::And(both, hn::Set(hn::RebindToSigned<D>(), 255)));
    right = hn::ConvertTo(d, hn::ShiftRight<8>(both));
  }
}

template <bool IsInner, class T, class W>
void blend_corners(std::byte* to, const Corners<T>& corners,
                   const std::array<Neighbours<W>, 2>& near, Index count, W fill) {
  const hn::ScalableTag<W> d;
  write_samples<T>(d, to, count, [&](Index i) HWY_ATTR __attribute__((always_inline)) {
    const auto across = hn::LoadU(d, near[0].weight.data() + i);
    const auto down = hn::LoadU(d, near[1].weight.data() + i);
    const auto blend_row = [&](std::size_t row) HWY_ATTR __attribute__((always_inline)) {
      auto sides = zero_vectors<2>(d);
      load_sample_pairs(d, corners[row].data() + i, sides[0], sides[1]);
#pragma GCC unroll 2
      for (std::size_t side = 0; side != (IsInner ? 0 : 2); ++side) {
        const auto is_absent = hn::Or(hn::LoadU(d, near[1].is_absent[row].data() + i),
                                      hn::LoadU(d, near[0].is_absent[side].data() + i));
        sides[side] = hn::IfThenElse(hn::MaskFromVec(is_absent), hn::Set(d, fill), sides[side]);
      }
      return blend<T>(d, sides[0], sides[1], across);
    };
    const auto value = blend<T>(d, blend_row(0), blend_row(1), down);
    const auto weights = hn::Add(across, down);
    return IsInner ? value
                   : hn::IfThenElse(hn::IsNaN(weights), Floating<T> ? weights : hn::Zero(d), value);
  });
}

template <class T>
void warp_box(const WarpRows& rows, const Warp& warp) {
  using W = WeightOf<T>;
  const PlaneBox& whole = rows.picture;
  // Offsets must fit 32 bits.
  const bool has_short_offsets = std::max(whole.extent[0], whole.extent[1]) < small_whole_limit &&
                                 WideIndex{whole.extent[0]} * magnitude(whole.stride[0]) +
                                         WideIndex{whole.extent[1]} * magnitude(whole.stride[1]) <
                                     std::numeric_limits<std::int32_t>::max();
  const W fill = read_at<T>(address_of(warp.fill));
  std::array<Neighbours<W>, 2> near;
  PerPoint<std::int32_t> offsets;
  Corners<T> corners{};
  // Runs that lie below one another read the same cache lines.
  for (Index first = 0; first < rows.to.extent[1]; first += warp_run) {
    const Index count = std::min(warp_run, rows.to.extent[1] - first);
    for (Index row = 0, before = 0; row != rows.to.extent[0]; ++row) {
      const auto start_in = [&](const PlaneBox& box) {
        return advance(advance(box.data, row, box.stride[0]), first, box.stride[1]);
      };
      const std::array<const std::byte*, 2> points{pointer_to(start_in(rows.points[0])),
                                                   pointer_to(start_in(rows.points[1]))};
      const bool is_inner =
          has_short_offsets && find_inner_cells(offsets, near, points, count, whole);
      for (std::size_t k = 0; !is_inner && k != 2; ++k)
        find_neighbours(near[k], points[k], count, whole.extent[1 - k], warp.outside);
      const bool descends = is_inner && offsets[0] + magnitude(whole.stride[0]) / 2 >=
                                            std::exchange(before, offsets[0]);
      for (Index channel = 0; channel != rows.channels; ++channel) {
        PlaneBox picture = whole;
        picture.data = advance(whole.data, channel, rows.picture_channel);
        std::byte* const to = pointer_to(advance(start_in(rows.to), channel, rows.to_channel));
        if (is_inner) {
          copy_inner_corners(corners, offsets, count, picture,
                             (descends ? 3 : -4) * magnitude(whole.stride[0]));
          blend_corners<true>(to, corners, near, count, fill);
        } else {
          copy_corners(corners, near, count, picture);
          blend_corners<false>(to, corners, near, count, fill);
        }
      }
    }
  }
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
