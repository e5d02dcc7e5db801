#include "loops/finish.hpp"

#include <pleat/kernel/functions.hpp>

namespace pleat::detail {

Finish::Finish(const Kernel& kernel, const void* scalars) : map{Work::map, &kernel, scalars} {
  const Token* next = kernel.tokens;
  const auto* scalar = static_cast<const std::byte*>(scalars);
  if (!take_chain(next, scalar)) length_ = 0;
}

/// Takes the tokens of one term, and its scalars. None of these functions changes the type.
bool Finish::take_chain(const Token*& next, const std::byte*& scalar) {
  static constexpr std::array<std::string_view, 7> names{
      fn::Add::name,  fn::Subtract::name, fn::Multiply::name, fn::Divide::name,
      fn::Relu::name, fn::Abs::name,      fn::Sqrt::name};
  const Token token = *next++;
  if (token.kind == Token::Kind::seam) return take_chain(next, scalar);
  if (token.kind != Token::Kind::function) return token.kind == Token::Kind::operand;
  const auto* const name = std::ranges::find(names, token.name);
  if (name == names.end()) return false;
  FinishOp op{static_cast<FinishOp::Kind>(name - names.begin()), nullptr};
  const auto take_scalar = [&] {
    if (next->kind != Token::Kind::scalar) return;
    ++next;
    op.scalar = std::exchange(scalar, scalar + map.kernel->result_bytes);
  };
  if (op.kind == FinishOp::Kind::add || op.kind == FinishOp::Kind::multiply) take_scalar();
  if (!take_chain(next, scalar) || length_ == ops_.size()) return false;
  if (token.number == 2 && op.scalar == nullptr) take_scalar();
  ops_[length_++] = op;
  return token.number == 1 || op.scalar != nullptr;
}

void Finish::run_after(const Nest& fold) const {
  Nest results;
  results.arrays = 2;
  results.data[0] = results.data[1] = fold.data[0];
  results.element_bytes[0] = results.element_bytes[1] = fold.element_bytes[0];
  for (const Loop& loop : fold.active()) {
    if (!is_tap(loop)) results.add({loop.extent, {loop.stride[0], loop.stride[0]}});
  }
  sweep(results, map);
}

}  // namespace pleat::detail
