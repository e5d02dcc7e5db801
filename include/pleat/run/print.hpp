#pragma once

#include <iosfwd>
#include <pleat/graph/node.hpp>

namespace pleat::detail {

using PrintElement = void (*)(std::ostream& out, const void* element);

std::ostream& print_array(std::ostream& out, const Handle& value, PrintElement print);

}  // namespace pleat::detail
