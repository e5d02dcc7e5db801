#include "loops/indexed.hpp"

#include <pleat/kernel/compiled.hpp>

#include "loops/elements.hpp"
#include "support/element_types.hpp"

namespace pleat::detail {
namespace {

/// The innermost loop of an `IndexedNest`.
struct IndexedRow {
  Address values;
  Address indices;
  Address table;
  Index count;
  Index value_stride;
  Index index_stride;
  Index table_stride;

  IndexedRow part(Index first, Index most) const {
    IndexedRow rest = *this;
    rest.values = advance(values, first, value_stride);
    rest.indices = advance(indices, first, index_stride);
    rest.table = advance(table, first, table_stride);
    rest.count = std::min(most, count - first);
    return rest;
  }
};

/// Vectors find the places of this many indices at a time, in 32 bits.
constexpr Index most_places = 256;
constexpr Index longest_axis_in_lanes = Index{1} << 29U;
using Places = std::array<std::int32_t, most_places>;
/// An entry for each value of a byte.
template <class T>
using ByteTable = std::array<T, 256>;

WideIndex read_index(Address at, ElementType type) {
  return with_integer(type, [at]<class I>(I) { return WideIndex{read_at<I>(at)}; });
}

WideIndex moved_inside(WideIndex index, WideIndex extent, Outside outside) {
  const auto within = [index](WideIndex period) { return (index % period + period) % period; };
  switch (outside) {
    case Outside::from_end:
      return index < 0 ? index + extent : index;
    case Outside::reflect:
      return extent == 1
                 ? 0
                 : std::min(within(2 * extent - 2), 2 * extent - 2 - within(2 * extent - 2));
    case Outside::replicate:
      return index < 0 ? 0 : extent - 1;
    case Outside::circular:
      return within(extent);
    case Outside::symmetric:
      return std::min(within(2 * extent), 2 * extent - 1 - within(2 * extent));
    case Outside::refused:
    case Outside::absent:
      break;
  }
  return index;
}

/// The position that `index` names, counted from `axis.first`; or -1 if it is absent.
Index place_of(WideIndex index, const IndexedAxis& axis) {
  if (index < 0 || index >= axis.extent) index = moved_inside(index, axis.extent, axis.outside);
  index -= axis.first;
  return index >= 0 && index < axis.count ? static_cast<Index>(index) : -1;
}

Index place_at(const IndexedRow& row, Index i, const IndexedAxis& axis) {
  return place_of(read_index(advance(row.indices, i, row.index_stride), axis.index_type), axis);
}

Index place_of_byte(std::uint8_t byte, const IndexedAxis& axis) {
  const bool is_negative = axis.index_type.encoding == Encoding::signed_integer && byte >= 128;
  return place_of(is_negative ? byte - 256 : byte, axis);
}

/// The loops of one target.
struct IndexedLoops {
  /// For at most `most_places` indices. Returns whether any is absent.
  bool (*find_places)(const IndexedRow&, const IndexedAxis&, Places&);
  /// For elements of 4 and of 8 bytes. Each returns how many it has written.
  std::array<Index (*)(const IndexedRow&, Index stride, const Places&, const void* fill), 2> gather;
  void (*look_up_bytes)(const IndexedRow&, const ByteTable<std::uint8_t>&);
  void (*add_dense)(Address to, Address from, Index count, ElementType);
  void (*search)(const IndexedRow&, const IndexedAxis&);
};

}  // namespace
}  // namespace pleat::detail

#define PLEAT_PER_TARGET_FILE "loops/indexed.inl"
#include <pleat/kernel/each_target.inl>

