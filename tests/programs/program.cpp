#include "programs/program.hpp"

namespace testing {
namespace {

Operations all_operations() {
  Operations operations;
  operations["input"] = [](Stack& stack, const List& a) {
    stack.push_back(with_rank<0, highest_rank>(
        a.size() - 1, [&]<class N>(N) -> Value { return input(shape_at<N::value>(a, 1), a[0]); }));
  };
  operations["again"] = [](Stack& stack, const List&) { stack.push_back(Value(stack.back())); };
  for (const auto add : {add_moves, add_windows, add_arithmetic, add_reductions, add_products})
    add(operations);
  return operations;
}

}  // namespace

Operations& operations() {
  static Operations all = all_operations();
  return all;
}

void run_step(Stack& stack, const Step& step) { operations().at(step.name)(stack, step.arguments); }

Value run_program(const std::vector<Step>& steps) {
  Stack stack;
  for (const Step& step : steps) run_step(stack, step);
  return pop(stack);
}

reference::Array evaluate(const Value& value) {
  return std::visit([](const auto& e) { return to_reference(e); }, value);
}

std::string text_of(const std::vector<Step>& steps) {
  std::string text;
  for (const Step& step : steps) {
    text += step.name;
    for (const Index argument : step.arguments) text += " " + std::to_string(argument);
    text += "; ";
  }
  return text;
}

}  // namespace testing
