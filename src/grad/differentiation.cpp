// Reverse mode: from the result back to the variables, each value once, with all its cotangents.

#include <atomic>
#include <pleat/graph/gradient.hpp>

#include "grad/adjoints.hpp"
#include "grad/algebra.hpp"
#include "graph/numbering.hpp"
#include "support/element_types.hpp"

namespace pleat::detail {
namespace {

thread_local const Differentiation* innermost = nullptr;
std::atomic<std::uint64_t> variable_count = 0;

/// The values of a graph, and which of them a gradient can reach from some variables.
struct Dependence {
  Dependence(const Handle& root, std::span<const Handle> variables)
      : values(memory, variables.empty() ? ~std::uint64_t{0} : variables[0]->newest_variable) {
    values.add(root);
    for (const Handle& variable : variables) values.add(variable);
    depends.resize(values.size());
    for (const Handle& variable : variables) depends[values.of(variable)] = true;
    for (std::size_t number = 0; number != values.size(); ++number) {
      if (values[number]->kind == NodeKind::detach) continue;
      for (const Handle& input : values.inputs_of(*values[number]))
        depends[number] = depends[number] || depends[values.of(input)];
    }
  }

  std::pmr::monotonic_buffer_resource memory;
  Numbering values;
  std::vector<bool> depends;
};

}  // namespace

Differentiation::Differentiation() : outer_(std::exchange(innermost, this)) {}

Differentiation::~Differentiation() { innermost = outer_; }

Handle Differentiation::add_variable(const Handle& input) {
  const std::uint64_t number = ++variable_count;
  return variables_.emplace_back(
      make_node({NodeKind::variable, input->type, input->sizes}, input, std::span(&number, 1)));
}

void Differentiation::pull_back(const Handle& result, const Handle& cotangent) {
  if (!same(result->sizes, cotangent->sizes)) {
    fail(gradient_name, {"the cotangent has sizes ", Extents(cotangent->sizes),
                         ", but the result has ", Extents(result->sizes)});
  }
  const Dependence graph(result, variables_);
  std::vector<Handle> cotangents(graph.values.size());
  if (result->type.is_inexact()) cotangents[graph.values.of(result)] = cotangent;
  for (std::size_t number = cotangents.size(); number-- != 0;) {
    const Handle& node = graph.values[number];
    if (cotangents[number] == nullptr || !graph.depends[number]) continue;
    for (std::size_t i = 0; i != node->inputs.size(); ++i) {
      const std::size_t input = graph.values.of(node->inputs[i]);
      if (!graph.depends[input] || !node->inputs[i]->type.is_inexact()) continue;
      const Handle part = adjoint(node, cotangents[number], i);
      Handle& total = cotangents[input];
      if (part != nullptr) total = total == nullptr ? part : algebra::add(total, part);
    }
  }
  for (const Handle& variable : variables_) {
    const Handle& found = cotangents[graph.values.of(variable)];
    gradients_.push_back(
        found != nullptr ? found : nodes::zeros(accumulator_of(variable->type), variable->sizes));
  }
}

void Differentiation::check_computable(const Handle& value) {
  for (const Differentiation* open = innermost; open != nullptr; open = open->outer_) {
    const Dependence graph(value, open->variables_);
    if (graph.depends[graph.values.of(value)]) {
      fail("evaluate", {"computing a differentiated value, which a Lazy was assigned, would lose "
                        "its gradient; use detach"});
    }
  }
}

}  // namespace pleat::detail
