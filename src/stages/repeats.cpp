#include "stages/repeats.hpp"

namespace pleat::detail {
namespace {

/// A map of these links over the loops of `body`, taps and all.
Body map_over(Pipeline& pipeline, const Body& body, const Kernel& kernel, const void* scalars,
              std::span<Link> links) {
  return Body{
      {Work::map, &kernel, scalars}, kernel.result_bytes, body.loops, body.loops.rank, links}
      .clone(pipeline);
}

/// Reads a compacted stage at the loops that it had before, moved by `shift` along `loop`.
Link link_to(Pipeline& pipeline, const Stage& stage, Coordinates source, std::size_t loop = 0,
             Index shift = 0) {
  const auto forms = pipeline.array<Form>(source.size());
  for (std::size_t axis = 0; axis != source.size(); ++axis) {
    forms[axis].step[source[axis].axis] += source[axis].step;
    forms[axis].step[source[axis].tap_axis] += source[axis].tap_step;
    forms[axis].origin = shift * forms[axis].step[loop];
  }
  return {&stage, stage.element_bytes, forms};
}

bool are_parallel(const Link& a, const Link& b) {
  return (a.stage == nullptr ? b.stage == nullptr
                             : b.stage != nullptr && a.stage->identity == b.stage->identity) &&
         a.element_bytes == b.element_bytes &&
         std::ranges::equal(a.forms, b.forms, {}, &Form::step, &Form::step);
}

/// How far along `loop` the links `b` lie from `a`, if that is all that sets them apart.
std::optional<Index> shift_between(std::span<const Link> a, std::span<const Link> b,
                                   std::size_t loop) {
  std::optional<Index> shift;
  for (std::size_t k = 0; k != a.size(); ++k) {
    if (!are_parallel(a[k], b[k])) return std::nullopt;
    for (std::size_t axis = 0; axis != a[k].forms.size(); ++axis) {
      const Index apart = wrapping_mul_add(-1, a[k].forms[axis].origin, b[k].forms[axis].origin);
      const Index step = a[k].forms[axis].step[loop];
      if (!shift && step != 0) shift = apart / step;
      if (apart != wrapping_mul_add(shift.value_or(0), step, 0)) return std::nullopt;
    }
  }
  return shift.value_or(0);
}

/// Replaces the links of a body, one for each operand, by those that its kernel still needs.
class Rewiring {
 public:
  Rewiring(Pipeline& pipeline, Body& body)
      : pipeline_(pipeline), body_(body), kernel_(*body.operation.kernel) {
    for (std::size_t k = 0; k != body.links.size(); ++k) wiring_.operands[k] = add(body.links[k]);
  }

  void run(std::uint32_t given_seams) {
    for (std::size_t seam = kernel_.seams.size(); seam-- != 0;) {
      if (!is_computed(seam)) continue;
      if (((given_seams >> seam) & 1U) != 0) {
        give(seam, links_of(seam)[0]);
      } else if (kernel_.seams[seam].kernel != nullptr) {
        hoist(seam, given_seams);
      }
    }
    wiring_.pair_twins(kernel_, body_.operation.scalars);
    keep_used_links();
  }

 private:
  /// Seams that differ only by a shift along one loop.
  struct Family {
    std::size_t loop = 0;
    std::array<std::optional<Index>, max_seams> shifts{};
    Index least = 0;
    Index most = 0;
  };

  std::uint8_t add(const Link& link) {
    std::size_t k = 0;
    while (k != count_ &&
           !(are_parallel(*links_[k], link) && std::ranges::equal(links_[k]->forms, link.forms)))
      ++k;
    if (k == count_) links_[count_++] = &link;
    return static_cast<std::uint8_t>(k + 1);
  }

  bool is_computed(std::size_t seam) const {
    return !wiring_.is_given(seam) && wiring_.reaches(kernel_, seam);
  }

  std::span<Link> links_of(std::size_t seam) const {
    return body_.links.subspan(kernel_.seams[seam].first_operand, kernel_.seams[seam].operands);
  }

  void give(std::size_t seam, const Link& link) {
    wiring_.seams[seam] = add(link);
    wiring_.skip_inside(kernel_, seam);
  }

  /// The bits of a seam's inner seams, as its own kernel numbers them.
  std::uint32_t given_within(std::size_t seam, std::uint32_t given) const {
    const std::size_t inner = kernel_.seams[seam].inner;
    return (given >> (seam - inner)) & ((1U << inner) - 1);
  }

  Family family_of(std::size_t seam, std::uint32_t given) const {
    Family family;
    family.shifts[seam] = 0;
    for (std::size_t loop = body_.loops.rank; loop-- != 0 && family.least == family.most;) {
      family.loop = loop;
      for (std::size_t other = 0; other != seam; ++other) {
        if (!are_alike(kernel_.seams[seam], kernel_.seams[other], body_.operation.scalars) ||
            !is_computed(other) || ((given >> other) & 1U) != 0 || given_within(other, given) != 0)
          continue;
        const std::optional<Index> shift = shift_between(links_of(seam), links_of(other), loop);
        // Nothing may lie between the two: it might not be an element.
        if (!shift || magnitude(*shift) > body_.loops.extent[loop] / 2) continue;
        family.shifts[other] = shift;
        family.least = std::min(family.least, *shift);
        family.most = std::max(family.most, *shift);
      }
    }
    return family;
  }

