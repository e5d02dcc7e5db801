#pragma once

// Argument-dependent lookup searches the namespaces of a value's type, bases and template
// arguments. So each internal type that a program's values can mention lives in `types`, which has
// no functions.

namespace pleat::detail {

namespace types {}
using namespace types;

}  // namespace pleat::detail
