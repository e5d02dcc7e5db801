#include <ostream>
#include <pleat/run/hints.hpp>

namespace pleat {
namespace {

void print_list(std::ostream& out, detail::Extents list) {
  for (std::size_t i = 0; i != list.size(); ++i)
    out << (i == 0 ? "{" : ", ") << std::to_string(list[i]);
  out << '}';
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Hints& hints) {
  const char* separator = "";
  const auto field = [&](const char* label) -> std::ostream& {
    return out << std::exchange(separator, ", ") << '.' << label << " = ";
  };
  out << '{';
  if (!hints.order.empty()) print_list(field("order"), hints.order);
  if (hints.vector_axis) field("vector_axis") << std::to_string(*hints.vector_axis);
  if (!hints.tile.empty()) print_list(field("tile"), hints.tile);
  if (hints.threads) field("threads") << std::to_string(*hints.threads);
  if (!hints.target.empty()) field("target") << '"' << hints.target << '"';
  return out << '}';
}

}  // namespace pleat
