#include <cstring>

#include "graph/worker.hpp"
#include "stages/build.hpp"

namespace pleat::detail {
namespace {

class IotaStage final : public Stage {
 public:
  IotaStage(Graph& graph, Result result) : Stage("arange", graph.keep(result), bytes_of<Index>) {}

  void fill(Worker& worker, const Region& region, const Placement& to) const override {
    worker.perform(
        [first = region.origin[0], end = region.end(0), data = to.data, stride = to.stride[0]] {
          for (Index value = first; value != end; ++value)
            std::memcpy(pointer_to(advance(data, value - first, stride)), &value, sizeof(value));
        });
  }

  Region footprint(std::size_t /*input*/, const Region& region) const override { return region; }
};

}  // namespace

const Source& add_iota(Graph& graph, Result result) {
  if (result.sizes[0] == 0) return graph.empty(bytes_of<Index>, result.sizes);
  return graph.source(graph.make<IotaStage>(graph, result), result.sizes);
}

}  // namespace pleat::detail
