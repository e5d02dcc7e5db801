// An assignment that is planned once, and run often.

#include "schedule/outputs.hpp"

namespace pleat::detail {

class Recording {
 public:
  std::shared_ptr<const void> expressions;
  Graph graph;
  Tape tape{graph};
  Explanation explanation = explain_nothing();
};

std::shared_ptr<Recording> record_outputs(std::span<const Output> outputs, const Hints& hints,
                                          std::shared_ptr<const void> expressions) {
  auto recording = std::make_shared<Recording>();
  recording->expressions = std::move(expressions);
  with_schedule(recording->graph, outputs, hints, [&](Schedule& schedule) {
    recording->explanation = schedule.explain();
    recording->tape.use_current_level();
    schedule.run(&recording->tape);
  });
  return recording;
}

void replay(Recording& recording) { recording.tape.play(); }

Explanation explanation_of(const Recording* recording) {
  return recording == nullptr ? explain_nothing() : recording->explanation;
}

}  // namespace pleat::detail
