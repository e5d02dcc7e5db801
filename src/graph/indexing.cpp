// The words that index by data, each as a gather or a scatter.

#include "graph/indexing.hpp"

#include <cmath>
#include <vector>

namespace pleat::detail {

Outside outside_of(const char* operation, const Padding& padding) {
  static constexpr std::array by_mode{Outside::reflect, Outside::replicate, Outside::circular,
                                      Outside::symmetric};
  if (padding.value != nullptr) return Outside::absent;
  const auto mode = static_cast<std::size_t>(padding.mode);
  if (mode >= by_mode.size()) fail(operation, {"the border mode is none that pleat has"});
  return by_mode[mode];
}

namespace nodes {
namespace {

/// The same elements, with axes of one element in front.
Handle with_rank(const char* operation, const Handle& input, std::size_t rank) {
  return reshape(operation, input, joined({Dims(rank - input->sizes.size(), 1), input->sizes}));
}

/// Integers pass no gradient, so they may be computed inside a differentiated function.
Handle without_gradient(const Handle& input) {
  return input->newest_variable == 0 ? input : detach(input);
}

IndexRule rule_of(const char* operation, const Padding* padding) {
  return {operation, padding == nullptr ? Outside::from_end : outside_of(operation, *padding)};
}

void require_room(const IndexRule& rule, const Node& table, std::size_t axis, Extents indexed) {
  if (table.sizes[axis] == 0 && volume(indexed) != 0 && rule.outside != Outside::absent)
    fail(rule.operation, {"there are ", volume(indexed), " indices into an axis without elements"});
}

void require_no_larger(const char* operation, const Node& indices, const char* name,
                       const Node& other, std::size_t free_axis) {
  for (std::size_t axis = 0; axis != other.sizes.size(); ++axis) {
    if (axis != free_axis && indices.sizes[axis] > other.sizes[axis]) {
      fail(operation, {"the indices have sizes ", Extents(indices.sizes), ", which exceed the ",
                       name, "'s ", Extents(other.sizes), " in dim ", axis});
    }
  }
}

/// The first `sizes` of every axis but one.
Handle corner(const char* operation, Handle input, Extents sizes, std::size_t free_axis) {
  for (std::size_t axis = 0; axis != sizes.size(); ++axis) {
    if (axis != free_axis) input = narrow(operation, input, axis, 0, sizes[axis]);
  }
  return input;
}

/// Scatters into the corner of `base` that the indices cover, and keeps the rest.
Handle scattered_in_corner(const IndexRule& rule, const Handle& base, std::size_t axis,
                           const Handle& indices, const Handle& source) {
  for (std::size_t cut = 0; cut != base->sizes.size(); ++cut) {
    const Index covered = indices->sizes[cut];
    if (cut == axis || covered == base->sizes[cut]) continue;
    const Handle near = narrow(rule.operation, base, cut, 0, covered);
    return cat(std::array{scattered_in_corner(rule, near, axis, indices, source),
                          narrow(rule.operation, base, cut, covered, base->sizes[cut] - covered)},
               static_cast<Index>(cut));
  }
  return scattered(rule, base, axis, indices, source);
}

/// Adds 1 to zeros of these sizes, along their last axis.
Handle ones_at(const IndexRule& rule, const Handle& indices, Extents sizes) {
  constexpr Index one = 1;
  check_sizes(rule.operation, sizes, bytes_of<Index>);
  return scattered(rule, zeros(element_type<Index>, sizes), sizes.size() - 1,
                   without_gradient(indices), constant(element_type<Index>, &one, indices->sizes));
}

Handle counted(const IndexRule& rule, const Handle& values, Index bins) {
  const std::size_t rank = std::max<std::size_t>(values->sizes.size(), 1);
  Dims sizes(rank, 1);
  sizes[rank - 1] = bins;
  return reshape(rule.operation, ones_at(rule, with_rank(rule.operation, values, rank), sizes),
                 Dims{bins});
}

}  // namespace

Handle gathered(const IndexRule& rule, const Handle& table, std::size_t axis, const Handle& indices,
                const void* fill) {
  Dims sizes = indices->sizes;
  for (std::size_t other = 0; other != sizes.size(); ++other) {
    if (other != axis && sizes[other] == 1) sizes[other] = table->sizes[other];
  }
  check_sizes(rule.operation, sizes, table->type.bytes);
  require_room(rule, *table, axis, sizes);
  const Handle filler = fill == nullptr ? zeros(table->type, {}) : constant(table->type, fill, {});
  return make_node({NodeKind::gather, table->type, sizes, FoldKind::none, axis_bit(axis)},
                   std::array{table, indices, filler}, std::as_bytes(std::span(&rule, 1)));
}

Handle scattered(const IndexRule& rule, const Handle& base, std::size_t axis, const Handle& indices,
                 const Handle& source) {
  require_room(rule, *base, axis, source->sizes);
  return make_node({NodeKind::scatter, base->type, base->sizes, FoldKind::none, axis_bit(axis)},
                   std::array{base, indices, source}, std::as_bytes(std::span(&rule, 1)));
}

Handle selected(const char* operation, const Handle& input, std::size_t axis, Extents positions) {
  return gathered({operation, Outside::absent}, input, axis,
                  list(positions, input->sizes.size(), axis));
}

Handle index_select(const Handle& input, Index dim, Extents indices) {
  constexpr const char* name = "index_select";
  const std::size_t axis = wrap_axis(name, dim, input->sizes.size());
  std::vector<Index> checked(indices.begin(), indices.end());
  for (Index& index : checked) index = wrap_index(name, index, input->sizes, axis);
  return selected(name, input, axis, checked);
}

Handle take(const Handle& input, const Handle& indices, const Padding* padding) {
  constexpr const char* name = "take";
  const std::size_t rank = std::max<std::size_t>(indices->sizes.size(), 1);
  const Handle flat = with_rank(name, reshape(name, input, Dims{volume(input->sizes)}), rank);
  return reshape(name,
                 gathered(rule_of(name, padding), flat, rank - 1,
                          with_rank(name, without_gradient(indices), rank),
                          padding == nullptr ? nullptr : padding->value),
                 indices->sizes);
}

Handle gather(const Handle& input, Index dim, const Handle& indices, const Padding* padding) {
  constexpr const char* name = "gather";
  const std::size_t axis = wrap_axis(name, dim, input->sizes.size());
  if (input->sizes.size() == 0)
    return reshape(name, gather(with_rank(name, input, 1), 0, with_rank(name, indices, 1), padding),
                   {});
  if (volume(indices->sizes) == 0) return zeros(input->type, indices->sizes);
  require_no_larger(name, *indices, "input", *input, axis);
  return gathered(rule_of(name, padding), corner(name, input, indices->sizes, axis), axis,
                  without_gradient(indices), padding == nullptr ? nullptr : padding->value);
}

Handle scatter_add(const Handle& base, Index dim, const Handle& indices, const Handle& source) {
  constexpr const char* name = "scatter_add";
  const std::size_t axis = wrap_axis(name, dim, base->sizes.size());
  if (base->sizes.size() == 0) {
    const auto line = [](const Handle& one) { return with_rank(name, one, 1); };
    return reshape(name, scatter_add(line(base), 0, line(indices), line(source)), {});
  }
  if (volume(indices->sizes) == 0) return base;
  require_no_larger(name, *indices, "input", *base, axis);
  require_no_larger(name, *indices, "source", *source, max_rank);
  return scattered_in_corner({name, Outside::from_end}, base, axis, without_gradient(indices),
                             corner(name, source, indices->sizes, max_rank));
}

Handle one_hot(const Handle& indices, Index classes) {
  constexpr const char* name = "one_hot";
  require_at_least(name, "classes", classes, 1);
  return ones_at({name, Outside::from_end},
                 reshape(name, indices, joined({indices->sizes, Dims{1}})),
                 joined({indices->sizes, Dims{classes}}));
}

Handle bincount(const Handle& values, Index bins) {
  require_at_least("bincount", "bins", bins, 0);
  return counted({"bincount", Outside::refused, IndexNoun::value}, values, bins);
}

std::array<Handle, 2> histogram_range(const Handle& values, Index bins, double low, double high) {
  constexpr const char* name = "histc";
  constexpr Index most_bins = Index{1} << 30U;
  require_at_least(name, "bins", bins, 1);
  if (bins > most_bins) fail(name, {"bins must be at most ", most_bins, ", but is ", bins});
  const bool is_short = values->type == element_type<float>;
  const double most =
      is_short ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  if (!(std::abs(low) <= most && std::abs(high) <= most))
    fail(name, {"low and high must be finite in the type of the values"});
  if (low > high) fail(name, {"low must not be above high"});
  const auto end = [&](double value, FoldKind fold) {
    if (low == high)
      return reduce(name, without_gradient(values), fold, first_axes(values->sizes.size()), {});
    const auto shorter = static_cast<float>(is_short ? value : 0);
    return constant(values->type, is_short ? static_cast<const void*>(&shorter) : &value, {});
  };
  return {end(low, FoldKind::minimum), end(high, FoldKind::maximum)};
}

Handle histogram(const Handle& places, Index bins, bool is_found) {
  return counted({"histc", is_found ? Outside::refused : Outside::absent, IndexNoun::bin}, places,
                 bins);
}

Handle searchsorted(const Handle& sorted, const Handle& values) {
  constexpr const char* name = "searchsorted";
  check_sizes(name, values->sizes, bytes_of<Index>);
  const std::size_t rank = std::max<std::size_t>(values->sizes.size(), 1);
  const std::array inputs{with_rank(name, without_gradient(sorted), rank),
                          with_rank(name, without_gradient(values), rank)};
  return reshape(name,
                 make_node({NodeKind::search, element_type<Index>, inputs[1]->sizes, FoldKind::none,
                            axis_bit(rank - 1)},
                           inputs),
                 values->sizes);
}

Handle labelled_logits(const Handle& logits, const Handle& labels) {
  constexpr const char* name = "cross_entropy";
  const Extents sizes = logits->sizes;
  const std::size_t axis = sizes.size() == 1 ? 0 : 1;
  const Dims wanted = joined({sizes.first(axis), sizes.subspan(axis + 1)});
  if (!same(labels->sizes, wanted)) {
    fail(name, {"logits of sizes ", sizes, " need labels of sizes ", Extents(wanted), ", not ",
                Extents(labels->sizes)});
  }
  if (sizes[axis] == 0) fail(name, {"logits of sizes ", sizes, " have no classes"});
  Dims kept = sizes;
  kept[axis] = 1;
  return gathered({name, Outside::refused, IndexNoun::label}, logits, axis,
                  reshape(name, without_gradient(labels), kept));
}

}  // namespace nodes
}  // namespace pleat::detail
