#pragma once

// A box hides its type, so the cotangents that reach it are collected at run time, and it is
// differentiated once for all of them. That keeps a long chain of shared steps linear.

#include <map>
#include <pleat/ops/arithmetic.hpp>

namespace pleat::detail {

template <class Trace>
class Pending;

/// A box that each differentiation from `Trace` outwards can pull a cotangent through.
template <class Trace>
class Pullable : public Pullable<typename Trace::Outer> {
 public:
  using Pullable<typename Trace::Outer>::pull;
  virtual void pull(Pending<Trace>& pending, std::shared_ptr<const Box> cotangent) const = 0;
};

template <>
class Pullable<Untraced> : public Box {
 public:
  void pull() const = delete;

  /// A box holds only boxes with lower numbers.
  const std::uint64_t number = next_box_number();
};

template <class Trace>
class Pending {
  using Outer = typename Trace::Outer;

 public:
  explicit Pending(std::size_t inputs) : gradients_(inputs) {}

  template <class G>
  void add_for_box(const Box& box, const G& cotangent) {
    const auto& target = static_cast<const Pullable<Trace>&>(box);
    Waiting& waiting = boxes_[target.number];
    waiting.box = &target;
    add_to(waiting.cotangent, cotangent);
  }

  template <class G>
  void add_for_input(std::size_t input, const G& gradient) {
    add_to(gradients_[input], gradient);
  }

  void pull_all() {
    while (!boxes_.empty()) {
      Waiting last = std::move(boxes_.extract(std::prev(boxes_.end())).mapped());
      last.box->pull(*this, std::move(last.cotangent));
    }
  }

  /// What has reached an input through boxes.
  template <class T, std::size_t N>
  Boxed<T, N, Outer> gradient(std::size_t input, const Shape<N>& sizes) {
    if (gradients_[input] == nullptr) add_for_input(input, constant_node(T{}, sizes));
    return {sizes, gradients_[input]};
  }

 private:
  struct Waiting {
    const Pullable<Trace>* box = nullptr;
    std::shared_ptr<const Box> cotangent;
  };

  template <class G>
  static void add_to(std::shared_ptr<const Box>& total, const G& term) {
    const auto boxed = box(plain_node<ValueOf<G>>(op::Detach<Outer>{}, term.sizes(), term));
    total = total == nullptr ? boxed.box : box(decltype(boxed)(term.sizes(), total) + boxed).box;
  }

  std::map<std::uint64_t, Waiting> boxes_;
  std::vector<std::shared_ptr<const Box>> gradients_;
};

}  // namespace pleat::detail
