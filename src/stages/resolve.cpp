#include <optional>

#include "stages/build.hpp"

namespace pleat::detail {
namespace {

struct Split {
  std::size_t loop;
  Index inner_extent;
};

/// The coordinates of one source, as forms over the loops.
struct Position {
  std::size_t rank = 0;
  std::array<Form, max_axes> forms;

  Form& append() { return forms[rank++] = {}; }
};

class Resolver {
 public:
  Resolver(Pipeline& pipeline, const BodyRequest& request)
      : pipeline_(pipeline), request_(request) {
    for (const bool taps : {false, true}) {
      for (std::size_t axis = 0; axis != request.sizes.size(); ++axis) {
        if (contains(request.taps, axis) == taps) loops_[count_++] = {axis, request.sizes[axis], 1};
      }
    }
  }

  ResolvedBody run() {
    for (std::size_t k = 0; k != request_.operands.size();) {
      // A split may let an earlier operand go further, so all start again.
      k = request_.operands[k]->moves != 0 && split_for(*request_.operands[k]) ? 0 : k + 1;
    }
    ResolvedBody result{{request_.operation, request_.element_bytes}, {}};
    Body& body = result.body;
    body.loops.rank = count_;
    for (std::size_t i = 0; i != count_; ++i) {
      body.loops.extent[i] = loops_[i].extent;
      result.loop_of_axis[loops_[i].axis] = i;
      if (!contains(request_.taps, loops_[i].axis)) ++body.outputs;
    }
    body.links = pipeline_.array<Link>(request_.operands.size());
    for (std::size_t k = 0; k != body.links.size(); ++k)
      body.links[k] = link_to(*request_.operands[k]);
    return result;
  }

 private:
  /// Index `i` of the loop adds `i * weight` to the coordinate of its axis.
  struct AxisLoop {
    std::size_t axis;
    Index extent;
    Index weight;
  };

  /// Follows moves down from `source`, as far as they stay affine.
  const Source& descend(const Source& source, Position& at) {
    at.rank = 0;
    for (std::size_t axis = 0; axis != source.sizes.size(); ++axis) at.append();
    for (std::size_t i = 0; i != count_; ++i) {
      if (loops_[i].extent != 1) at.forms[loops_[i].axis].step[i] = loops_[i].weight;
    }
    wanted_.reset();
    const Source* layer = &source;
    for (; layer->input != nullptr; layer = layer->input) {
      below_.rank = 0;
      if (layer->kind == Source::Kind::moved) {
        move(*layer, at);
      } else if (!reshape(*layer, at)) {
        break;
      }
      at.rank = below_.rank;
      std::copy_n(below_.forms.begin(), below_.rank, at.forms.begin());
    }
    return *layer;
  }

  void move(const Source& layer, const Position& at) {
    for (const Coordinate& c : layer.coordinates) {
      Form& form = below_.append();
      form.origin = c.origin;
      if (c.step != 0) form.add(at.forms[c.axis], c.step, count_);
      if (c.tap_step != 0) form.add(at.forms[c.tap_axis], c.tap_step, count_);
    }
  }

  /// Calls `visit(flat, extents)` for each least run of the input's axes that holds as many
  /// elements as a run of the result's, where `flat` is the position within both.
  template <class Visit>
  bool for_each_group(const Source& layer, const Position& at, const Visit& visit) const {
    const Extents inner = layer.input->sizes;
    for (std::size_t first = 0, end = 0, outer = 0; first != inner.size(); first = end) {
      Form flat;
      for (Index have = 1, need = inner[end++]; have != need;) {
        if (have > need) {
          need *= inner[end++];
          continue;
        }
        Form next = at.forms[outer];
        next.add(flat, layer.sizes[outer], count_);
        flat = next;
        have *= layer.sizes[outer++];
      }
      if (!visit(flat, inner.subspan(first, end - first))) return false;
    }
    return true;
  }

