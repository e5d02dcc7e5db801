#include "loops/finish.hpp"

#include <pleat/kernel/functions.hpp>

namespace pleat::detail {
namespace {

struct NamedOp {
  std::string_view name;
  FinishOp::Kind kind;
};

constexpr std::array named_ops{NamedOp{fn::Add::name, FinishOp::Kind::add},
                               NamedOp{fn::Subtract::name, FinishOp::Kind::subtract},
                               NamedOp{fn::Multiply::name, FinishOp::Kind::multiply},
                               NamedOp{fn::Divide::name, FinishOp::Kind::divide},
                               NamedOp{fn::Relu::name, FinishOp::Kind::relu},
                               NamedOp{fn::Abs::name, FinishOp::Kind::abs},
                               NamedOp{fn::Sqrt::name, FinishOp::Kind::sqrt}};

}  // namespace

Finish::Finish(const Kernel& kernel, const void* scalars) : map{Work::map, &kernel, scalars} {
  const Token* next = kernel.tokens;
  const auto* scalar = static_cast<const std::byte*>(scalars);
  if (!take_chain(next, scalar)) length_ = 0;
}

/// Takes the tokens of one term, and its scalars. With no cast in it, those have the result's type.
bool Finish::take_chain(const Token*& next, const std::byte*& scalar) {
  const Token token = *next++;
  if (token.kind == Token::Kind::seam) return take_chain(next, scalar);
  if (token.kind != Token::Kind::function) return token.kind == Token::Kind::operand;
  const auto* const named = std::ranges::find(named_ops, token.name, &NamedOp::name);
  if (named == named_ops.end()) return false;
  FinishOp op{named->kind, nullptr};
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
