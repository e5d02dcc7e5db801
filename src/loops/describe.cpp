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

std::string describe_kernel(const Nest& nest, const SweepPlan& plan, const Kernel& kernel) {
  std::string text = join_phrases({"kernel, ", plan.lanes, plan.lanes == 1 ? " lane" : " lanes"});
  for (std::size_t k = 0; k != nest.arrays; ++k) {
    if (plan.stages(k))
      text += k == 0 ? "; out is staged" : join_phrases({"; in ", k - 1, " is staged"});
  }
  if (plan.method != nullptr) text += join_phrases({"; ", plan.method});
  if (kernel.scalar_function != nullptr) {
    text += join_phrases({"; ", kernel.scalar_function, " runs lane by lane"});
  }
  return text;
}

}  // namespace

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
  if (kind == SweepKind::ragged) {
    return text + join_phrases({"fold of ", operation.ragged->rounds, " shifted rows of ",
                                operation.ragged->length, ", masked at their ends\n"});
  }
  text += kind == SweepKind::copy          ? "copy"
          : kind == SweepKind::contraction ? "register-tiled contraction"
                                           : describe_kernel(nest, plan, *operation.kernel);
  return text + '\n';
}

}  // namespace pleat::detail
