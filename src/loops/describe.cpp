#include "loops/sweep_plan.hpp"
#include "support/text.hpp"

namespace pleat::detail {
namespace {

std::string describe_loop(const Nest& nest, std::size_t i) {
  const Loop& loop = nest.loops[i];
  std::array<Index, max_operands + 1> strides{};
  for (std::size_t k = 0; k != nest.arrays; ++k)
    strides[k] = loop.stride[k] / nest.element_bytes[k];
  return join_phrases({is_tap(loop) ? "fold" : "for", " i", i, " < ", loop.extent, "  strides out ",
                       strides[0], ", in ", Extents(strides).subspan(1, nest.arrays - 1)});
}

struct Infix {
  std::string_view name;
  const char* symbol;
};

constexpr std::array infixes{Infix{"add", " + "},      Infix{"subtract", " - "},
                             Infix{"multiply", " * "}, Infix{"divide", " / "},
                             Infix{"less", " < "},     Infix{"less_equal", " <= "},
                             Infix{"greater", " > "},  Infix{"greater_equal", " >= "},
                             Infix{"equal", " == "},   Infix{"not_equal", " != "},
                             Infix{"and", " & "},      Infix{"or", " | "}};

/// Takes the tokens of one term from `next`.
std::string describe_term(const Token*& next, bool brackets) {
  const Token token = *next++;
  if (token.name == nullptr) return join_phrases({"in", token.number});
  if (token.number == 0) return token.name;
  const auto* const infix = std::ranges::find(infixes, token.name, &Infix::name);
  const bool is_infix = infix != infixes.end() && token.number == 2;
  std::string text;
  for (std::size_t i = 0; i != token.number; ++i) {
    if (i != 0) text += is_infix ? infix->symbol : ", ";
    text += describe_term(next, is_infix);
  }
  if (is_infix && !brackets) return text;
  return join_phrases({is_infix ? "" : token.name, "(", text.c_str(), ")"});
}

std::string describe_kernel(const Nest& nest, const SweepPlan& plan, const Operation& operation) {
  const Kernel& kernel = *operation.kernel;
  std::string text = describe_formula(kernel.tokens, operation.reducer) +
                     describe_lanes(plan.lanes, kernel.scalar_function);
  for (std::size_t k = 0; k != nest.arrays; ++k) {
    if (plan.stages(k))
      text += k == 0 ? "; out is staged" : join_phrases({"; in", k - 1, " is staged"});
  }
  if (plan.method != nullptr) text += join_phrases({"; ", plan.method});
  return text;
}

}  // namespace

std::string describe_lanes(Index lanes, const char* scalar_function) {
  const std::string text = join_phrases({"  // ", lanes, lanes == 1 ? " lane" : " lanes"});
  if (scalar_function == nullptr) return text;
  return text +
         join_phrases({"; ", scalar_function, " runs lane by lane, as it has no vector code"});
}

std::string describe_formula(const Token* tokens, const Reducer* reducer) {
  static constexpr std::array folds{"out += ", "out *= ", "out max= ", "out min= "};
  return (reducer == nullptr ? "out = "
                             : folds[static_cast<std::size_t>(reducer->folding.kind) - 1]) +
         describe_term(tokens, false);
}

std::string describe_sweep(Nest& nest, Operation operation, const std::string& indent) {
  SweepPlan plan;
  const SweepKind kind = prepare_sweep(nest, operation, plan, current_level());
  std::string text;
  std::string margin = indent;
  for (std::size_t i = 0; i != nest.depth; ++i, margin += "  ") {
    text += margin + describe_loop(nest, i);
    if (kind == SweepKind::kernel) {
      if (plan.tile[i] != nest.loops[i].extent) text += join_phrases({"  tiles of ", plan.tile[i]});
      if (i >= plan.first_of_row) text += "  vector";
    }
    text += '\n';
  }
  text += margin;
  switch (kind) {
    case SweepKind::copy:
      return text + "out = in0  // a copy\n";
    case SweepKind::contraction:
      return text + "out += in0 * in1  // a register-tiled contraction\n";
    case SweepKind::ragged:
      return text +
             join_phrases({"fold r < ", operation.ragged->rounds, ", for j < ",
                           operation.ragged->length, "  vector\n", margin.c_str(), "  "}) +
             describe_formula(operation.kernel->tokens, operation.reducer) +
             "  // the ends of the row are masked\n";
    case SweepKind::kernel:
      break;
  }
  return text + describe_kernel(nest, plan, operation) + '\n';
}

}  // namespace pleat::detail
