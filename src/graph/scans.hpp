#pragma once

#include <pleat/graph/lines.hpp>

#include "graph/node.hpp"

namespace pleat::detail {

/// The parameters of a scan are doubles: its kind, and then the coefficients of a filter.
inline Scan scan_of(const Node& scan) {
  return static_cast<Scan>(static_cast<int>(scan.parameters_as<double>()[0]));
}

/// `b` and then `a`, equally long, and divided by the first of `a`.
inline std::span<const double> coefficients_of(const Node& scan) {
  return scan.parameters_as<double>().subspan(1);
}

inline const char* name_of(Scan kind) {
  constexpr std::array names{"cumsum", "cumprod", "cummax", "cummin", "recurrence", "lfilter"};
  return names[static_cast<std::size_t>(kind)];
}

}  // namespace pleat::detail
