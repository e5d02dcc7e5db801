#include "explain/graphviz.hpp"

#include "run/body.hpp"
#include "support/text.hpp"

namespace pleat::detail {

std::string graphviz_of(const Schedule& schedule) {
  std::string dot =
      "digraph plan {\n  node [shape=box];\n  out [label=\"destination\", shape=cylinder];\n"
      "  s0 -> out;\n";
  for (const Entry* entry : schedule.order) {
    const Stage& stage = *entry->stage;
    std::string label = join_phrases({stage.name, " ", stage.sizes});
    if (stage.body != nullptr && stage.body->operation.work != Work::copy)
      label += "\\n" + describe_formula(stage.body->operation);
    if (stage.body != nullptr && stage.body->operation.finish != nullptr)
      label += "\\n" + describe_finish(*stage.body->operation.finish);
    if (entry->reason != nullptr) label += join_phrases({"\\nstored, as ", entry->reason});
    dot += join_phrases({"  s", entry->place, " [label=\"", label.c_str(), "\"",
                         entry->reason != nullptr ? ", shape=cylinder" : "", "];\n"});
    for (const Entry* producer : entry->inputs) {
      if (producer == nullptr) continue;
      dot += join_phrases({"  s", producer->place, " -> s", entry->place, ";\n"});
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