namespace pleat::detail {
namespace {

const IndexedLoops& indexed_loops() {
  static constexpr std::array by_level{baseline::indexed_code, avx2::indexed_code,
                                       avx512::indexed_code};
  return by_level[current_level()];
}

/// A table for all 256 bytes repays itself from this many indices on.
constexpr Index many_bytes = 1024;

/// Loops keep their direction, on which the rounding of a scatter depends.
template <class Visit>
void for_each_indexed_row(IndexedNest& nest, const Visit& visit) {
  constexpr Index short_row = 16;
  order_loops(nest.active(), nest.arrays);
  nest.depth = merge_loops(nest.active(), nest.arrays);
  if (nest.depth == 0) nest.loops[nest.depth++] = {1, {}};
  IndexedNest::Loop& row = nest.loops[nest.depth - 1];
  if (row.extent < (row.stride[1] == 0 ? short_row / 2 : short_row))
    std::swap(row, *std::ranges::max_element(nest.active(), {}, &IndexedNest::Loop::extent));
  for_each_point(nest.active().first(nest.depth - 1), 3, nest.data, [&](const auto& at) {
    visit(IndexedRow{at[0], at[1], at[2], row.extent, row.stride[0], row.stride[1], row.stride[2]});
  });
}

bool has_many_byte_indices(const IndexedNest& nest) {
  Index count = 1;
  for (const IndexedNest::Loop& loop : nest.active()) {
    if (loop.stride[2] != 0) return false;
    count *= loop.extent;
  }
  return nest.element_bytes[1] == 1 && count >= many_bytes;
}

/// Calls `visit(part, places)` for parts of the row, which may be of either width.
template <class Visit>
void for_each_located(const IndexedRow& row, const IndexedAxis& axis, const Visit& visit) {
  const auto find_places = indexed_loops().find_places;
  for (Index first = 0; first < row.count; first += most_places) {
    const IndexedRow part = row.part(first, most_places);
    if (axis.extent <= longest_axis_in_lanes) {
      Places places;
      find_places(part, axis, places);
      visit(part, places);
    } else {
      std::array<Index, most_places> places;
      for (Index i = 0; i != part.count; ++i) places.data()[i] = place_at(part, i, axis);
      visit(part, places);
    }
  }
}

/// One index stands for the whole row.
template <std::size_t Bytes>
void gather_slice(const IndexedRow& row, const IndexedAxis& axis, const void* fill) {
  const Index place = place_at(row, 0, axis);
  const Address from = place < 0 ? address_of(fill) : advance(row.table, place, axis.stride);
  const Index stride = place < 0 ? 0 : row.table_stride;
  if (row.value_stride == Bytes && stride == Bytes) {
    std::memcpy(pointer_to(row.values), pointer_to(from),
                static_cast<std::size_t>(row.count) * Bytes);
    return;
  }
  for (Index i = 0; i != row.count; ++i) {
    std::memcpy(pointer_to(advance(row.values, i, row.value_stride)),
                pointer_to(advance(from, i, stride)), Bytes);
  }
}

template <std::size_t Bytes>
void gather_row(const IndexedRow& row, const IndexedAxis& axis, const void* fill) {
  if (row.index_stride == 0) return gather_slice<Bytes>(row, axis, fill);
  const Index stride = axis.stride;
  const bool has_short_offsets = WideIndex{axis.count} * magnitude(stride) +
                                     WideIndex{most_places} * magnitude(row.table_stride) <
                                 std::numeric_limits<std::int32_t>::max();
  for_each_located(row, axis, [=]<class Found>(const IndexedRow part, const Found& places) {
    Index i = 0;
    if constexpr ((Bytes == 4 || Bytes == 8) && std::same_as<Found, Places>) {
      if (has_short_offsets && part.value_stride == Bytes)
        i = indexed_loops().gather[Bytes / 8](part, stride, places, fill);
    }
    for (; i != part.count; ++i) {
      const Index place = places.data()[i];
      const Address from = advance(advance(part.table, i, part.table_stride), place, stride);
      std::memcpy(pointer_to(advance(part.values, i, part.value_stride)),
                  place < 0 ? fill : pointer_to(from), Bytes);
    }
  });
}

void look_up_all_bytes(IndexedNest& nest, const IndexedAxis& axis, const void* fill) {
  ByteTable<std::uint8_t> table;
  for (std::size_t byte = 0; byte != table.size(); ++byte) {
    const Index place = place_of_byte(static_cast<std::uint8_t>(byte), axis);
    table[byte] = read_at<std::uint8_t>(place < 0 ? address_of(fill)
                                                  : advance(nest.data[2], place, axis.stride));
  }
  const auto look_up = indexed_loops().look_up_bytes;
  for_each_indexed_row(nest, [&](const IndexedRow& row) { look_up(row, table); });
}

template <class T>
void add_at(Address at, T value) {
  write_at(at, wrapping_add(read_at<T>(at), value));
}

template <class T>
void scatter_row(const IndexedRow& row, const IndexedAxis& axis) {
  const Index stride = axis.stride;
  if (row.index_stride == 0 && row.value_stride == bytes_of<T> && row.table_stride == bytes_of<T>) {
    if (const Index place = place_at(row, 0, axis); place >= 0) {
      indexed_loops().add_dense(advance(row.table, place, stride), row.values, row.count,
                                element_type<T>);
    }
    return;
  }
  for_each_located(row, axis, [stride](const IndexedRow part, const auto& places) {
    for (Index i = 0; i != part.count; ++i) {
      const Index place = places.data()[i];
      if (place < 0) continue;
      add_at(advance(advance(part.table, i, part.table_stride), place, stride),
             read_at<T>(advance(part.values, i, part.value_stride)));
    }
  });
}

/// For a scatter of one 64-bit integer. Neighbours count apart, as they are often equal and each
/// would wait for the last.
void count_all_bytes(IndexedNest& nest, const IndexedAxis& axis) {
  constexpr std::size_t ways = 8;
  // The gaps keep the tables out of each other's sets of the cache.
  std::array<std::array<std::uint32_t, 256 + 16>, ways> counts{};
  for_each_indexed_row(nest, [&counts](const IndexedRow row) {
    Index i = 0;
    for (; row.index_stride == 1 && row.count - i >= Index{ways}; i += ways) {
      const auto bytes = read_at<std::uint64_t>(advance(row.indices, i, 1));
#pragma GCC unroll 8
      for (std::size_t way = 0; way != ways; ++way) ++counts[way][(bytes >> (8 * way)) & 255U];
    }
    for (; i != row.count; ++i)
      ++counts.data()[i % 2][read_at<std::uint8_t>(advance(row.indices, i, row.index_stride))];
  });
  const auto weight = read_at<std::uint64_t>(nest.data[0]);
  for (std::size_t byte = 0; byte != 256; ++byte) {
    std::uint64_t count = 0;
    for (const auto& way : counts) count += way[byte];
    if (const Index place = place_of_byte(static_cast<std::uint8_t>(byte), axis); place >= 0)
      add_at(advance(nest.data[2], place, axis.stride), count * weight);
  }
}

}  // namespace

void gather_elements(IndexedNest nest, const IndexedAxis& axis, const void* fill) {
  static constexpr std::array by_size{gather_row<1>, gather_row<2>, gather_row<4>, gather_row<8>,
                                      gather_row<16>};
  const Index bytes = nest.element_bytes[0];
  if (bytes == 1 && has_many_byte_indices(nest)) return look_up_all_bytes(nest, axis, fill);
  const auto gather = by_size.data()[std::countr_zero(static_cast<unsigned>(bytes))];
  for_each_indexed_row(nest, [&](const IndexedRow& row) { gather(row, axis, fill); });
}

void scatter_elements(IndexedNest nest, const IndexedAxis& axis, ElementType type) {
  const auto repeats_value = [](const IndexedNest::Loop& loop) { return loop.stride[0] == 0; };
  if (type == element_type<std::int64_t> && std::ranges::all_of(nest.active(), repeats_value) &&
      has_many_byte_indices(nest))
    return count_all_bytes(nest, axis);
  const auto scatter = with_accumulator(type, []<class T>(T) { return &scatter_row<T>; });
  for_each_indexed_row(nest, [&](const IndexedRow& row) { scatter(row, axis); });
}

void search_elements(IndexedNest nest, const IndexedAxis& axis) {
  const auto search = indexed_loops().search;
  for_each_indexed_row(nest, [&](const IndexedRow& row) { search(row, axis); });
}

std::optional<WideIndex> find_stray_index(IndexedNest nest, const IndexedAxis& axis) {
  for (IndexedNest::Loop& loop : nest.active()) {
    if (loop.stride[1] == 0) loop.extent = 1;
  }
  const auto find_places = indexed_loops().find_places;
  std::optional<WideIndex> stray;
  for_each_indexed_row(nest, [&](const IndexedRow& row) {
    for (Index first = 0; first < row.count && !stray; first += most_places) {
      const IndexedRow part = row.part(first, most_places);
      Places places;
      if (axis.extent <= longest_axis_in_lanes && !find_places(part, axis, places)) continue;
      for (Index i = 0; i != part.count && !stray; ++i) {
        if (place_at(part, i, axis) < 0)
          stray = read_index(advance(part.indices, i, part.index_stride), axis.index_type);
      }
    }
  });
  return stray;
}

}  // namespace pleat::detail
