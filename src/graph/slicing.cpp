// NumPy's basic indexing, as one move.

#include <algorithm>
#include <pleat/geometry/slice.hpp>

namespace pleat::detail {
namespace {

/// Makes axis `place` of the result run over the part of the source's `axis` that `slice` names.
void take_slice(MoveSlots move, std::size_t place, std::size_t axis, Index extent, Slice slice) {
  const Index step = slice.step;
  if (step == 0) fail("Slice", {"the step must not be 0"});
  // Going backwards, a slice starts at the last element and stops before the first.
  const Index low = step < 0 ? -1 : 0;
  const Index high = extent + low;
  const auto clamped = [&](SliceEnd end, Index otherwise) {
    if (!end.given) return otherwise;
    return std::clamp(end.value < 0 ? end.value + extent : end.value, low, high);
  };
  const Index start = clamped(slice.start, step < 0 ? high : low);
  const Index span = clamped(slice.stop, step < 0 ? low : high) - start;
  const bool is_empty = step < 0 ? span >= 0 : span <= 0;
  const Index count = is_empty ? 0 : span / step + (span % step != 0 ? 1 : 0);
  move.sizes[place] = count;
  move.source[axis] = along(place, is_empty ? 0 : start, count > 1 ? step : 1);
}

}  // namespace

void take_subscripts(MoveSlots move, Extents sizes, std::initializer_list<Subscript> subscripts) {
  using Kind = Subscript::Kind;
  std::size_t unnamed = sizes.size();
  for (const Subscript& each : subscripts)
    unnamed -= each.kind == Kind::index || each.kind == Kind::slice ? 1 : 0;
  std::size_t axis = 0;
  std::size_t place = 0;
  const auto take_unnamed = [&] {
    for (; unnamed != 0; --unnamed, ++axis) take_slice(move, place++, axis, sizes[axis], {});
  };
  for (const Subscript& each : subscripts) {
    if (each.kind == Kind::ellipsis) {
      take_unnamed();
    } else if (each.kind == Kind::new_axis) {
      move.sizes[place++] = 1;
    } else if (each.kind == Kind::index) {
      move.source[axis] = fixed_at(wrap_index("subscript", each.range.start.value, sizes, axis));
      ++axis;
    } else {
      take_slice(move, place++, axis, sizes[axis], each.range);
      ++axis;
    }
  }
  take_unnamed();
}

}  // namespace pleat::detail
