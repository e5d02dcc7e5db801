// An assignment that is planned once, and run often.

#include "assign/outputs.hpp"
#include "explain/explain.hpp"
#include "run/execute.hpp"

namespace pleat::detail {

class Recording {
 public:
  /// Of the values and the destinations.
  std::vector<Owner> owners;
  Pipeline pipeline;
  Tape tape{pipeline};
  Explanation explanation = explain_nothing();
};

std::shared_ptr<Recording> record_outputs(std::span<const Output> outputs, const Hints& hints) {
  auto recording = std::make_shared<Recording>();
  for (const Output& output : outputs)
    recording->owners.insert(recording->owners.end(), {output.value, *output.owner});
  with_schedule(recording->pipeline, outputs, hints, [&](const Schedule& schedule) {
    recording->explanation = explanation_of(schedule);
    recording->tape.use_current_level();
    execute(recording->pipeline, schedule, &recording->tape);
  });
  return recording;
}

void replay(Recording& recording) { recording.tape.play(); }

Explanation explanation_of(const Recording* recording) {
  return recording == nullptr ? explain_nothing() : recording->explanation;
}

}  // namespace pleat::detail
