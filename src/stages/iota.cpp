#include <cstring>

#include "run/worker.hpp"
#include "stages/build.hpp"

namespace pleat::detail {
namespace {

class IotaStage final : public Stage {
 public:
  IotaStage(Pipeline& pipeline, Result result)
      : Stage("arange", pipeline.keep(result), bytes_of<Index>) {}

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

const Source& add_iota(Pipeline& pipeline, Result result) {
  if (result.sizes[0] == 0) return pipeline.empty(bytes_of<Index>, result.sizes);
  return pipeline.source(pipeline.make<IotaStage>(pipeline, result), result.sizes);
}

}  // namespace pleat::detail
