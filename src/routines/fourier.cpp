// The Fourier transforms, by FFTW. This file is the library `pleat-fft`.

#include <fftw3.h>
#include <pthread.h>

#include <cmath>
#include <mutex>
#include <pleat/graph/lines.hpp>

#include "grad/adjoints.hpp"
#include "grad/algebra.hpp"
#include "graph/line_routine.hpp"

namespace pleat::detail {
namespace {

/// FFTW has a set of functions for each precision.
template <class Real>
struct Fftw;

#define PLEAT_FFTW(Real, prefix)                                   \
  template <>                                                      \
  struct Fftw<Real> {                                              \
    using Handle = prefix##_plan;                                  \
    using Pair = prefix##_complex;                                 \
    static constexpr auto plan = prefix##_plan_guru64_dft;         \
    static constexpr auto plan_r2c = prefix##_plan_guru64_dft_r2c; \
    static constexpr auto plan_c2r = prefix##_plan_guru64_dft_c2r; \
    static constexpr auto execute = prefix##_execute_dft;          \
    static constexpr auto execute_r2c = prefix##_execute_dft_r2c;  \
    static constexpr auto execute_c2r = prefix##_execute_dft_c2r;  \
    static constexpr auto destroy = prefix##_destroy_plan;         \
  };
PLEAT_FFTW(float, fftwf)
PLEAT_FFTW(double, fftw)
#undef PLEAT_FFTW

const char* name_of(Fourier kind) {
  constexpr std::array names{"fft", "ifft", "rfft", "irfft"};
  return names[static_cast<std::size_t>(kind)];
}

/// FFTW lets any number of threads run plans, but only one make or destroy them.
std::recursive_mutex fftw_planner;
// The child of a fork has another thread id, so it cannot unlock what its parent locked.
[[maybe_unused]] const int planning_is_safe_to_fork =
    pthread_atfork([] { fftw_planner.lock(); }, [] { fftw_planner.unlock(); },
                   [] { std::construct_at(&fftw_planner); });

template <class Real>
class FourierPlan {
  using Api = Fftw<Real>;
  using Pair = typename Api::Pair;

 public:
  /// The plan serves all lines that are aligned as these two, which it does not touch.
  FourierPlan(Fourier kind, Index length, const std::byte* line, std::byte* results)
      : kind_(kind), length_(length) {
    // A measured plan would differ from run to run, and its last bits with it.
    constexpr unsigned flags = FFTW_ESTIMATE | FFTW_PRESERVE_INPUT;
    const fftw_iodim64 axis{length, 1, 1};
    if (kind == Fourier::from_real) {
      plan_ = Api::plan_r2c(1, &axis, 0, nullptr, as<Real>(line), as<Pair>(results), flags);
    } else if (kind == Fourier::to_real) {
      plan_ = Api::plan_c2r(1, &axis, 0, nullptr, as<Pair>(line), as<Real>(results), flags);
    } else {
      plan_ = Api::plan(1, &axis, 0, nullptr, as<Pair>(line), as<Pair>(results),
                        kind == Fourier::forward ? FFTW_FORWARD : FFTW_BACKWARD, flags);
    }
    if (plan_ == nullptr) fail(name_of(kind), {"FFTW has no plan for the length ", length});
  }
  FourierPlan(const FourierPlan&) = delete;
  FourierPlan& operator=(const FourierPlan&) = delete;
  ~FourierPlan() {
    const std::scoped_lock lock(fftw_planner);
    Api::destroy(plan_);
  }

  /// Planning takes as long as many transforms, so the last few plans are kept.
  static std::shared_ptr<const FourierPlan> find(Fourier kind, Index length, const std::byte* line,
                                                 std::byte* results) {
    using Recent = std::array<std::shared_ptr<const FourierPlan>, 16>;
    // It is never destroyed, as the program may have called `fftw_cleanup` by then.
    static Recent& recent = *new Recent;
    const std::scoped_lock lock(fftw_planner);
    const auto place = std::find_if(recent.begin(), recent.end() - 1, [&](const auto& plan) {
      return plan != nullptr && plan->is_for(kind, length);
    });
    if (*place == nullptr || !(*place)->is_for(kind, length))
      *place = std::make_shared<FourierPlan>(kind, length, line, results);
    std::rotate(recent.begin(), place, place + 1);
    return recent[0];
  }

