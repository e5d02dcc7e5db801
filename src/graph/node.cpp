#include "graph/node.hpp"

namespace pleat::detail {

Node::Node(const NodeHead& head, std::span<const Handle> from, std::span<const std::byte> bytes,
           Owner keeper)
    : NodeHead(head),
      inputs(from.begin(), from.end()),
      parameters(bytes.begin(), bytes.end()),
      owner(std::move(keeper)) {
  if (kind == NodeKind::variable) newest_variable = parameters_as<std::uint64_t>()[0];
  for (const Handle& input : inputs)
    newest_variable = std::max(newest_variable, input->newest_variable);
}

Node::~Node() {
  // Points to the list of the outermost destructor on this thread.
  thread_local Handle* waiting = nullptr;
  Handle own_list;
  const bool is_outermost = waiting == nullptr;
  if (is_outermost) waiting = &own_list;
  for (Handle& input : inputs) {
    if (input.is_last_owner()) {
      input->next_to_release_ = std::move(*waiting);
      *waiting = std::move(input);
    }
    input = nullptr;
  }
  if (!is_outermost) return;
  while (own_list != nullptr) {
    const Handle next = std::move(own_list);
    own_list = std::move(next->next_to_release_);
  }
  waiting = nullptr;
}

Handle make_node(const NodeHead& head, std::span<const Handle> inputs,
                 std::span<const std::byte> parameters, Owner owner) {
  return std::allocate_shared<Node>(NodeAllocator<Node>(), head, inputs, parameters,
                                    std::move(owner));
}

Extents sizes_of(const Handle& node) { return node->sizes; }

Owner both_owners(const Owner& a, const Owner& b) {
  return a == nullptr ? b : Owner(std::make_shared<std::array<Owner, 2>>(std::array{a, b}));
}

}  // namespace pleat::detail