  /// Makes a stage of a seam whose values repeat.
  void hoist(std::size_t seam, std::uint32_t given) {
    // Its own kernel numbers its seams in another way; those within are judged by themselves.
    if (given_within(seam, given) != 0) return;
    const Seam& part = kernel_.seams[seam];
    const Family family = family_of(seam, given);
    const auto* const scalars = static_cast<const std::byte*>(body_.operation.scalars);
    Body alone = map_over(pipeline_, body_, *part.kernel,
                          pipeline_.keep_bytes(scalars + part.first_scalar_byte, part.scalar_bytes),
                          links_of(seam));
    alone.loops.extent[family.loop] += family.most - family.least;
    for (const Link& link : alone.links) {
      for (Form& form : link.forms)
        form.origin = wrapping_mul_add(family.least, form.step[family.loop], form.origin);
    }
    const Coordinates source = compact(pipeline_, alone);
    if (family.least == family.most && alone.loops.volume() > body_.loops.volume() / 3 * 2) return;
    const Stage& stage = map_stage(pipeline_, alone, 0);
    for (std::size_t member = 0; member <= seam; ++member) {
      if (const std::optional<Index> shift = family.shifts[member]) {
        give(member, pipeline_.make<Link>(
                         link_to(pipeline_, stage, source, family.loop, *shift - family.least)));
      }
    }
  }

  void keep_used_links() {
    const auto used = pipeline_.array<Link>(std::min(count_, max_operands));
    std::array<std::uint8_t, max_slots + 1> renumbered{};
    std::uint8_t count = 0;
    const auto renumber = [&](std::uint8_t& array) {
      if (array != 0 && renumbered[array] == 0) {
        used[count] = *links_[array - 1U];
        renumbered[array] = ++count;
      }
      array = renumbered[array];
    };
    std::ranges::for_each(std::span(wiring_.operands).first(kernel_.operands), renumber);
    std::ranges::for_each(std::span(wiring_.seams).first(kernel_.seams.size()), renumber);
    body_.links = used.first(count);
    body_.operation.wiring = &pipeline_.make<Wiring>(wiring_);
  }

  Pipeline& pipeline_;
  Body& body_;
  const Kernel& kernel_;
  Wiring wiring_ = straight_wiring;
  std::array<const Link*, max_slots> links_;
  std::size_t count_ = 0;
};

void rewire(Pipeline& pipeline, Body& body, std::uint32_t given_seams) {
  if (body.links.size() > 1 || !body.operation.kernel->seams.empty())
    Rewiring(pipeline, body).run(given_seams);
}

}  // namespace

std::span<const Coordinate> compact(Pipeline& pipeline, Body& body) {
  const std::size_t rank = body.loops.rank;
  Axes& extent = body.loops.extent;
  const auto source = pipeline.array<Coordinate>(rank);
  for (std::size_t i = 0; i != rank; ++i) {
    const auto moves = [i](const Link& link) { return link.moves_with(i); };
    if (std::ranges::none_of(body.links, moves)) extent[i] = 1;
    if (extent[i] != 1) source[i] = along(i);
  }
  for (std::size_t block = 0; block != rank; ++block) {
    for (std::size_t tap = 0; tap != rank && source[block].tap_step == 0; ++tap) {
      if (tap == block || extent[block] == 1 || extent[tap] == 1 || source[tap].tap_step != 0)
        continue;
      const std::optional<Index> step = body.window_step(block, tap);
      if (!step || *step == extent[tap]) continue;
      source[block] = {0, *step, 1, source[block].axis, source[tap].axis};
      source[tap] = {};
      extent[block] = (extent[block] - 1) * *step + std::exchange(extent[tap], 1);
      for (const Link& link : body.links) {
        for (Form& form : link.forms) form.step[block] = std::exchange(form.step[tap], 0);
      }
    }
  }
  return source;
}

const Stage& map_stage(Pipeline& pipeline, Body body, std::uint32_t given_seams) {
  rewire(pipeline, body, given_seams);
  return body_stage(pipeline, body, fresh_identity(), false);
}

void spare_fold(Pipeline& pipeline, Body& body, std::uint32_t given_seams) {
  const Operation& operation = body.operation;
  if (body.contracts() || operation.is_plain_fold()) return;
  if (is_costly(*operation.kernel) || operation.kernel->fold != operation.reducer->folding.kind) {
    Body alone = map_over(pipeline, body, *operation.kernel, operation.scalars, body.links);
    const Coordinates source = compact(pipeline, alone);
    if (alone.loops.volume() <= body.loops.volume() / 2) {
      const Link link = link_to(pipeline, map_stage(pipeline, alone, given_seams), source);
      body.links = pipeline.keep(std::span(&link, 1));
      body.operation = plain_fold(*operation.reducer, false);
      return;
    }
  }
  rewire(pipeline, body, given_seams);
}

}  // namespace pleat::detail
