// Tiles of a picture under one set of weights, as in a depthwise convolution. A tile is one vector
// of several lines. Taps that lie one line apart use each load for several lines.

namespace pleat::detail::PLEAT_TARGET {
namespace {

template <class T>
class StencilTiles {
 public:
  explicit StencilTiles(const ProductCall& call)
      : product_(call.product),
        accumulate_(call.accumulate),
        is_cold_(call.is_cold),
        planes_(product_.columns),
        across_(planes_.remove_inner()),
        down_(planes_.remove_inner()) {
    Side others = product_.taps;
    for (std::size_t i = 0; i != others.nest.depth; ++i) {
      if (magnitude(others.nest.loops[i].stride[1]) != magnitude(down_.stride[1])) continue;
      stacked_ = others.remove(i);
      break;
    }
    tap_count_ = static_cast<std::size_t>(others.count);
    SideWalk(others).list({taps_.data(), tap_count_});
    if (stacked_.extent == 1 || stacked_.stride[1] == down_.stride[1]) return;
    for (std::size_t k = 0; k != 2; ++k) {
      for (Offsets& tap : std::span(taps_).first(tap_count_))
        tap[k] += (stacked_.extent - 1) * stacked_.stride[k];
      stacked_.stride[k] = -stacked_.stride[k];
    }
  }

  void run() const {
    const Index height = down_.extent;
    const bool takes_eight = height > 7 && round_up(height, 8) <= round_up(height, 7);
    const auto run_plane = height < 7    ? &StencilTiles::run_plane<4>
                           : takes_eight ? &StencilTiles::run_plane<8>
                                         : &StencilTiles::run_plane<7>;
    SideWalk rows(product_.rows);
    SideWalk planes(planes_);
    product_.for_each_matrix([&](const Addresses& at) {
      for (Index plane = 0; plane != planes_.count; ++plane, planes.advance()) {
        for (Index row = 0; row != product_.rows.count; ++row, rows.advance()) {
          (this->*run_plane)({offset_by(at[0], planes.offsets()[0] + rows.offsets()[0]),
                              offset_by(at[1], rows.offsets()[1]),
                              offset_by(at[2], planes.offsets()[1])});
        }
      }
    });
  }

 private:
  using Addresses = MatrixProduct::Addresses;
  using D = hn::ScalableTag<T>;
  static constexpr auto bytes = static_cast<Index>(sizeof(T));
  static constexpr Index lanes = lane_count<D>;

  /// The last tile overlaps the one above it, and writes only its new lines.
  /// Under a stride of 2 it sums every lane, and then drops the odd ones.
  template <Index Lines>
  void run_plane(const Addresses& at) const {
    const Side::Loop down = down_;
    const bool accumulate = accumulate_;
    const Index step = across_.stride[1] / bytes;
    const Index at_once = std::max<Index>(lanes / step, 1);
    for (Index done = 0; done < down.extent; done += Lines) {
      const Index top = std::min(done, down.extent - Lines);
      for (Index x = 0; x < across_.extent; x += at_once) {
        const Index width = std::min(at_once, across_.extent - x);
        const LaneRange<D> range(0, step * (width - 1) + 1);
        const Address picture = offset_by(at[2], top * down.stride[1] + x * across_.stride[1]);
        for (Index line = 0; is_cold_ && line != Lines; ++line)
          hwy::Prefetch(
              pointer_to(advance(picture, Lines + stacked_.extent - 1 + line, down.stride[1])));
        auto sums = zero_vectors<Lines>(D());
        for (Index first = 0, count = 0; first != stacked_.extent; first += count) {
          const Index left = stacked_.extent - first;
          count = left <= 3 ? left : left == 4 ? 2 : 3;
          const Address weights = advance(at[1], first, stacked_.stride[0]);
          const Address from = advance(picture, first, stacked_.stride[1]);
          if (count == 1) add_taps<1>(weights, from, range, sums);
          if (count == 2) add_taps<2>(weights, from, range, sums);
          if (count == 3) add_taps<3>(weights, from, range, sums);
        }
        if constexpr (lanes != 1) {
#pragma GCC unroll 8
          for (auto& sum : sums) sum = step == 1 ? sum : ConcatEven(D(), sum, sum);
        }
        const LaneRange<D> written(0, width);
        Address out = offset_by(at[0], top * down.stride[0] + x * bytes);
#pragma GCC unroll 8
        for (Index line = 0; line != Lines; ++line, out = offset_by(out, down.stride[0])) {
          if (top + line >= done) written.store(sums.data()[line], out, accumulate);
        }
      }
    }
  }

  template <Index Stacked, class Sums>
  HWY_INLINE void add_taps(Address weights, Address picture, const LaneRange<D>& range,
                           Sums& sums) const {
    constexpr auto lines = static_cast<Index>(std::tuple_size_v<Sums>);
    const Index pitch = down_.stride[1];
    const Index weight_step = stacked_.stride[0];
    for (const Offsets& tap : std::span(taps_).first(tap_count_)) {
      auto weight = zero_vectors<Stacked>(D());
#pragma GCC unroll 3
      for (Index k = 0; k != Stacked; ++k)
        weight.data()[k] = load_repeated(D(), offset_by(weights, tap[0] + k * weight_step));
      Address from = offset_by(picture, tap[1]);
#pragma GCC unroll 10
      for (Index line = 0; line != lines + Stacked - 1; ++line, from = offset_by(from, pitch)) {
        const auto v = range.load(from);
#pragma GCC unroll 3
        for (Index k = 0; k != Stacked; ++k) {
          if (line - k < 0 || line - k >= lines) continue;
          sums.data()[line - k] = hn::MulAdd(weight.data()[k], v, sums.data()[line - k]);
        }
      }
    }
  }

  const MatrixProduct& product_;
  bool accumulate_;
  bool is_cold_;
  Side planes_;
  Side::Loop across_;
  Side::Loop down_;
  /// The taps that go down the picture as the lines do.
  Side::Loop stacked_{1, {}};
  /// The other taps.
  std::size_t tap_count_;
  std::array<Offsets, max_tile_depth> taps_;
};

}  // namespace
}  // namespace pleat::detail::PLEAT_TARGET