  bool reshape(const Source& layer, const Position& at) {
    return for_each_group(layer, at, [this](Form flat, Extents extents) {
      const std::size_t first = below_.rank;
      below_.rank += extents.size();
      for (std::size_t n = extents.size() - 1; n != 0; --n) {
        if (!take_digit(flat, extents[n], below_.forms[first + n])) return false;
      }
      below_.forms[first] = flat;
      return true;
    });
  }

  /// Divides `flat` by `base`. That is affine if the remainder never carries.
  bool take_digit(Form& flat, Index base, Form& digit) {
    digit = {flat.origin % base};
    flat.origin /= base;
    WideIndex least = digit.origin;
    WideIndex most = digit.origin;
    for (std::size_t i = 0; i != count_; ++i) {
      digit.step[i] = flat.step[i] % base;
      flat.step[i] /= base;
      (digit.step[i] < 0 ? least : most) += WideIndex{digit.step[i]} * (loops_[i].extent - 1);
    }
    if (least >= 0 && most < base) return true;
    for (std::size_t i = 0; i != count_; ++i) {
      const Index step = magnitude(digit.step[i]);
      if (step == 0 || base % step != 0 || contains(request_.unsplittable, loops_[i].axis))
        continue;
      const Index period = base / step;
      if (loops_[i].extent > period && loops_[i].extent % period == 0) wanted_ = {i, period};
    }
    return false;
  }

  bool split_for(const Source& source) {
    descend(source, at_);
    if (!wanted_ || count_ >= request_.most_loops) return false;
    const auto [i, inner_extent] = *wanted_;
    const AxisLoop whole = loops_[i];
    std::copy_backward(&loops_[i], &loops_[count_], &loops_[count_] + 1);
    ++count_;
    loops_[i] = {whole.axis, whole.extent / inner_extent, whole.weight * inner_extent};
    loops_[i + 1] = {whole.axis, inner_extent, whole.weight};
    return true;
  }

  Link link_to(const Source& source) {
    const Source& end = descend(source, at_);
    if (end.kind == Source::Kind::memory) {
      Form address{static_cast<Index>(end.data)};
      for (std::size_t axis = 0; axis != at_.rank; ++axis)
        address.add(at_.forms[axis], end.strides[axis], count_);
      return {nullptr, end.element_bytes, pipeline_.keep(std::span(&address, 1))};
    }
    if (end.kind == Source::Kind::stage) {
      return {end.stage, end.element_bytes, pipeline_.keep(std::span(at_.forms).first(at_.rank))};
    }
    Axes sizes{};
    below_.rank = 0;
    for_each_group(end, at_, [&](const Form& flat, Extents extents) {
      sizes[below_.rank] = volume(extents);
      below_.append() = flat;
      return true;
    });
    const auto forms = pipeline_.keep(std::span(below_.forms).first(below_.rank));
    return {&regrouped_stage(pipeline_, *end.input, {sizes.data(), forms.size()}),
            end.element_bytes, forms};
  }

  Pipeline& pipeline_;
  const BodyRequest& request_;
  std::array<AxisLoop, max_axes> loops_{};
  std::size_t count_ = 0;
  std::optional<Split> wanted_;
  Position at_;
  Position below_;
};

}  // namespace

ResolvedBody resolve(Pipeline& pipeline, const BodyRequest& request) {
  return Resolver(pipeline, request).run();
}

ResolvedBody resolve(Pipeline& pipeline, const Call& call, const Folding* folding, AxisSet taps,
                     AxisSet unsplittable, std::size_t most_loops) {
  Operation operation{call.kernel == nullptr ? Work::copy : Work::map, call.kernel,
                      pipeline.keep_bytes(call.scalars.data(), call.scalars.size())};
  if (folding != nullptr) {
    operation.work = is_product(call.kernel) ? Work::contraction : Work::fold;
    operation.reducer = &reducer_for(*folding);
    if (call.kernel == nullptr) operation.kernel = &operation.reducer->bare;
  }
  return resolve(pipeline, {operation, call.element_bytes, call.operands, call.sizes, taps,
                            unsplittable, most_loops});
}

}  // namespace pleat::detail
