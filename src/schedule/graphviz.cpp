#include "schedule/graphviz.hpp"

#include "run/body.hpp"
#include "support/text.hpp"

namespace pleat::detail {

std::string graphviz_of(Schedule& schedule) {
  std::string dot =
      "digraph plan {\n  node [shape=box];\n  out [label=\"destination\", shape=cylinder];\n"
      "  s0 -> out;\n";
  for (const Entry* entry : schedule.entries()) {
    if (entry->footprint.empty()) continue;
    const Stage& stage = *entry->stage;
    std::string label = join_phrases({stage.name, " ", stage.sizes});
    if (stage.body != nullptr && stage.body->operation.kernel != nullptr) {
      const Operation& operation = stage.body->operation;
      label += "\\n" + describe_formula(operation.kernel->tokens, operation.reducer);
    }
    if (entry->stored != nullptr) label += join_phrases({"\\nstored, as ", entry->stored});
    dot += join_phrases({"  s", entry->place, " [label=\"", label.c_str(), "\"",
                         entry->stored != nullptr ? ", shape=cylinder" : "", "];\n"});
    for (const Input& input : stage.inputs) {
      const Entry& producer = schedule.entry(*input.stage);
      if (producer.footprint.empty()) continue;
      dot += join_phrases({"  s", producer.place, " -> s", entry->place, ";\n"});
    }
    for (std::size_t k = 0; stage.body != nullptr && k != stage.body->links.size(); ++k) {
      if (stage.body->links[k].stage != nullptr) continue;
      const std::string node = join_phrases({"m", entry->place, "_", k});
      dot += join_phrases({"  ", node.c_str(), " [label=\"in", k, "\", shape=cylinder];\n  ",
                           node.c_str(), " -> s", entry->place, ";\n"});
    }
  }
  return dot + "}\n";
}

}  // namespace pleat::detail
