#pragma once

#include <type_traits>
#include <utility>

namespace pleat::detail {

template <class Signature>
class FunctionRef;

/// Refers to a callable that outlives the call. Unlike `std::function`, it never allocates.
template <class R, class... Arguments>
class FunctionRef<R(Arguments...)> {
 public:
  template <class F>
    requires std::is_invocable_r_v<R, const F&, Arguments...>
  FunctionRef(const F& function)
      : function_(&function), call_([](const void* erased, Arguments... arguments) -> R {
          return (*static_cast<const F*>(erased))(std::forward<Arguments>(arguments)...);
        }) {}

  R operator()(Arguments... arguments) const {
    return call_(function_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* function_;
  R (*call_)(const void*, Arguments...);
};

}  // namespace pleat::detail
