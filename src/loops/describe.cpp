#include "loops/finish.hpp"
#include "loops/joined_rows.hpp"
#include "support/function_ref.hpp"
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
  using ArrayName = FunctionRef<std::string(std::size_t)>;

  TermWriter(const Operation& operation, ArrayName name_of)
      : kernel_(*operation.kernel),
        wiring_(*operation.wiring),
        next_(kernel_.tokens),
        name_of_(name_of) {}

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
  std::string array_in(std::size_t slot) const { return name_of_(wiring_.array_of(kernel_, slot)); }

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
  ArrayName name_of_;
};

std::string describe_term(const Operation& operation, std::size_t arrays_before = 0) {
  const auto name_of = [&](std::size_t array) {
    return join_phrases({"in", arrays_before + array - 1});
  };
  return TermWriter(operation, name_of).term(false);
}

std::string describe_join(const JoinedRow& row) {
  std::string parts;
  for (const RowPart& part : row.parts)
    parts += (parts.empty() ? "" : ", ") + describe_term(part.operation, part.arrays_before);
  return join_phrases({"in", row.array - 1, " = cat(", parts.c_str(), ")"});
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
         describe_term(operation);
}

std::string describe_finish(const Finish& finish) {
  const auto name_of = [](std::size_t /*array*/) { return std::string("out"); };
  return "then out = " + TermWriter(finish.map, name_of).term(false);
}

std::string describe_sweep(Nest& nest, Operation operation, const std::string& indent) {
  SweepPlan plan;
  const Method& method = prepare_sweep(nest, operation, plan, current_level());
  if (operation.work == Work::summary) --nest.arrays;
  std::string text;
  std::string margin = indent;
  for (std::size_t i = 0; i != nest.depth; ++i, margin += "  ") {
    text += margin + describe_loop(nest, i);
    if (plan.has_row) {
      if (plan.tile[i] != nest.loops[i].extent) text += join_phrases({"  tiles of ", plan.tile[i]});
      if (i >= plan.first_of_row) text += "  vector";
    }
    text += i == plan.own_row ? "  vector\n" : "\n";
  }
  text += margin;
  if (operation.ragged != nullptr) {
    text += join_phrases({"fold r < ", operation.ragged->rounds, ", for j < ",
                          operation.ragged->length, "  vector\n", margin.c_str(), "  "});
  }
  if (operation.joined != nullptr) text += describe_join(*operation.joined) + '\n' + margin;
  text += describe_formula(operation);
  if (plan.has_row || plan.own_row != no_row) {
    text += describe_lanes(plan.has_row ? plan.lanes : operation.kernel->loops[plan.level].lanes,
                           operation.wiring->scalar_function_left(*operation.kernel)) +
            "; ";
  } else {
    text += "  // ";
  }
  for (std::size_t k = 0; plan.has_row && k != nest.arrays; ++k) {
    if (plan.stages(k))
      text += k == 0 ? "out is staged; " : join_phrases({"in", k - 1, " is staged; "});
  }
  text += join_phrases({method.name, "\n"});
  if (operation.finish == nullptr) return text;
  return text + indent + describe_finish(*operation.finish) +
         (plan.finishes ? "  // in registers\n" : "  // in place\n");
}

}  // namespace pleat::detail
