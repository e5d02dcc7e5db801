#pragma once

// Loops that find the elements of a table by indices in memory. Whatever the indices hold, they
// touch only the part of the table that they are given.

#include <optional>
#include <pleat/core/element_type.hpp>

#include "loops/nest.hpp"

namespace pleat::detail {

/// What an index outside `[0, extent)` means.
enum class Outside : std::uint8_t {
  /// A negative one counts from the end. Any that is still outside is refused.
  from_end,
  refused,
  /// It reads the fill value, and adds nothing.
  absent,
  reflect,
  replicate,
  circular,
  symmetric
};

/// The axis of a table along which the indices count.
struct IndexedAxis {
  ElementType index_type;
  Outside outside;
  Index extent;
  /// The positions that are in memory, from the table's address on. All others are absent.
  Index first = 0;
  Index count = extent;
  Index stride = 0;
};

/// Array 0 has an element for each index, array 1 holds the indices, and array 2 is the table.
using IndexedNest = BasicNest<3>;

/// Writes array 0.
void gather_elements(IndexedNest nest, const IndexedAxis& axis, const void* fill);

/// Adds array 0, of an accumulator type, to the table. Each sum is made in the order of its axis.
void scatter_elements(IndexedNest nest, const IndexedAxis& axis, ElementType type);

/// Writes to array 0 how many elements of the sorted table are less than each of array 1. Both are
/// real numbers of the accumulator type `axis.index_type`.
void search_elements(IndexedNest nest, const IndexedAxis& axis);

/// An index that names no position, if there is one. Only array 1 is used.
std::optional<WideIndex> find_stray_index(IndexedNest nest, const IndexedAxis& axis);

}  // namespace pleat::detail
