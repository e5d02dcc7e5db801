#include "run/body.hpp"

#include "loops/product_plan.hpp"

namespace pleat::detail {
namespace {

/// The smallest tile buffer holds this many elements of any type.
constexpr Index most_slack = 128;

Index reach(const Form& form, Extents extents) {
  Index span = 0;
  for (std::size_t i = 0; i != extents.size(); ++i)
    span += magnitude(form.step[i]) * (extents[i] - 1);
  return span;
}

/// Adds `link` to `feed` if one box serves both with little waste.
bool share(Feed& feed, const Link& link, Extents extents) {
  if (feed.stage->identity != link.stage->identity) return false;
  Axes origin{};
  Axes slack{};
  Index corner = 1;
  for (std::size_t axis = 0; axis != link.forms.size(); ++axis) {
    const Form& mine = feed.forms[axis];
    const Form& theirs = link.forms[axis];
    origin[axis] = std::min(mine.origin, theirs.origin);
    slack[axis] = std::max(mine.origin + feed.slack[axis], theirs.origin) - origin[axis];
    const Index most = std::clamp<Index>(reach(mine, extents) / 2, 2, 32);
    if (mine.step != theirs.step || slack[axis] > most) return false;
    corner *= slack[axis] + 1;
    if (corner > most_slack) return false;
  }
  for (std::size_t axis = 0; axis != link.forms.size(); ++axis)
    feed.forms[axis].origin = origin[axis];
  feed.slack = slack;
  return true;
}

void group_links(Pipeline& pipeline, Body& body) {
  std::array<Link*, max_operands> staged{};
  std::size_t count = 0;
  for (Link& link : body.links) {
    if (link.stage != nullptr) staged[count++] = &link;
  }
  std::ranges::sort(std::span(staged).first(count), {},
                    [](const Link* link) { return std::pair(link->stage->height, link); });
  const auto feeds = pipeline.array<Feed>(count);
  std::size_t used = 0;
  for (Link* link : std::span(staged).first(count)) {
    link->feed = 0;
    while (link->feed != used && !share(feeds[link->feed], *link, body.loops.extents()))
      ++link->feed;
    if (link->feed == used) feeds[used++] = {link->stage, pipeline.keep(link->forms)};
  }
  body.feeds = feeds.first(used);
}

/// Whether each loop is one axis of the stage, forwards or backwards.
bool renames_axes(const Link& link, Extents extents) {
  AxisSet used = 0;
  for (const Form& form : link.forms) {
    const AxisSet before = used;
    for (std::size_t i = 0; i != extents.size(); ++i) {
      if (form.step[i] == 0) continue;
      if (magnitude(form.step[i]) != 1 || used != before || contains(used, i)) return false;
      used |= axis_bit(i);
    }
  }
  for (std::size_t i = 0; i != extents.size(); ++i) {
    if (extents[i] != 1 && !contains(used, i)) return false;
  }
  return true;
}

bool gains_in_place(const Stage& stage) {
  return stage.costly && (stage.body == nullptr || !stage.body->is_deep_product());
}

std::optional<std::size_t> find_in_place_feed(const Body& body) {
  std::optional<std::size_t> last;
  if (body.operation.work != Work::map) return last;
  for (const Link& link : body.links) {
    if (link.stage != nullptr && gains_in_place(*link.stage) &&
        link.element_bytes == body.element_bytes && body.feeds[link.feed].slack == Axes{} &&
        renames_axes(link, body.loops.extents()))
      last = std::max(last.value_or(0), link.feed);
  }
  return last;
}

/// Whether the last loop takes long steps through memory, and another short ones.
bool runs_across(const Form& address, std::size_t loops) {
  const auto is_short = [](Index step) { return step != 0 && magnitude(step) < cache_line; };
  return magnitude(address.step[loops - 1]) >= 4 * cache_line &&
         std::ranges::any_of(std::span(address.step).first(loops), is_short);
}

AxisSet loops_read_by(std::span<const Form> forms, std::size_t loops) {
  AxisSet used = 0;
  for (const Form& form : forms) {
    for (std::size_t i = 0; i != loops; ++i) used |= form.step[i] != 0 ? axis_bit(i) : 0;
  }
  return used;
}

void inherit_grain(Body& body, const Feed& feed) {
  const Extents extents = body.loops.extents();
  const Stage& stage = *feed.stage;
  // A costly stage that is read with repeats is never pulled, so its wishes do not count.
  if (stage.holds_costly && feed.is_read_again(body.loops)) return;
  for (std::size_t axis = 0; axis != feed.forms.size(); ++axis) {
    const Form& form = feed.forms[axis];
    for (std::size_t i = 0; i != extents.size(); ++i) {
      const Index step = magnitude(form.step[i]);
      if (step == 0) continue;
      body.grain.want(i, ceil_div(stage.grain.extent[axis], step));
      if (step == 1)
        body.grain.period[i] = std::max(body.grain.period[i], stage.grain.period[axis]);
      if (contains(stage.grain.whole, axis)) body.grain.whole |= axis_bit(i);
      // Neighbouring tiles both compute the halo that other loops add, so keep it a small part.
      const Index halo = reach(form, extents) + feed.slack[axis] - step * (extents[i] - 1);
      if (halo >= step) body.grain.want(i, std::min(halo / step, Index{1} << 20U) * 4);
    }
  }
}

/// Packing a factor pays off over the outputs along which it is constant.
void want_register_tiles(Body& body) {
  const Extents extents = body.loops.extents();
  const AxisSet left = loops_read_by(body.links[0].forms, extents.size());
  const AxisSet right = loops_read_by(body.links[1].forms, extents.size());
  const AxisSet outputs = first_axes(body.outputs);
  // A merge asks for the short axes, such as a kernel's, one index at a time; so they count last.
  constexpr Index long_axis = 8;
  const auto count = [&](AxisSet set, Index least = 1) {
    Index product = 1;
    for (std::size_t i = 0; i != extents.size(); ++i)
      product *= contains(set, i) && extents[i] >= least ? extents[i] : 1;
    return product;
  };
  const auto want = [&](AxisSet set, Index elements) {
    Axes order{};
    for (std::size_t i = 0; i != extents.size(); ++i)
      order[i] = !contains(set, i) ? 0 : extents[i] < long_axis ? 2 : 1;
    body.grain.want_run(extents, order, elements);
  };
  const AxisSet rows = outputs & left & ~right;
  const AxisSet columns = outputs & right & ~left;
  if (count(rows) < 3 || count(columns) < 3) return;
  constexpr Index side = 256;
  want(rows, side * side / std::clamp(count(columns, long_axis), long_axis, side));
  want(columns, side * side / std::clamp(count(rows, long_axis), long_axis, side));
  const AxisSet shorter = count(rows) < count(columns) ? rows : columns;
  if (count(shorter) <= side / 2) body.grain.whole |= shorter;
  for (std::size_t i = body.outputs; i != extents.size(); ++i) body.grain.want(i, long_axis);
  want(~outputs, side);
}

}  // namespace

Region Feed::footprint(const Region& loops) const {
  Region region{forms.size()};
  for (std::size_t axis = 0; axis != forms.size(); ++axis) {
    const Form& form = forms[axis];
    region.origin[axis] = form.at(loops);
    for (std::size_t i = 0; i != loops.rank; ++i) {
      if (form.step[i] < 0) region.origin[axis] += form.step[i] * (loops.extent[i] - 1);
    }
    region.extent[axis] = 1 + slack[axis] + reach(form, loops.extents());
  }
  return region;
}

Region Feed::loops_within(const Region& box, Region loops, std::size_t outputs) const {
  if (box.empty()) return Region::none();
  for (std::size_t axis = 0; axis != forms.size(); ++axis) {
    const Region read = footprint(loops);
    Index before = std::max<Index>(box.origin[axis] - read.origin[axis], 0);
    Index after = std::max<Index>(read.end(axis) - box.end(axis), 0);
    if (before + after == 0) continue;
    std::size_t i = 0;
    while (i != outputs && (forms[axis].step[i] == 0 || loops.extent[i] == 1)) ++i;
    if (i == outputs) return Region::none();
    const Index step = forms[axis].step[i];
    if (step < 0) std::swap(before, after);
    loops.set(i, loops.origin[i] + ceil_div(before, magnitude(step)),
              loops.end(i) - ceil_div(after, magnitude(step)));
    if (loops.empty()) return Region::none();
  }
  return loops;
}

Index Feed::volume(const Axes& tile, std::size_t loops) const {
  Index count = 1;
  for (std::size_t axis = 0; axis != forms.size(); ++axis) {
    const Index extent = 1 + slack[axis] + reach(forms[axis], {tile.data(), loops});
    if (__builtin_mul_overflow(count, extent, &count)) return max_index;
  }
  return count;
}

std::optional<Index> Body::window_step(std::size_t block, std::size_t tap) const {
  std::optional<Index> step;
  for (const Link& link : links) {
    for (const Form& form : link.forms) {
      if (!step && form.step[tap] != 0) step = form.step[block] / form.step[tap];
      if (form.step[block] != wrapping_mul_add(step.value_or(0), form.step[tap], 0))
        return std::nullopt;
    }
  }
  return step >= 1 && step <= loops.extent[tap] ? step : std::nullopt;
}

std::optional<std::size_t> Feed::loop_along(std::size_t axis) const {
  const Axes& steps = forms[axis].step;
  const auto loop = static_cast<std::size_t>(std::ranges::find(steps, 1) - steps.begin());
  const auto moves = [loop](const Form& form) { return form.step[loop] != 0; };
  if (loop == max_axes || slack[axis] != 0 ||
      std::ranges::count(steps, 0) + 1 != std::ssize(steps) ||
      std::ranges::count_if(forms, moves) != 1)
    return std::nullopt;
  return loop;
}

bool Feed::is_read_again(const Region& loops) const {
  return slack != Axes{} || loops.volume() > volume(loops.extent, loops.rank);
}

double Body::uses(const Link& link, const Region& box) const {
  double results = 1;
  for (std::size_t i = 0; i != outputs; ++i) {
    if (!link.moves_with(i)) results *= static_cast<double>(box.extent[i]);
  }
  return results;
}

bool Body::is_deep_product() const {
  return contracts() && taps() > max_tile_depth &&
         std::ranges::all_of(links, [this](const Link& factor) { return uses(factor, loops) > 1; });
}

void Body::analyse(Pipeline& pipeline) {
  group_links(pipeline, *this);
  forwards =
      operation.work == Work::copy && !feeds.empty() && renames_axes(links[0], loops.extents());
  in_place_feed = find_in_place_feed(*this);
  grain = {};
  transposes = false;
  const Index run = taps() == 1 || contracts() ? 128 : 1024;
  for (const Feed& feed : feeds) {
    inherit_grain(*this, feed);
    if (!feed.forms.empty() && !contracts())
      grain.want_run(loops.extents(), feed.forms.back().step, run);
  }
  for (std::size_t k = 0; k != links.size(); ++k) {
    if (links[k].stage != nullptr) continue;
    const Form& address = links[k].forms[0];
    grain.want_run(loops.extents(), address.step, run);
    const Index bytes = reach(address, loops.extents());
    largest_read = std::max(largest_read, bytes);
    if (bytes < least_cold_bytes) continue;
    operation.cold |= 2U << k;
    transposes = transposes || (operation.work == Work::map && runs_across(address, outputs));
  }
  if (contracts()) want_register_tiles(*this);
}

Body Body::clone(Pipeline& pipeline) const {
  Body copy = *this;
  copy.links = pipeline.keep(links);
  copy.feeds = pipeline.keep(feeds);
  for (Link& link : copy.links) link.forms = pipeline.keep(link.forms);
  for (Feed& feed : copy.feeds) feed.forms = pipeline.keep(feed.forms);
  return copy;
}

std::span<const Input> Body::inputs(Pipeline& pipeline) const {
  const auto list = pipeline.array<Input>(feeds.size());
  for (std::size_t i = 0; i != feeds.size(); ++i) list[i] = {feeds[i].stage, !forwards};
  return list;
}

Region Body::with_taps(const Region& region) const {
  Region nest = loops;
  for (std::size_t i = 0; i != outputs; ++i) nest.set(i, region.origin[i], region.end(i));
  return nest;
}

}  // namespace pleat::detail
