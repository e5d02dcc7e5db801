// The loops of `resample.cpp`, for one target.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class T, class D>
HWY_INLINE hn::Vec<D> load_samples(D d, const std::byte* from) {
  return convert<WeightOf<T>, T>(d, load<T>(d, from));
}

template <class T, class D>
HWY_INLINE void store_samples(D d, hn::Vec<D> v, std::byte* to) {
  if constexpr (Floating<T>) {
    store<T>(d, v, to);
  } else {
    store<T>(d, hn::NearestInt(v), to);
  }
}

/// These two take fewer elements than a vector has.
template <class T, class D>
HWY_INLINE hn::Vec<D> load_few_samples(D d, const std::byte* from, Index count) {
  std::array<std::byte, lane_count<D> * sizeof(T)> room{};
  std::memcpy(room.data(), from, static_cast<std::size_t>(count) * sizeof(T));
  return load_samples<T>(d, room.data());
}

template <class T, class D>
HWY_INLINE void store_few_samples(D d, hn::Vec<D> v, std::byte* to, Index count) {
  std::array<std::byte, lane_count<D> * sizeof(T)> room;
  store_samples<T>(d, v, room.data());
  std::memcpy(to, room.data(), static_cast<std::size_t>(count) * sizeof(T));
}

/// Writes `count` elements, of which `make(i)` gives a vector from `i` on.
template <class T, class D, class Make>
HWY_INLINE void write_samples(D d, std::byte* to, Index count, const Make& make) {
  Index i = 0;
  for (; count - i >= lane_count<D>; i += lane_count<D>)
    store_samples<T>(d, make(i), to + i * bytes_of<T>);
  if (i != count) store_few_samples<T>(d, make(i), to + i * bytes_of<T>, count - i);
}

template <class T, class D, class V>
HWY_INLINE V blend(D d, V lower, V upper, V weight) {
  if constexpr (Floating<T>) {
    const V mixed =
        hn::MulAdd(upper, weight, rounded(hn::Mul(lower, hn::Sub(hn::Set(d, 1), weight))));
    return hn::IfThenElse(hn::Or(hn::Eq(weight, hn::Zero(d)), hn::Eq(lower, upper)), lower, mixed);
  } else {
    return hn::MulAdd(hn::Sub(upper, lower), weight, lower);
  }
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET

#include "loops/resize.inl"
#include "loops/warp.inl"

namespace pleat::detail::PLEAT_TARGET {
namespace {

inline constexpr ResampleLoops resample_code{
    {resize_box<std::uint8_t>, resize_box<float>, resize_box<double>},
    {warp_box<std::uint8_t>, warp_box<float>, warp_box<double>}};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
