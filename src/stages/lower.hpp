#pragma once

// From nodes to the sources and stages of one evaluation.

#include "graph/numbering.hpp"
#include "stages/build.hpp"
#include "stages/indexing.hpp"
#include "stages/shared_terms.hpp"

namespace pleat::detail {

class Lowering {
 public:
  explicit Lowering(Pipeline& pipeline)
      : pipeline_(pipeline),
        values_(pipeline.arena()),
        states_(&pipeline.arena()),
        terms_(values_, pipeline.arena()) {}

  /// Announces a result. All come before the first call of `result`, and outlive the graph.
  void expect(const Handle& value);
  /// Its values, broadcast to `sizes`.
  const Source& result(const Handle& value, Extents sizes);

  /// The only result, which has no node of its own.
  const Source& only_result(const FormulaRef& value, Extents sizes);
  const Source& only_result(const Handle& value, Extents sizes);

 private:
  struct State {
    const Source* source = nullptr;
    bool is_result = false;
    bool is_needed = false;
    std::size_t readers = 0;
  };

  void need(const Handle& value) { states_[values_.of(value)].is_needed = true; }
  void lower_all();
  const Source& source_of(const Handle& value) const { return *states_[values_.of(value)].source; }
  const Source& lower(const Node& node, bool is_result);
  const Source& moved(const Node& move, const Source& input);
  Indexing indexing_of(const Node& node) const;

  const Node* kernel_under(const Node& fold);
  /// Reads the subterms that more than `holders` nodes hold from their own stages.
  Call call_of(const Subterm& term, Extents sizes, std::size_t holders = 1);
  const Source& source_of(SharedTerms::Use& shared);
  const Source& lower_map(const Node& map, Extents sizes, bool is_result);
  /// The call that sums a product together with the arithmetic of its factors, if that pays.
  std::optional<Call> fused_call(const Node& product);
  Call taps_of(const Node& fold);
  /// What lies under the moves of `top`, if only one node reads it and each of them.
  const Node* sole_value_under(const Handle& top) const;
  /// Null unless the fold sums a product, one of whose factors is a softmax along the sum.
  const Source* attention_of(const Node& fold, Result result);
  const Source& moved_down(const Handle& top, const Node& map, const Source& operand);
  const Node& value_of(const Handle& node) const { return *values_[values_.of(node)]; }

  Pipeline& pipeline_;
  Numbering values_;
  std::pmr::vector<State> states_;
  SharedTerms terms_;
  /// The node of a formula that may share a subterm.
  Handle root_;
  bool is_lowered_ = false;
};

}  // namespace pleat::detail
