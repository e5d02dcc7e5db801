#pragma once

// Carries a cotangent down a tree, at compile time, and lists what reaches each input.

#include <pleat/grad/adjoints.hpp>
#include <pleat/grad/derivatives.hpp>
#include <pleat/grad/pending.hpp>

namespace pleat::detail {

/// One use of input number `Input`.
template <std::size_t Input, class G>
struct Contribution {
  static constexpr std::size_t input = Input;
  G gradient;
};

/// Stands for the uses inside a box.
struct ThroughBox {
  static constexpr std::size_t input = max_index;
};

template <class Trace, class E>
concept Differentiable = Inexact<ValueOf<E>> && is_within<typename E::Trace, Trace>();

template <class Trace>
class Backward {
 public:
  explicit Backward(Pending<Trace>& pending) : pending_(pending) {}

  /// With `Stretched`, `g` has the sizes to which some elementwise node above broadcasts `node`.
  /// The sum that undoes that waits for the end of the elementwise nodes, so it is made once a use.
  template <bool Stretched = false, class E, class G>
  auto down(const E& node, const G& g) const {
    if constexpr (!Differentiable<Trace, E>) {
      return hana::basic_tuple<>{};
    } else if constexpr (PointwiseNode<E>) {
      return through_arguments<Stretched>(node, g);
    } else if constexpr (SelectNode<E>) {
      const auto& x = input_of(node);
      return down(x, unselected(as<ValueOf<E>>(g), Move{node.shape, node.op.source}, x.sizes()));
    } else if constexpr (Stretched) {
      return down(node,
                  summed(as<ValueOf<E>>(g), stretched_axes<G::rank>(node.sizes()), node.sizes()));
    } else {
      return through(node, pleat::cast<ValueOf<E>>(g));
    }
  }

  template <class Part, class G>
  auto down(const Parts<Part>& joined, const G& g) const {
    Index start = 0;
    for (const Part& part : joined.parts) {
      const Index length = part.sizes()[joined.axis];
      postpone(
          down(part, pleat::narrow(g, joined.axis, std::exchange(start, start + length), length)));
    }
    return hana::basic_tuple<>{};
  }

  /// Hands contributions to the run-time totals.
  template <class Contributions>
  void postpone(const Contributions& contributions) const {
    hana::unpack(contributions, [this](const auto&... each) { (this->postpone_one(each), ...); });
  }

 private:
  /// A value of the forward pass, as the enclosing differentiation sees it.
  template <class E>
  static auto value(const E& node) {
    return detached<typename Trace::Outer>(node);
  }

  void postpone_one(ThroughBox /*already*/) const {}
  template <std::size_t Input, class G>
  void postpone_one(const Contribution<Input, G>& use) const {
    pending_.add_for_input(Input, use.gradient);
  }

  template <class E, class Visit>
  static auto for_inputs(const E& node, const Visit& visit) {
    return [&]<std::size_t... Ks>(std::index_sequence<Ks...>) {
      return hana::flatten(hana::make_basic_tuple(
          visit(std::integral_constant<std::size_t, Ks>{}, hana::at_c<Ks>(node.children))...));
    }(std::make_index_sequence<decltype(hana::length(node.children))::value>{});
  }

  template <bool Stretched, class Fn, class T, std::size_t N, class... Xs, class G>
  auto through_arguments(const Node<op::Pointwise<Fn>, T, N, Xs...>& node, const G& g) const {
    return for_inputs(node, [&]<class K, class X>(K, const X& x) {
      if constexpr (Flat<Fn> || !Differentiable<Trace, X>) {
        return hana::basic_tuple<>{};
      } else {
        constexpr bool others_have_axes = (Xs::rank + ...) != X::rank;
        return this->template down < Stretched ||
               others_have_axes > (x, hana::unpack(node.children, [&](const Xs&... xs) {
                                     return pleat::cast<ValueOf<X>>(derivative<K::value>(
                                         node.op.fn, g, value(node), value(xs)...));
                                   }));
      }
    });
  }

  template <class T, std::size_t N, class InTrace, class G>
  auto through(const Boxed<T, N, InTrace>& node, const G& g) const {
    pending_.add_for_box(*node.box, g);
    return hana::make_basic_tuple(ThroughBox{});
  }

  template <std::size_t Input, class T, std::size_t N, class X, class G>
  auto through(const Node<op::Variable<Trace, Input>, T, N, X>& /*node*/, const G& g) const {
    return hana::make_basic_tuple(Contribution<Input, G>{g});
  }

  template <class T, std::size_t N, class... Xs, class G>
  auto through(const Node<op::Join, T, N, Xs...>& node, const G& g) const {
    const std::size_t axis = node.op.axis;
    const auto lengths = hana::unpack(
        node.children, [axis](const Xs&... xs) { return std::array{xs.sizes()[axis]...}; });
    return for_inputs(node, [&]<class K>(K, const auto& part) {
      Index start = 0;
      for (std::size_t before = 0; before != K::value; ++before) start += lengths[before];
      return this->down(part, pleat::narrow(g, axis, start, lengths[K::value]));
    });
  }

  template <class E, class G>
  auto through(const E& node, const G& g) const {
    const auto& x = input_of(node);
    if constexpr (MarkerNode<E>) {
      return down(x, g);
    } else {
      return down(x, adjoint(node.op, g, value(node), value(x)));
    }
  }

  Pending<Trace>& pending_;
};

/// Gives a box its `pull` for `Level` and each trace outside that.
template <class Content, class Level>
class TracedBox : public TracedBox<Content, typename Level::Outer> {
  using Base = TracedBox<Content, typename Level::Outer>;

 public:
  using Base::Base;
  using Base::pull;

  void pull(Pending<Level>& pending, std::shared_ptr<const Box> cotangent) const final {
    const Backward<Level> backward(pending);
    const Boxed<ValueOf<Content>, Content::rank, typename Level::Outer> g(this->content.sizes(),
                                                                          std::move(cotangent));
    backward.postpone(backward.down(this->content, g));
  }
};

template <class Content>
class TracedBox<Content, Untraced> : public BoxOf<Content, Pullable<typename Content::Trace>> {
 public:
  using BoxOf<Content, Pullable<typename Content::Trace>>::BoxOf;
};

template <class F, class Enclosing>
struct BoxMaker<Trace<F, Enclosing>> {
  template <class Content>
  using Type = TracedBox<Content, Trace<F, Enclosing>>;
};

}  // namespace pleat::detail
