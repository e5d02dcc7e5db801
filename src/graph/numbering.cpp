#include "graph/numbering.hpp"

#include <string_view>

namespace pleat::detail {

std::size_t Numbering::add(const Handle& root) {
  struct Visit {
    const Handle* node;
    std::size_t next_input;
  };
  // A chain may be too long for recursion.
  std::pmr::vector<Visit> path({{&root, 0}}, values_.get_allocator());
  while (!path.empty()) {
    const Handle& node = *path.back().node;
    const std::size_t next = path.back().next_input++;
    if (next == 0 && numbers_.contains(node.get())) {
      path.pop_back();
    } else if (next != (is_alias(*node) ? 1 : inputs_of(*node).size())) {
      path.push_back({&node->inputs[next], 0});
    } else {
      numbers_.emplace(node.get(), is_alias(*node) ? of(node->inputs[0]) : number_for(node));
      path.pop_back();
    }
  }
  return of(root);
}

std::size_t Numbering::number_for(const Handle& node) {
  const auto bytes = node->parameters_as<char>();
  std::size_t hash = std::hash<std::string_view>()({bytes.data(), bytes.size()});
  const auto mix = [&hash](auto value) {
    hash = (hash ^ static_cast<std::size_t>(value)) * 0x9E3779B97F4A7C15U;
  };
  mix(reinterpret_cast<std::uintptr_t>(node->arithmetic));
  for (const Index extent : node->sizes) mix(extent);
  for (const Handle& input : inputs_of(*node)) mix(of(input));

  for (auto [match, end] = by_hash_.equal_range(hash); match != end; ++match) {
    if (are_equal(*node, **values_[match->second])) return match->second;
  }
  by_hash_.emplace(hash, values_.size());
  values_.push_back(&node);
  return values_.size() - 1;
}

bool Numbering::are_equal(const Node& a, const Node& b) const {
  return a.kind == b.kind && a.type == b.type && a.fold == b.fold && a.axes == b.axes &&
         a.arithmetic == b.arithmetic && same(a.sizes, b.sizes) && a.parameters == b.parameters &&
         std::equal(a.inputs.begin(), a.inputs.end(), b.inputs.begin(), b.inputs.end(),
                    [&](const Handle& x, const Handle& y) {
                      return x.get() == y.get() || (!is_leaf(a) && !is_leaf(b) && of(x) == of(y));
                    });
}

}  // namespace pleat::detail
