// The extents of the names in a pattern of `rearrange`.

#include <algorithm>
#include <pleat/geometry/pattern.hpp>

namespace pleat::detail {
namespace {

constexpr const char* rearrange_name = "rearrange";

void take_given_extents(const char* text, const PatternSide& side,
                        std::initializer_list<NamedExtent> given, std::span<Index> factors) {
  for (const auto& [name, extent] : given) {
    const auto is_named = [&, wanted = name](const PatternSide::Factor& factor) {
      return factor.length != 0 && std::string_view(text + factor.first, factor.length) == wanted;
    };
    const auto k = static_cast<std::size_t>(std::ranges::find_if(side.factors, is_named) -
                                            side.factors.begin());
    if (k >= side.count) fail(rearrange_name, {"the pattern \"", text, "\" has no name ", name});
    if (extent < 0) fail(rearrange_name, {name, " must be at least 0, but is ", extent.value});
    if (factors[k] != dynamic) fail(rearrange_name, {name, " is given twice"});
    factors[k] = extent;
  }
}

/// Finds the one factor of `axis` that may be unknown, and checks their product.
void infer_factor(const char* text, std::span<Index> group, Extents sizes, std::size_t axis) {
  Index known = 1;
  for (const Index factor : group) {
    if (factor != dynamic) known = checked_index(rearrange_name, WideIndex{known} * factor);
  }
  const auto unknown = std::ranges::count(group, dynamic);
  if (unknown > 1 || (unknown == 1 && known == 0)) {
    fail(rearrange_name, {"too few extents are given to split dim ", axis, " in \"", text, "\""});
  }
  if (unknown == 1 ? sizes[axis] % known != 0 : sizes[axis] != known) {
    fail(rearrange_name, {"in \"", text, "\", dim ", axis, " of ", sizes, " must be ",
                          unknown == 1 ? "a multiple of " : "", known});
  }
  if (unknown == 1) *std::ranges::find(group, dynamic) = sizes[axis] / known;
}

}  // namespace

void size_pattern(const char* text, const Pattern& pattern, Extents sizes,
                  std::initializer_list<NamedExtent> given, std::span<Index> factors,
                  std::span<Index> result) {
  std::ranges::fill(factors, dynamic);
  take_given_extents(text, pattern.from, given, factors);
  for (std::size_t axis = 0, end = 0; axis != sizes.size(); ++axis) {
    const std::size_t first = end;
    while (end != factors.size() && pattern.from.factors[end].axis == axis) ++end;
    infer_factor(text, factors.subspan(first, end - first), sizes, axis);
  }
  check_sizes(rearrange_name, factors);
  std::ranges::fill(result, 1);
  for (std::size_t k = 0; k != factors.size(); ++k)
    result[pattern.to.factors[k].axis] *= factors[static_cast<std::size_t>(pattern.order[k])];
}

}  // namespace pleat::detail
