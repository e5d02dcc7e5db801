#include "stages/siblings.hpp"

#include "run/run_body.hpp"

namespace pleat::detail {
namespace {

/// Their reader would ask for the results of more in separate tiles.
constexpr std::size_t most_siblings = 3;

/// Its first axis tells the folds apart.
class SiblingStage final : public Stage {
 public:
  SiblingStage(Pipeline& pipeline, std::span<const Stage* const> folds)
      : Stage("folds", {fresh_identity(), {}}, folds[0]->element_bytes), joint_(*folds[0]->body) {
    const auto bodies = pipeline.array<Sibling>(folds.size());
    std::size_t count = 0;
    for (const Stage* fold : folds) count += fold->body->links.size();
    joint_.links = pipeline.array<Link>(count);
    joint_.siblings = bodies;
    std::span<Link> rest = joint_.links;
    for (std::size_t i = 0; i != folds.size(); ++i) {
      const Body& own = *folds[i]->body;
      std::ranges::copy(own.links, rest.begin());
      bodies[i] = {own.operation, rest.first(own.links.size())};
      rest = rest.subspan(own.links.size());
    }
    joint_.operation.work = Work::fold;
    joint_.analyse(pipeline);
    body = &joint_;

    const auto all = pipeline.array<Index>(joint_.outputs + 1);
    grain.extent[0] = all[0] = std::ssize(folds);
    grain.whole = 1U | (joint_.grain.whole & first_axes(joint_.outputs)) << 1U;
    for (std::size_t axis = 0; axis != joint_.outputs; ++axis) {
      all[axis + 1] = joint_.loops.extent[axis];
      grain.extent[axis + 1] = joint_.grain.extent[axis];
      grain.period[axis + 1] = joint_.grain.period[axis];
    }
    sizes = all;
    reads = static_cast<double>(joint_.taps());
    costly = is_steady = true;
    largest_read = joint_.largest_read;
    set_inputs(joint_.inputs(pipeline));
  }

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    Body some = joint_;
    some.siblings = joint_.siblings.subspan(static_cast<std::size_t>(region.origin[0]),
                                            static_cast<std::size_t>(region.extent[0]));
    some.sibling_stride = to.stride[0];
    Placement first{to.data};
    std::copy_n(&to.stride[1], joint_.outputs, first.stride.begin());
    worker.remark({joint_.siblings.size(), " folds share each tile of their term; the first is"});
    run_body(worker, *this, some, loops_of(region), first, false);
  }

  Region footprint(std::size_t input, const Region& region) const override {
    return joint_.feeds[input].footprint(loops_of(region));
  }

  void for_each_nest(const Region& region, NestVisitor visit) const override {
    visit(joint_, loops_of(region));
  }

  Index scratch_bytes(Index capacity) const override {
    return body_scratch_bytes(joint_, capacity);
  }

 private:
  Region loops_of(const Region& region) const {
    Region loops = joint_.loops;
    for (std::size_t i = 0; i != joint_.outputs; ++i)
      loops.set(i, region.origin[i + 1], region.end(i + 1));
    return loops;
  }

  Body joint_;
};

/// A fold without partial results, all of whose values the map reads just once.
bool may_join(const Link& link, const Body& map) {
  const Stage* const stage = link.stage;
  if (stage == nullptr || !stage->is_nest || stage->must_store != nullptr) return false;
  const Body& fold = *stage->body;
  return (fold.operation.work == Work::fold || fold.contracts()) &&
         fold.operation.kernel->scalar_function == nullptr && !fold.is_long_fold() &&
         fold.outputs < max_axes && volume(stage->sizes) == map.loops.volume();
}

/// Both read each value of one computed stage once, at the same point of the same loops.
bool share_term(const Body& a, const Body& b) {
  if (a.outputs != b.outputs || a.element_bytes != b.element_bytes ||
      !std::ranges::equal(a.loops.extents(), b.loops.extents()))
    return false;
  return std::ranges::any_of(a.feeds, [&](const Feed& mine) {
    const auto is_same = [&](const Feed& theirs) {
      return theirs.stage->identity == mine.stage->identity &&
             std::ranges::equal(theirs.forms, mine.forms);
    };
    return mine.stage->memory == nullptr && !mine.is_read_again(a.loops) &&
           std::ranges::any_of(b.feeds, is_same);
  });
}

}  // namespace

void join_siblings(Pipeline& pipeline, Body& map, std::uint32_t sole_operands) {
  const auto is_candidate = [&](std::size_t k) {
    return ((sole_operands >> k) & 1U) != 0 && may_join(map.links[k], map);
  };
  for (std::size_t k = 0; k != map.links.size(); ++k) {
    if (!is_candidate(k)) continue;
    const Link first = map.links[k];
    std::array<const Stage*, most_siblings> folds{first.stage};
    std::size_t count = 1;
    std::size_t links = first.stage->body->links.size();
    for (std::size_t other = k + 1; other != map.links.size() && count != most_siblings; ++other) {
      const Link& link = map.links[other];
      if (!is_candidate(other) || std::ranges::find(folds, link.stage) != folds.end() ||
          !std::ranges::equal(link.forms, first.forms) ||
          links + link.stage->body->links.size() > max_operands ||
          !share_term(*first.stage->body, *link.stage->body))
        continue;
      links += link.stage->body->links.size();
      folds[count++] = link.stage;
    }
    if (count == 1) continue;

    const Stage& joint = pipeline.make<SiblingStage>(pipeline, std::span(folds).first(count));
    for (Link& link : map.links) {
      const auto* const fold = std::ranges::find(folds, link.stage);
      if (link.stage == nullptr || fold == folds.end()) continue;
      const auto forms = pipeline.array<Form>(link.forms.size() + 1);
      forms[0].origin = fold - folds.begin();
      std::ranges::copy(link.forms, forms.begin() + 1);
      link = {&joint, link.element_bytes, forms};
    }
  }
}

}  // namespace pleat::detail