  void run(const std::byte* line, std::byte* results) const {
    if (kind_ == Fourier::from_real)
      return Api::execute_r2c(plan_, as<Real>(line), as<Pair>(results));
    if (kind_ == Fourier::to_real)
      return Api::execute_c2r(plan_, as<Pair>(line), as<Real>(results));
    Api::execute(plan_, as<Pair>(line), as<Pair>(results));
  }

 private:
  template <class T>
  static T* as(const std::byte* bytes) {
    return reinterpret_cast<T*>(const_cast<std::byte*>(bytes));
  }

  bool is_for(Fourier kind, Index length) const { return kind_ == kind && length_ == length; }

  Fourier kind_;
  Index length_;
  typename Api::Handle plan_;
};

class Transform final : public LineRoutine {
 public:
  Transform(Fourier kind, Index length, bool is_double)
      : LineRoutine(name_of(kind), 2 * std::log2(static_cast<double>(length) + 1),
                    is_double ? 32 : 16),
        kind_(kind),
        length_(length),
        is_double_(is_double) {}

  void run(const LineTile& tile) const override {
    is_double_ ? transform<double>(tile) : transform<float>(tile);
  }

  /// The adjoint of each is the transform the other way.
  Handle pull(const Handle& node, const Handle& g) const override {
    const auto dim = static_cast<Index>(node->axis());
    if (kind_ == Fourier::from_real)
      return nodes::fourier(Fourier::to_real, scale_mirrored(g, node->axis(), 0.5), dim, length_);
    if (kind_ == Fourier::to_real)
      return scale_mirrored(nodes::fourier(Fourier::from_real, g, dim, 0), node->axis(), 2);
    return nodes::fourier(kind_ == Fourier::forward ? Fourier::backward : Fourier::forward, g, dim,
                          0);
  }

 private:
  template <class Real>
  void transform(const LineTile& tile) const {
    std::shared_ptr<const FourierPlan<Real>> plan;
    tile.transform_each(cache_line, [&](const std::byte* line, std::byte* results) {
      if (plan == nullptr) plan = FourierPlan<Real>::find(kind_, length_, line, results);
      plan->run(line, results);
    });
  }

  /// Scales the frequencies that also stand for their mirror images: all but 0 and `length / 2`.
  Handle scale_mirrored(const Handle& spectrum, std::size_t axis, double factor) const {
    Dims mirrored(spectrum->sizes.size(), 1);
    mirrored[axis] = (length_ - 1) / 2;
    const Handle one = algebra::number(spectrum, 1);
    const Handle factors = nodes::constant(
        spectrum->type, algebra::number(spectrum, factor)->parameters.data(), mirrored);
    return algebra::multiply(spectrum, nodes::pad(factors, static_cast<Index>(axis), 1,
                                                  1 - length_ % 2, {one->parameters.data()}));
  }

  Fourier kind_;
  Index length_;
  bool is_double_;
};

}  // namespace

Handle nodes::fourier(Fourier kind, const Handle& input, Index dim, Index length) {
  const char* const name = name_of(kind);
  const std::size_t axis = wrap_axis(name, dim, input->sizes.size());
  const Index extent = input->sizes[axis];
  if (extent == 0)
    fail(name, {"dim ", axis, " of ", Extents(input->sizes), " is empty, so it has no transform"});
  const bool is_double = input->type.bytes == (kind == Fourier::from_real ? 8 : 16);
  LineShape shape{
      axis_bit(axis), extent,
      is_double ? element_type<std::complex<double>> : element_type<std::complex<float>>};
  Handle source = input;
  if (kind == Fourier::to_real) {
    require_at_least(name, "length", length, 1);
    shape = {shape.axes, length, is_double ? element_type<double> : element_type<float>};
    if (length / 2 + 1 != extent)
      source = pad(input, dim, 0, length / 2 + 1 - extent,
                   {algebra::number(input, 0)->parameters.data()});
  } else {
    length = extent;
    if (kind == Fourier::from_real) shape.results = length / 2 + 1;
  }
  return lines(std::make_shared<Transform>(kind, length, is_double), source, shape, {});
}

}  // namespace pleat::detail
