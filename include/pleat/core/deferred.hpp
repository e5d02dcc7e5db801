#pragma once

#include <type_traits>

namespace pleat::detail {

/// `T`, in a template that has the parameter `Argument`. Named directly, `T` and the members that
/// the template calls would be instantiated by each file that only includes it.
template <class T, class Argument>
using Deferred = std::conditional_t<std::is_void_v<Argument>, void, T>;

}  // namespace pleat::detail
