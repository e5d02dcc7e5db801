#include "stages/shared_terms.hpp"

namespace pleat::detail {

std::size_t SharedTerms::hash_of(const Subterm& term) const {
  auto hash = reinterpret_cast<std::size_t>(term.kernel);
  for (const Handle& input : term.inputs) hash = (hash ^ values_.of(input)) * 0x9E3779B97F4A7C15U;
  return hash;
}

SharedTerms::Use* SharedTerms::look_up(const Subterm& term) {
  const auto number = [this](const Handle& input) { return values_.of(input); };
  for (auto [match, end] = uses_.equal_range(hash_of(term)); match != end; ++match) {
    const Subterm& other = match->second.term;
    if (other.kernel == term.kernel && std::ranges::equal(other.scalars, term.scalars) &&
        std::ranges::equal(other.inputs, term.inputs, {}, number, number))
      return &match->second;
  }
  return nullptr;
}

void SharedTerms::count(const Node& map) {
  const auto add = [&](const Subterm& term) {
    if (!is_worth_sharing(term.kernel)) return;
    Use* use = look_up(term);
    if (use == nullptr) use = &uses_.emplace(hash_of(term), Use{term})->second;
    if (std::exchange(use->holder, &map) != &map) ++use->holders;
  };
  const Subterm whole = Subterm::of(map);
  add(whole);
  for (const Seam& seam : whole.kernel->seams) add(whole.part(seam));
}

SharedTerms::Use* SharedTerms::find(const Subterm& term) {
  Use* const use = is_worth_sharing(term.kernel) ? look_up(term) : nullptr;
  return use != nullptr && use->holders > 1 ? use : nullptr;
}

}  // namespace pleat::detail
