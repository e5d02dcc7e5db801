// Loads and stores of some of a vector's lanes, and transposes within its 128-bit blocks.
// The scalar target lacks some operations, so those are left to argument-dependent lookup.

namespace pleat::detail::PLEAT_TARGET {
namespace {

inline constexpr bool has_32_registers = !HWY_ARCH_X86 || HWY_TARGET <= HWY_AVX3;

HWY_INLINE Address offset_by(Address address, Index bytes) { return advance(address, 1, bytes); }

template <class T>
HWY_INLINE T* elements_at(Address address) {
  return reinterpret_cast<T*>(pointer_to(address));
}

template <class D>
HWY_INLINE hn::Vec<D> load_whole(D d, Address from) {
  return hn::LoadU(d, elements_at<hn::TFromD<D>>(from));
}

template <class D>
HWY_INLINE hn::Vec<D> load_repeated(D d, Address from) {
  return hn::Set(d, *elements_at<hn::TFromD<D>>(from));
}

/// Asks for a later matrix of each array, as the hardware is slow to run ahead of so many steps.
class BatchPrefetcher {
 public:
  HWY_INLINE BatchPrefetcher(const BasicNest<3>::Loop& batch, bool is_cold) {
    constexpr Index ahead = 2048;
    for (std::size_t k = 0; is_cold && k != 3; ++k)
      bytes_ = std::max(bytes_, magnitude(batch.stride[k]));
    if (bytes_ > ahead) bytes_ = 0;
    for (std::size_t k = 0; bytes_ != 0 && k != 3; ++k)
      ahead_[k] = ahead / bytes_ * batch.stride[k];
  }

  HWY_INLINE void operator()(const MatrixProduct::Addresses& at) const {
    for (Index line = 0; line < bytes_; line += cache_line) {
#pragma GCC unroll 3
      for (std::size_t k = 0; k != 3; ++k)
        hwy::Prefetch(pointer_to(offset_by(at[k], ahead_[k] + line)));
    }
  }

 private:
  Index bytes_ = 0;
  std::array<Index, 3> ahead_{};
};

/// Lanes `first` to `end`. Addresses are those of lane 0, and no other lane's memory is touched.
template <class D>
class LaneRange {
 public:
  HWY_INLINE LaneRange(Index first, Index end)
      : mask_(hn::AndNot(hn::FirstN(D(), static_cast<std::size_t>(first)),
                         hn::FirstN(D(), static_cast<std::size_t>(end)))),
        first_(first),
        count_(end - first) {}

  HWY_INLINE hn::Vec<D> blend(hn::Vec<D> inside, hn::Vec<D> outside) const {
    return hn::IfThenElse(mask_, inside, outside);
  }

  /// The other lanes are 0.
  HWY_INLINE hn::Vec<D> load(Address from) const {
    // Only AVX's masked loads never fault.
    if constexpr (is_avx) {
      return hn::MaskedLoad(mask_, D(), elements_at<T>(from));
    } else {
      if (count_ == lanes) return load_whole(D(), from);
      std::array<T, lanes> values{};
      copy<lanes>(values.data() + first_, elements_at<T>(advance(from, first_, sizeof(T))));
      return hn::LoadU(D(), values.data());
    }
  }

  HWY_INLINE void store(hn::Vec<D> v, Address to, bool accumulate) const {
    if (accumulate) v = hn::Add(v, load(to));
    // AVX2 has masked stores too, but they are slow on many processors.
    if constexpr (is_avx && has_32_registers) {
      hn::BlendedStore(v, mask_, D(), elements_at<T>(to));
    } else {
      if (count_ == lanes) return hn::StoreU(v, D(), elements_at<T>(to));
      std::array<T, lanes> values;
      hn::StoreU(v, D(), values.data());
      copy<lanes>(elements_at<T>(advance(to, first_, sizeof(T))), values.data() + first_);
    }
  }

 private:
  using T = hn::TFromD<D>;
  static constexpr Index lanes = lane_count<D>;

  /// Fewer than `Limit` elements, as two halves that overlap.
  template <Index Limit>
  HWY_INLINE void copy([[maybe_unused]] T* to, [[maybe_unused]] const T* from) const {
    if constexpr (constexpr Index half = Limit / 2; half != 0) {
      if (count_ < half) return copy<half>(to, from);
      std::memcpy(to, from, half * sizeof(T));
      std::memcpy(to + count_ - half, from + count_ - half, half * sizeof(T));
    }
  }

  hn::Mask<D> mask_;
  Index first_;
  Index count_;
};

/// A range of at least one lane, whose elements lie `Step` apart in memory.
template <class D, Index Step>
class SteppedRange {
 public:
  HWY_INLINE SteppedRange(Index first, Index end)
      : low_(std::min(Step * first, lanes), std::min(Step * (end - 1) + 1, lanes)),
        high_(std::max<Index>(Step * first - lanes, 0),
              std::max<Index>(Step * (end - 1) + 1 - lanes, 0)) {}

  HWY_INLINE hn::Vec<D> load(Address from) const {
    if constexpr (Step == 1 || lanes == 1) {
      return low_.load(from);
    } else {
      const Address next = advance(from, lanes, sizeof(hn::TFromD<D>));
      return ConcatEven(D(), high_.load(next), low_.load(from));
    }
  }

 private:
  static constexpr Index lanes = lane_count<D>;

  LaneRange<D> low_;
  LaneRange<D> high_;
};

/// The lanes in a 128-bit block, within which every target can interleave.
template <class D>
inline constexpr std::size_t block_lanes = std::min(16 / sizeof(hn::TFromD<D>), hn::MaxLanes(D()));

/// Block `b` comes from `offset` bytes past `from[b * block_lanes]`.
template <class D>
HWY_INLINE hn::Vec<D> load_each_block(D d, const Address* from, Index offset) {
  if constexpr (hn::MaxLanes(D()) == block_lanes<D>) {
    return load_whole(d, offset_by(*from, offset));
  } else {
    const hn::Half<D> half;
    return Combine(d, load_each_block(half, from + lane_count<D> / 2, offset),
                   load_each_block(half, from, offset));
  }
}

template <class D>
HWY_INLINE void transpose_blocks([[maybe_unused]] D d,
                                 [[maybe_unused]] std::array<hn::Vec<D>, block_lanes<D>>& v) {
  if constexpr (constexpr std::size_t count = block_lanes<D>; count != 1) {
#pragma GCC unroll 2
    for (std::size_t round = 1; round != count; round *= 2) {
      const auto before = v;
#pragma GCC unroll 2
      for (std::size_t i = 0; i != count / 2; ++i) {
        v[2 * i] = InterleaveLower(d, before[i], before[i + count / 2]);
        v[2 * i + 1] = InterleaveUpper(d, before[i], before[i + count / 2]);
      }
    }
  }
}

/// Adds the blocks of a vector together.
template <class D>
HWY_INLINE void store_sum_of_blocks(D d, hn::Vec<D> v, hn::TFromD<D>* to) {
  if constexpr (hn::MaxLanes(D()) == block_lanes<D>) {
    hn::StoreU(v, d, to);
  } else {
    const hn::Half<D> half;
    store_sum_of_blocks(half, hn::Add(hn::LowerHalf(half, v), UpperHalf(half, v)), to);
  }
}

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
