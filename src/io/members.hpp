#pragma once

// The names in an archive.

#include <algorithm>
#include <pleat/interop/archive_file.hpp>
#include <set>

#include "io/file.hpp"

namespace pleat::detail {

/// An archive that knows, for each name, the `Entry` from which to read it.
template <class Entry>
class IndexedArchive : public ArchiveFile {
 public:
  std::vector<std::string> names() const final { return names_; }
  bool contains(const std::string& name) const final { return entries_.contains(name); }

 protected:
  /// Of two entries with one name the later counts, as in NumPy.
  void add(const std::string& name, Entry entry) {
    if (entries_.insert_or_assign(name, std::move(entry)).second) names_.push_back(name);
  }

  const Entry& entry(const Subject& file, const std::string& name) const {
    if (const auto found = entries_.find(name); found != entries_.end()) return found->second;
    constexpr std::size_t most_shown = 8;
    std::string others = names_.empty() ? "none" : "";
    for (std::size_t i = 0; i != std::min(names_.size(), most_shown); ++i)
      others += (i == 0 ? "" : ", ") + in_quotes(names_[i]);
    file.refuse({"it has no member ", in_quotes(name).c_str(), "; it has ", others.c_str(),
                 names_.size() > most_shown ? ", ..." : ""});
  }

 private:
  std::vector<std::string> names_;
  std::map<std::string, Entry> entries_;
};

inline void require_distinct_names(const Subject& file, std::span<const NamedArray> members) {
  std::set<std::string_view> seen;
  for (const NamedArray& member : members) {
    if (!seen.insert(member.name).second) file.member(member.name).refuse({"it is given twice"});
  }
}

}  // namespace pleat::detail
