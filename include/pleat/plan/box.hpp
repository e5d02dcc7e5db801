#pragma once

// Hiding a tree behind one leaf.

#include <pleat/plan/lower.hpp>

namespace pleat::detail {

/// A box of a tree, or of a run-time number of trees that it joins.
template <class Content, class Base = Box>
class BoxOf : public Base {
 public:
  explicit BoxOf(Content held) : content(std::move(held)) {
    this->hold(lower_content(this->graph(), content));
  }

 protected:
  const Content content;
};

template <class Part>
struct Parts {
  using value_type = ValueOf<Part>;
  using Trace = typename Part::Trace;
  static constexpr std::size_t rank = Part::rank;

  const Shape<rank>& sizes() const { return shape; }

  Shape<rank> shape;
  std::size_t axis;
  std::vector<Part> parts;
};

template <class E>
const Source& lower_content(Graph& graph, const E& tree) {
  return lower(graph, tree);
}

template <class Part>
const Source& lower_content(Graph& graph, const Parts<Part>& joined) {
  std::vector<const Source*> sources;
  sources.reserve(joined.parts.size());
  for (const Part& part : joined.parts) sources.push_back(&lower(graph, part));
  return add_join(graph, sources, joined.axis, {fresh_identity(), joined.shape});
}

/// `grad/` specializes this, to give the boxes of a differentiation their gradients.
template <class Trace>
struct BoxMaker {
  template <class Content>
  using Type = BoxOf<Content>;
};

template <class Content>
auto box(Content content) {
  if constexpr (is_boxed<Content>) {
    return content;
  } else {
    using Trace = typename Content::Trace;
    using Made = typename BoxMaker<Trace>::template Type<Content>;
    const Shape<Content::rank> sizes = content.sizes();
    return Boxed<ValueOf<Content>, Content::rank, Trace>(
        sizes, std::shared_ptr<const Box>(new Made(std::move(content)), &Box::release));
  }
}

}  // namespace pleat::detail
