#include <optional>

#include "loops/finish.hpp"
#include "loops/joined_rows.hpp"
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

/// Writes a term as an expression. A seam whose value a later one takes gets a name.
class TermWriter {
 public:
  /// Without `arrays_before`, the term reads the destination.
  explicit TermWriter(const Operation& operation, std::optional<std::size_t> arrays_before = 0)
      : kernel_(*operation.kernel),
        wiring_(*operation.wiring),
        next_(kernel_.tokens),
        arrays_before_(arrays_before) {}

  /// Takes the tokens of one term.
  std::string term(bool brackets) {
    const Token token = *next_++;
    if (token.kind == Token::Kind::scalar) return "scalar";
    if (token.kind == Token::Kind::operand) return array_in(token.number);
    if (token.kind == Token::Kind::seam) return seam(token.number, brackets);
    const auto* const infix = std::ranges::find(infixes, token.name, &Infix::name);
    const bool is_infix = infix != infixes.end() && token.number == 2;
    std::string text;
    for (std::size_t i = 0; i != token.number; ++i) {
      if (i != 0) text += is_infix ? infix->symbol : ", ";
      text += term(is_infix);
    }
    if (is_infix && !brackets) return text;
    return join_phrases({is_infix ? "" : token.name, "(", text.c_str(), ")"});
  }

 private:
  std::string array_in(std::size_t slot) const {
    if (!arrays_before_) return "out";
    return join_phrases({"in", *arrays_before_ + wiring_.array_of(kernel_, slot) - 1});
  }

  std::string seam(std::size_t slot, bool brackets) {
    const std::size_t number = slot - kernel_.operands;
    const bool is_named = std::ranges::count(wiring_.twins, number) > 1;
    std::string inner = term(brackets && !is_named);
    if (wiring_.seams[number] != 0) return array_in(slot);
    if (wiring_.is_given(number)) return join_phrases({"t", wiring_.twins[number]});
    return is_named ? join_phrases({"(t", number, " = ", inner.c_str(), ")"}) : inner;
  }

  const Kernel& kernel_;
  const Wiring& wiring_;
  const Token* next_;
  std::optional<std::size_t> arrays_before_;
};

std::string describe_join(const JoinedRow& row) {
  std::string parts;
  for (const RowPart& part : row.parts)
    parts +=
        (parts.empty() ? "" : ", ") + TermWriter(part.operation, part.arrays_before).term(false);
  return join_phrases({"in", row.array - 1, " = cat(", parts.c_str(), ")"});
}

std::string describe_finish(const Operation& operation, const SweepPlan& plan,
                            const std::string& indent) {
  if (operation.finish == nullptr) return {};
  return indent + "then out = " + TermWriter(operation.finish->map, std::nullopt).term(false) +
         (plan.finishes ? "  // in registers\n" : "  // in place\n");
}

}  // namespace

std::string describe_lanes(Index lanes, const char* scalar_function) {
  const std::string text = join_phrases({"  // ", lanes, lanes == 1 ? " lane" : " lanes"});
  if (scalar_function == nullptr) return text;
  return text +
         join_phrases({"; ", scalar_function, " runs lane by lane, as it has no vector code"});
}

std::string describe_formula(const Operation& operation) {
  static constexpr std::array folds{"out += ", "out *= ", "out max= ", "out min= "};
  if (operation.work == Work::copy) return "out = in0";
  if (operation.work == Work::summary)
    return join_phrases({"out = ", operation.summary->name(), "(in0)"});
  return (operation.folds() ? folds[static_cast<std::size_t>(operation.reducer->folding.kind) - 1]
                            : "out = ") +
         TermWriter(operation).term(false);
}

std::string describe_sweep(Nest& nest, Operation operation, const std::string& indent) {
  SweepPlan plan;
  const Method& chosen = prepare_sweep(nest, operation, plan, current_level());
  const Method& method =
      operation.finish == nullptr || plan.finishes ? chosen : *plan.before_finish;
  if (operation.work == Work::summary) --nest.arrays;
  std::string text;
  std::string margin = indent;
  for (std::size_t i = 0; i != nest.depth; ++i, margin += "  ") {
    text += margin + describe_loop(nest, i);
    if (plan.has_row) {
      if (plan.tile[i] != nest.loops[i].extent) text += join_phrases({"  tiles of ", plan.tile[i]});
      if (i >= plan.first_of_row) text += "  vector";
    }
    text += '\n';
  }
  text += margin;
  if (operation.ragged != nullptr) {
    text += join_phrases({"fold r < ", operation.ragged->rounds, ", for j < ",
                          operation.ragged->length, "  vector\n", margin.c_str(), "  "});
  }
  if (operation.joined != nullptr) text += describe_join(*operation.joined) + '\n' + margin;
  text += describe_formula(operation);
  const std::string end = method.name + ('\n' + describe_finish(operation, plan, indent));
  if (!plan.has_row) return text + "  // " + end;
  text += describe_lanes(plan.lanes, operation.wiring->scalar_function_left(*operation.kernel));
  for (std::size_t k = 0; k != nest.arrays; ++k) {
    if (plan.stages(k))
      text += k == 0 ? "; out is staged" : join_phrases({"; in", k - 1, " is staged"});
  }
  return text + "; " + end;
}

}  // namespace pleat::detail
