#include "schedule/traffic.hpp"

#include <set>

#include "graph/body.hpp"

namespace pleat::detail {
namespace {

struct Read {
  Address first;
  Address end;
  /// Counts repeats, as of overlapping windows.
  double bytes;
};

/// `share` is the part of the body's results that is computed.
Read read_of(const Link& link, const Body& body, double share) {
  const Form& address = link.forms[0];
  const auto origin = static_cast<Address>(address.origin);
  Read read{origin, advance(origin, 1, link.element_bytes),
            static_cast<double>(link.element_bytes)};
  double count = 1;
  for (std::size_t i = 0; i != body.loops.rank; ++i) {
    if (address.step[i] == 0) continue;
    Address& edge = address.step[i] < 0 ? read.first : read.end;
    edge = advance(edge, body.loops.extent[i] - 1, address.step[i]);
    count *= static_cast<double>(body.loops.extent[i]);
  }
  read.bytes *= std::max(count * share, 1.0);
  return read;
}

}  // namespace

double bytes_read(std::span<Entry* const> pass, Entries& entries) {
  std::vector<Read> reads;
  std::set<const Entry*> temporaries;
  double total = 0;
  for (const Entry* entry : pass) {
    const Stage& stage = *entry->stage;
    for (const Input& input : stage.inputs) {
      const Entry& producer = entries.find(input.stage->identity)->second;
      if (producer.stored != nullptr && temporaries.insert(&producer).second)
        total += static_cast<double>(producer.footprint.volume() * input.stage->element_bytes);
    }
    if (stage.body == nullptr) continue;
    const double share =
        static_cast<double>(entry->footprint.volume()) / static_cast<double>(volume(stage.sizes));
    for (const Link& link : stage.body->links) {
      if (link.stage == nullptr) reads.push_back(read_of(link, *stage.body, share));
    }
  }
  std::ranges::sort(reads, {}, &Read::first);
  for (auto next = reads.begin(); next != reads.end();) {
    Read array = *next++;
    for (; next != reads.end() && next->first < array.end; ++next)
      array = {array.first, std::max(array.end, next->end), array.bytes + next->bytes};
    total += std::min(array.bytes, static_cast<double>(array.end - array.first));
  }
  return total;
}

}  // namespace pleat::detail
