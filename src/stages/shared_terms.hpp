#pragma once

// Heavy arithmetic that several kernels hold.
//
//   e = exp(x);  e / e.sum()  ->  the division's kernel reads the `exp` that the sum has

#include "graph/numbering.hpp"
#include "run/source.hpp"

namespace pleat::detail {

/// The term of a map node, or a part of it.
struct Subterm {
  const Kernel* kernel;
  std::span<const std::byte> scalars;
  std::span<const Handle> inputs;

  static Subterm of(const Node& map) {
    return {map.arithmetic->kernel, map.parameters, map.inputs};
  }

  Subterm part(const Seam& seam) const {
    return {seam.kernel, scalars.subspan(seam.first_scalar_byte, seam.scalar_bytes),
            inputs.subspan(seam.first_operand, seam.operands)};
  }
};

inline bool is_worth_sharing(const Kernel* kernel) {
  return kernel != nullptr && kernel->cost >= least_approximate_cost;
}

class SharedTerms {
 public:
  struct Use {
    Subterm term;
    /// How many nodes hold it, and the last of them.
    std::size_t holders = 0;
    const Node* holder = nullptr;
    /// Its values at their least sizes, once they are lowered.
    const Source* source = nullptr;
  };

  SharedTerms(const Numbering& values, std::pmr::memory_resource& memory)
      : values_(values), uses_(&memory) {}

  void count(const Node& map);
  /// Null unless several nodes hold the term.
  Use* find(const Subterm& term);

 private:
  std::size_t hash_of(const Subterm& term) const;
  Use* look_up(const Subterm& term);

  const Numbering& values_;
  std::pmr::unordered_multimap<std::size_t, Use> uses_;
};

}  // namespace pleat::detail
