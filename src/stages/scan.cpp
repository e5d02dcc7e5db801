// `cumsum`: the input is written to the destination, and summed there in double precision.

#include "run/worker.hpp"
#include "stages/build.hpp"
#include "stages/lines.hpp"

namespace pleat::detail {
namespace {

template <class T>
void scan_lines(const Lines& lines, Index length, Index stride) {
  using Sum = std::conditional_t<Complex<T>, std::complex<double>,
                                 std::conditional_t<Floating<T>, double, T>>;
  const auto step = [](Address at, Sum& sum) {
    sum = wrapping_add(sum, static_cast<Sum>(read_at<T>(at)));
    write_at(at, static_cast<T>(sum));
  };
  if (lines.count == 1) {
    Sum sum{};
    for (Index i = 0; i != length; ++i) step(advance(lines.to, i, stride), sum);
    return;
  }
  std::array<Sum, Lines::most> sums{};
  for (Index i = 0; i != length; ++i) {
    const Address row = advance(lines.to, i, stride);
    for (Index n = 0; n != lines.count; ++n) step(advance(row, n, lines.to_stride), sums.data()[n]);
  }
}

class ScanStage final : public Stage {
 public:
  ScanStage(Pipeline& pipeline, const Stage& input, ElementType type, std::size_t axis,
            Result result)
      : Stage("cumsum", pipeline.keep(result), input.element_bytes),
        input_{&input, false},
        type_(type),
        axis_(axis) {
    grain = input.grain;
    indivisible = axis_bit(axis);
    must_store = "each running sum needs all before it";
    lane_by_lane = "each sum waits for the one before it";
    set_inputs({&input_, 1});
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    worker.fill(*input_.stage, region, to.cached());
    worker.perform([this, region, to] { scan(region, to); });
  }

  Region footprint(std::size_t /*input*/, const Region& region) const override { return region; }

 private:
  [[gnu::noinline]] void scan(const Region& region, const Placement& to) const {
    with_accumulator(type_, [&]<class T>(T) {
      for_each_lines(region, axis_, to, to, [&](const Lines& lines) {
        scan_lines<T>(lines, region.extent[axis_], to.stride[axis_]);
      });
    });
  }

  Input input_;
  ElementType type_;
  std::size_t axis_;
};

}  // namespace

const Source& add_scan(Pipeline& pipeline, const Source& input, ElementType type, std::size_t axis,
                       Result result) {
  if (input.empty()) return input;
  return pipeline.source(
      pipeline.make<ScanStage>(pipeline, stage_of(pipeline, input), type, axis, result),
      result.sizes);
}

}  // namespace pleat::detail
