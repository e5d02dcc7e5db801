#include "explain/traffic.hpp"

#include <set>

#include "run/body.hpp"

namespace pleat::detail {
namespace {

struct ArrayRead {
  Address first;
  Address end;
  /// Counts repeats, as of overlapping windows.
  double bytes;
};

/// `share` is the part of the body's results that is computed.
ArrayRead read_of(const Link& link, const Body& body, double share) {
  const Layout layout = link.layout(body.loops);
  double count = 1;
  for (std::size_t i = 0; i != layout.extents.size(); ++i)
    count *= layout.strides[i] == 0 ? 1 : static_cast<double>(layout.extents[i]);
  const auto [lowest, highest] = ends_of(layout);
  return {lowest, advance(highest, 1, link.element_bytes),
          static_cast<double>(link.element_bytes) * std::max(count * share, 1.0)};
}

}  // namespace

double bytes_read(const Pass& pass) {
  std::vector<ArrayRead> reads;
  std::set<const Entry*> seen;
  double total = 0;
  const auto add_memory = [&](const Entry& entry) {
    const Stage& stage = *entry.stage;
    if (stage.body == nullptr) return;
    const double share = entry.footprint.share_of(stage.sizes);
    for (const Link& link : stage.body->links) {
      if (link.stage == nullptr) reads.push_back(read_of(link, *stage.body, share));
    }
  };
  for (const Member& member : pass.members) {
    add_memory(*member.entry);
    for (const Entry* input : member.entry->inputs) {
      if (input == nullptr || !seen.insert(input).second) continue;
      if (input->role == Role::stored) {
        total += static_cast<double>(input->footprint.volume() * input->stage->element_bytes);
      } else if (input->stage->memory != nullptr) {
        add_memory(*input);
      }
    }
  }
  std::ranges::sort(reads, {}, &ArrayRead::first);
  for (auto next = reads.begin(); next != reads.end();) {
    ArrayRead array = *next++;
    for (; next != reads.end() && next->first < array.end; ++next)
      array = {array.first, std::max(array.end, next->end), array.bytes + next->bytes};
    total += std::min(array.bytes, static_cast<double>(array.end - array.first));
  }
  return total;
}

}  // namespace pleat::detail
