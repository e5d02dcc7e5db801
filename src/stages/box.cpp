#include "stages/build.hpp"

namespace pleat::detail {

Box::Box() : graph_(std::make_unique<Graph>()) {}

Box::~Box() = default;

void Box::hold(const Source& lowered) {
  // A stage ends a chain of moves, which each reader would otherwise have to walk.
  constexpr std::size_t most_moves = 8;
  source_ = lowered.moves <= most_moves ? &lowered
                                        : &add_shared(*graph_, lowered, fresh_identity(), false);
}

void Box::release(const Box* box) {
  thread_local const Box* waiting = nullptr;
  thread_local bool releasing = false;
  box->next_to_release_ = std::exchange(waiting, box);
  if (std::exchange(releasing, true)) return;
  while (waiting != nullptr) {
    const std::unique_ptr<const Box> next(std::exchange(waiting, waiting->next_to_release_));
  }
  releasing = false;
}

}  // namespace pleat::detail
