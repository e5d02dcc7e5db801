#pragma once

#include <pleat/ops/steer.hpp>

namespace pleat {
namespace detail {

template <class Tuple>
inline constexpr bool holds_tensor = false;
template <class... Members>
inline constexpr bool holds_tensor<std::tuple<Members...>> =
    ((OwnsElements<Members> && InMemory<Members>) || ...);

}  // namespace detail

/// An assignment that is planned, and has all its memory. It shares the buffers that it reads and
/// writes, as an expression does. One thread at a time may run it.
class Prepared {
 public:
  /// Does nothing when it is run.
  Prepared() = default;
  /// For the library's own use.
  explicit Prepared(std::shared_ptr<detail::Recording> recording)
      : recording_(std::move(recording)) {}
  Prepared(Prepared&&) = default;
  Prepared& operator=(Prepared&&) = default;
  Prepared(const Prepared&) = delete;
  Prepared& operator=(const Prepared&) = delete;
  ~Prepared() = default;

  /// Assigns, from what the operands hold now. It plans nothing and allocates nothing.
  void operator()() {
    if (recording_ != nullptr) detail::replay(*recording_);
  }

  /// The plan that it runs.
  Explanation explanation() const { return detail::explanation_of(recording_.get()); }

 private:
  std::shared_ptr<detail::Recording> recording_;
};

/// Plans `assign(destinations, values, hints)`, and writes nothing yet.
template <class D, class X>
  requires detail::Assignable<D, X>
Prepared prepare(D&& destinations, const X& values, const Hints& hints = {}) {
  detail::check_destinations<D>();
  static_assert(
      !detail::holds_tensor<X>,
      "pleat: this tuple holds a copy of a tensor, which would never change; use identity(tensor)");
  return Prepared(detail::record_outputs(
      detail::outputs_of(detail::assignments_of<true, true>(destinations, values)), hints));
}

}  // namespace pleat
