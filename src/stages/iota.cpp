#include <cstring>

#include "graph/worker.hpp"
#include "stages/build.hpp"

namespace pleat::detail {
namespace {

class IotaStage final : public Stage {
 public:
  IotaStage(Graph& graph, Result result) : Stage("arange", graph.keep(result), bytes_of<Index>) {}

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    if (worker.surveying()) return;
    const Index end = region.end(0);
    const Index stride = to.stride[0];
    Address at = to.data;
    for (Index value = region.origin[0]; value != end; ++value, at = advance(at, 1, stride)) {
      std::memcpy(pointer_to(at), &value, sizeof(value));
    }
  }

  Region footprint(std::size_t /*input*/, const Region& region) const override { return region; }
};

}  // namespace

const Source& add_iota(Graph& graph, Result result) {
  if (result.sizes[0] == 0) return graph.empty(bytes_of<Index>, result.sizes);
  return graph.source(graph.make<IotaStage>(graph, result), result.sizes);
}

}  // namespace pleat::detail
