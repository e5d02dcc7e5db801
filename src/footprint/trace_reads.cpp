// Follows a box of the result down through the stages, to the memory that they read.

#include <map>
#include <pleat/run/trace_reads.hpp>
#include <vector>

#include "footprint/touched.hpp"
#include "stages/lower.hpp"

namespace pleat::detail {
namespace {

/// A stage that is asked for more boxes than this joins each further one to the nearest.
constexpr std::size_t most_boxes = 64;

/// The one that grows least by taking in `box`. So the two ends of a periodic axis stay apart.
Region& nearest_to(const Region& box, std::vector<Region>& boxes) {
  return *std::ranges::min_element(boxes, {}, [&](Region known) {
    const Index before = known.volume();
    known.include(box);
    return known.volume() - before;
  });
}

/// Shrinks `box` of a stage to the coordinates that `link` takes, as taps may leave gaps.
Region without_gaps(const Region& box, const Link& link, const Region& loops) {
  return peeled(box, [&](const Region& part) {
    for (std::size_t axis = 0; axis != part.rank; ++axis) {
      const Form& form = link.forms[axis];
      if (!may_overlap({static_cast<Address>(part.origin[axis]), 1, {&part.extent[axis], 1}, {1}},
                       {static_cast<Address>(form.at(loops)), 1, loops.extents(), form.step}))
        return false;
    }
    return true;
  });
}

class ReadTracer {
 public:
  explicit ReadTracer(const Layout& input) : input_(input) {}

  Region run(const Stage& root) {
    ask(root, Region::whole(root.sizes));
    while (!waiting_.empty()) {
      const auto request = waiting_.extract(waiting_.begin());
      for (const Region& box : request.mapped().boxes) follow(*request.mapped().stage, box);
    }
    return read_;
  }

 private:
  struct Request {
    const Stage* stage = nullptr;
    std::vector<Region> boxes;
  };

  void ask(const Stage& stage, Region box) {
    if (box.empty()) return;
    Request& request = waiting_[{stage.height, stage.identity}];
    request.stage = &stage;
    std::vector<Region>& boxes = request.boxes;
    if (std::ranges::any_of(boxes, [&](const Region& known) { return known.contains(box); }))
      return;
    if (boxes.size() == most_boxes) return nearest_to(box, boxes).include(box);
    boxes.push_back(box);
  }

  void ask_input(const Stage& stage, std::size_t input, Region box) {
    for (std::size_t axis = 0; axis != box.rank; ++axis) {
      if (contains(stage.indivisible, axis)) box.set(axis, 0, box.end(axis));
    }
    stage.for_each_piece(input, box,
                         [&](const Region& piece) { ask(*stage.inputs[input].stage, piece); });
  }

  void follow(const Stage& stage, const Region& box) {
    if (stage.body == nullptr) {
      for (std::size_t i = 0; i != stage.inputs.size(); ++i) ask_input(stage, i, box);
      return;
    }
    stage.for_each_nest(box, [this](const Body& body, const Region& loops) {
      for (const Link& link : body.links) follow(link, loops);
    });
  }

  void follow(const Link& link, const Region& loops) {
    if (link.stage == nullptr) return read_.include(touched_box(input_, link.layout(loops)));
    const Stage& stage = *link.stage;
    const Region box = Feed{&stage, link.forms}.footprint(loops);
    if (stage.body != nullptr) return ask(stage, box);
    // Padding cuts the box, and the cut may fall between two taps.
    for (std::size_t i = 0; i != stage.inputs.size(); ++i) {
      const Region inside =
          peeled(box, [&](const Region& part) { return !stage.footprint(i, part).empty(); });
      const Region taken = inside.empty() ? inside : without_gaps(inside, link, loops);
      if (!taken.empty()) ask_input(stage, i, taken);
    }
  }

  const Layout& input_;
  Region read_ = Region::none();
  /// The highest first, so that a stage is followed once, after all its readers.
  std::map<std::pair<std::size_t, Identity>, Request, std::greater<>> waiting_;
};

}  // namespace

bool trace_reads(const Handle& value, Extents origin, Extents sizes, const MemoryRef& input,
                 std::span<Index> read_origin, std::span<Index> read_sizes) {
  Pipeline pipeline;
  const Source& part =
      add_box(pipeline, Lowering(pipeline).only_result(value, value->sizes), origin, sizes);
  const Layout layout = layout_of(input);
  const Region read = ReadTracer(layout).run(refined_stage(pipeline, part));
  if (read.empty()) return false;
  std::copy_n(read.origin.begin(), read.rank, read_origin.begin());
  std::copy_n(read.extent.begin(), read.rank, read_sizes.begin());
  return true;
}

}  // namespace pleat::detail
