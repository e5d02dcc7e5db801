#include "programs/graph.hpp"

#include <random>

namespace graphs {
namespace {

namespace pl = pleat;
using pl::Index;
using pl::keepdim;

Value cross(const Value& padded) {
  const auto at = [&](Index i, Index j) {
    return padded.narrow(0, i, padded.size(0) - 2).narrow(1, j, padded.size(1) - 2);
  };
  return 0.2F * (at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2) + at(1, 1));
}

template <auto Border>
Value diffuse(const Value& a, const Value& /*b*/) {
  return cross(pl::pad(pl::pad(a, 0, 1, 1, Border), 1, 1, 1, Border));
}

Value seam(const Value& a, const Value& b) {
  const Index cut = a.size(0) / 3;
  return pl::cat(0, a.narrow(0, 0, cut), b.narrow(0, cut, a.size(0) - cut) * 0.9F);
}

/// The rows on both sides of it lie as if it were not there.
Value band(const Value& a, const Value& b) {
  const Index first = a.size(0) / 2;
  const Index end = std::min(first + 3, a.size(0));
  return pl::cat(0, a.slice(0, 0, first), b.slice(0, first, end), a.slice(0, end, a.size(0)));
}

Value coarsen(const Value& a, const Value& b) {
  const Value even = pl::repeat_interleave(a.slice(0, 0, a.size(0), 2), 2, 0);
  return (even.narrow(0, 0, a.size(0)) + b) * 0.5F;
}

Value mix_columns(const Value& a, const Value& b) {
  const Index count = std::min<Index>(8, a.size(1));
  const auto weights = b.narrow(0, 0, std::min(count, a.size(0))).narrow(1, 0, a.size(1));
  return matmul(a.narrow(1, 0, weights.size(0)), weights) * 0.1F;
}

Value slope_of_blur(const Value& a, const Value& b) {
  const auto blur = [](const auto& x) {
    return tanh(pl::windows(x, {.kernel = 3, .padding = 1}).mean({-2, -1}));
  };
  return pl::vjp(blur, b, a);
}

Value slope_of_softmax(const Value& a, const Value& b) {
  return pl::vjp([](const auto& x) { return softmax(x, 1); }, b, a) + a;
}

struct Operation {
  const char* name;
  Value (*apply)(const Value&, const Value&);
  bool reads_second = false;
};

/// None lets values grow, or magnifies their errors much.
constexpr std::array operations{
    Operation{"average", [](const Value& a, const Value& b) -> Value { return (a + b) * 0.5F; },
              true},
    Operation{"gate", [](const Value& a, const Value& b) -> Value { return a * tanh(b); }, true},
    Operation{"bell", [](const Value& a, const Value&) -> Value { return exp(-a * a); }},
    Operation{"shift", [](const Value& a, const Value&) -> Value { return a * 0.75F + 0.25F; }},
    Operation{"diffuse", diffuse<0>}, Operation{"diffuse_reflected", diffuse<pl::border::reflect>},
    Operation{"diffuse_replicated", diffuse<pl::border::replicate>},
    Operation{"shrink",
              [](const Value& a, const Value&) -> Value {
                return pl::pad(pl::pad(cross(a), 0, 1, 1), 1, 2, 0);
              }},
    Operation{"blur",
              [](const Value& a, const Value&) -> Value {
                return pl::windows(a, {.kernel = 5, .padding = 2}).mean({-2, -1});
              }},
    Operation{"dilate",
              [](const Value& a, const Value&) -> Value {
                return pl::windows(a, {.kernel = 3, .padding = 1}).amax({-2, -1});
              }},
    Operation{
        "centre_rows",
        [](const Value& a, const Value& b) -> Value { return (a - b.mean(1, keepdim)) * 0.5F; },
        true},
    Operation{"softmax",
              [](const Value& a, const Value&) -> Value { return softmax(a, 1) + a * 0.5F; }},
    Operation{"slope_of_blur", slope_of_blur, true},
    Operation{"slope_of_softmax", slope_of_softmax, true},
    // From here on, an element depends on distant rows.
    Operation{"diffuse_periodic", diffuse<pl::border::circular>},
    Operation{"roll",
              [](const Value& a, const Value& b) -> Value {
                return (pl::roll(a, a.size(0) / 3, 0) + b) * 0.5F;
              },
              true},
    Operation{"flip",
              [](const Value& a, const Value& b) -> Value { return (a.flip(0) - b) * 0.5F; }, true},
    Operation{"centre_columns",
              [](const Value& a, const Value& b) -> Value { return (a - b.mean(0)) * 0.5F; }, true},
    Operation{"centre", [](const Value& a, const Value&) -> Value { return a - a.mean(); }},
    Operation{"seam", seam, true}, Operation{"band", band, true},
    Operation{"coarsen", coarsen, true}, Operation{"mix_columns", mix_columns, true}};
constexpr std::size_t local_operations = 14;

}  // namespace

Program::Program(unsigned seed, std::size_t step_count) : last_read_(step_count + 1) {
  std::mt19937 engine(seed);
  // A few operations for each program make both uniform chains and mixed ones.
  std::vector<std::size_t> palette(1 + engine() % 8);
  const std::size_t choices = engine() % 2 == 0 ? local_operations : operations.size();
  for (std::size_t& operation : palette) operation = engine() % choices;
  const std::size_t reach = 1 + engine() % 6;
  for (std::size_t i = 0; i != step_count; ++i) {
    // Each step reads the one before it, so none is dead.
    const std::size_t earlier = i - engine() % std::min(reach, i + 1);
    Step step{palette[engine() % palette.size()], i, i};
    if (operations[step.operation].reads_second)
      (engine() % 2 == 0 ? step.first : step.second) = earlier;
    last_read_[step.first] = last_read_[step.second] = i;
    steps_.push_back(step);
  }
}

Value Program::fused(const Value& input) const {
  std::vector<Value> values{input};
  for (const Step& step : steps_)
    values.push_back(operations[step.operation].apply(values[step.first], values[step.second]));
  return values.back();
}

Value Program::step_by_step(const Value& input) const {
  std::vector<Value> values{input};
  for (std::size_t i = 0; i != steps_.size(); ++i) {
    const Step& step = steps_[i];
    const Value next = operations[step.operation].apply(values[step.first], values[step.second]);
    values.push_back(i + 1 == steps_.size() ? next : Value(pl::eval(next)));
    for (const std::size_t read : {step.first, step.second}) {
      if (last_read_[read] == i) values[read] = Value();
    }
  }
  return values.back();
}

std::string Program::text() const {
  std::string text;
  for (const Step& step : steps_) {
    const Operation& operation = operations[step.operation];
    text += std::string(operation.name) + "(" + std::to_string(step.first) +
            (operation.reads_second ? ", " + std::to_string(step.second) : "") + ") ";
  }
  return text;
}

}  // namespace graphs
