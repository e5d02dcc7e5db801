#pragma once

// How `mpi.hpp` finds and fetches the rows that a rank reads of other ranks' slabs.
//
// The program's function sees whole arrays, so that borders and coordinates mean what they do in
// one process. It is called on probes, of which `footprint` tells the rows that this rank's part of
// the result reads. Then it is called on a `cat` of this rank's rows, those rows, and lazy zeros.

#include <sys/mman.h>

#include <atomic>
#include <pleat/interop/mpi_ranks.hpp>
#include <pleat/pleat.hpp>

namespace pleat::detail {

/// Indices of the first axis.
struct RowRange {
  Index begin = 0;
  Index end = 0;

  Index count() const { return end - begin; }
};

/// The rows of one rank. The counts differ by at most one.
inline RowRange slab_rows(Index rows, int rank, int ranks) {
  const auto start = [&](int of) { return static_cast<Index>(WideIndex{rows} * of / ranks); };
  return {start(rank), start(rank + 1)};
}

/// What one rank reads of each half of another's slab. Under a periodic border it may read both
/// ends, and not the middle.
using RowsRead = std::array<RowRange, 2>;

/// Stands for a whole array, without its memory: it has one byte of address space for each row.
class RowProbe {
 public:
  explicit RowProbe(Index rows) : rows_(rows) {
    const auto bytes = static_cast<std::size_t>(rows) + 1;
    void* const zeros = ::mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (zeros == MAP_FAILED) throw std::bad_alloc();
    marks_ = {static_cast<std::uint8_t*>(zeros), [bytes](void* all) { ::munmap(all, bytes); }};
  }

  template <class T, std::size_t N>
  Lazy<T, N> whole(const Shape<N>& sizes) const {
    const auto spy = [marks = marks_, computed = computed_](std::uint8_t /*mark*/) {
      *computed = true;
      return T{};
    };
    return pleat::map(spy, pleat::borrow(marks_.get(), sizes, Shape<N>{1}));
  }

  bool was_computed() const { return *computed_; }

  /// Sets `read`, for the ranks other than this one, to the rows that `result` reads of theirs.
  template <Expression E>
  void find_reads(const E& result, const Ranks& ranks, std::vector<RowsRead>& read) const {
    const auto rows_read = [&](RowRange among) -> RowRange {
      const auto box = pleat::footprint(result, {.sizes = result.sizes()},
                                        pleat::borrow(marks_.get() + among.begin, {among.count()}));
      if (!box) return {};
      return {among.begin + box->origin[0], among.begin + box->origin[0] + box->sizes[0]};
    };
    search(rows_read, 0, 2 * ranks.own(), read);
    search(rows_read, 2 * ranks.own() + 2, 2 * ranks.count(), read);
  }

 private:
  /// Bisects the halves of slabs from number `first` up to `end`.
  void search(const auto& rows_read, int first, int end, std::vector<RowsRead>& read) const {
    const auto start = [&](int half) {
      return slab_rows(rows_, half, 2 * static_cast<int>(read.size())).begin;
    };
    const RowRange found = rows_read({start(first), start(end)});
    if (found.count() == 0) return;
    while (start(first + 1) <= found.begin) ++first;
    while (start(end - 1) >= found.end) --end;
    if (end - first == 1) {
      read[static_cast<std::size_t>(first / 2)][static_cast<std::size_t>(first % 2)] = found;
    } else {
      search(rows_read, first, (first + end) / 2, read);
      search(rows_read, (first + end) / 2, end, read);
    }
  }

  Index rows_;
  std::shared_ptr<std::uint8_t> marks_;
  std::shared_ptr<std::atomic<bool>> computed_ = std::make_shared<std::atomic<bool>>();
};

/// One input of an assignment, with the rows of it that other ranks hold.
template <class T, std::size_t N>
class Halo {
 public:
  Halo(const Ranks& ranks, const Shape<N>& sizes, const Tensor<T, N>& slab)
      : ranks_(ranks),
        sizes_(sizes),
        slab_(slab),
        probe_(sizes[0]),
        read_(static_cast<std::size_t>(ranks.count())),
        asked_(read_.size()) {}

  Lazy<T, N> probe() const { return probe_.whole<T>(sizes_); }

  /// `result` is this rank's part, built on `probe()`.
  void find_reads(const Expression auto& result) {
    if (probe_.was_computed()) {
      fail("Slabs", {"the function computed elements of its argument, which only other ranks may "
                     "hold; keep it lazy, or take the value first, as with mpi::amax"});
    }
    probe_.find_reads(result, ranks_, read_);
  }

  /// The whole array, right wherever this rank reads it once the transfers are made.
  Lazy<T, N> whole() {
    std::vector<Lazy<T, N>> parts;
    Index next = 0;
    const auto skip_to = [&](Index row) {
      if (row != next) parts.push_back(pleat::zeros<T>(sizes_of({next, row})));
    };
    const auto add = [&](RowRange rows, const View<const T, N>& part) {
      skip_to(rows.begin);
      parts.push_back(part);
      next = rows.end;
    };
    for (int rank = 0; rank != ranks_.count(); ++rank) {
      if (rank == ranks_.own()) add(own_rows(), slab_);
      for (const RowRange rows : read_[static_cast<std::size_t>(rank)]) {
        if (rows.count() == 0) continue;
        const Tensor<T, N> part(Unfilled{}, sizes_of(rows));
        add(rows, part);
        receives_.push_back({rank, part.data(), part.numel() * bytes_of<T>});
        received_.push_back(part);
      }
    }
    skip_to(sizes_[0]);
    return parts.size() == 1 ? parts[0] : Lazy<T, N>(pleat::cat(0, parts));
  }

  /// Tells each rank what this one reads of it.
  void ask() { ranks_.swap_with_each(read_.data(), asked_.data()); }

  void list(Transfers& transfers) const {
    transfers.receives.insert(transfers.receives.end(), receives_.begin(), receives_.end());
    for (int rank = 0; rank != ranks_.count(); ++rank) {
      for (const RowRange rows : asked_[static_cast<std::size_t>(rank)]) {
        if (rows.count() == 0) continue;
        const auto part = slab_.narrow(0, rows.begin - own_rows().begin, rows.count());
        transfers.sends.push_back({rank, part.data(), part.numel() * bytes_of<T>});
      }
    }
  }

  Index rows_received() const {
    Index count = 0;
    for (const auto& part : received_) count += part.size(0);
    return count;
  }

 private:
  RowRange own_rows() const { return slab_rows(sizes_[0], ranks_.own(), ranks_.count()); }

  Shape<N> sizes_of(RowRange rows) const {
    Shape<N> sizes = sizes_;
    sizes[0] = rows.count();
    return sizes;
  }

  Ranks ranks_;
  Shape<N> sizes_;
  View<const T, N> slab_;
  RowProbe probe_;
  /// For each rank: what this one reads of it, and what it reads of this one.
  std::vector<RowsRead> read_;
  std::vector<RowsRead> asked_;
  /// The buffers stay here, as the function may drop its argument.
  std::vector<View<const T, N>> received_;
  std::vector<Transfer> receives_;
};

/// What the library sees of `Slabs`, and programs do not.
struct SlabsAccess {
  static auto halo(const auto& slabs) { return slabs.halo(); }
  static const Ranks& ranks(const auto& slabs) { return slabs.ranks_; }
};

/// Calls `use` on this rank's rows of `f(inputs...)`, with their halos in place. Returns how many
/// rows came from other ranks.
template <class F, class Use, class... Inputs>
Index with_own_rows(const Ranks& ranks, const F& f, const Use& use, const Inputs&... inputs) {
  const auto own_rows = [&](const auto&... arguments) {
    const auto whole = pleat::lazy(f(arguments...));
    const RowRange rows = slab_rows(whole.size(0), ranks.own(), ranks.count());
    return pleat::lazy(whole.narrow(0, rows.begin, rows.count()));
  };
  std::optional<std::tuple<decltype(SlabsAccess::halo(inputs))...>> halos;
  const auto on_halos = [&](const auto& work) { return std::apply(work, *halos); };
  std::optional<decltype(own_rows(SlabsAccess::halo(inputs).probe()...))> result;
  ranks.together([&] {
    if (((SlabsAccess::ranks(inputs) != ranks) || ...))
      fail("Slabs", {"the arrays of one call need the same communicator"});
    halos.emplace(SlabsAccess::halo(inputs)...);
    on_halos([&](auto&... each) {
      [[maybe_unused]] const auto probed = own_rows(each.probe()...);
      (each.find_reads(probed), ...);
      result = own_rows(each.whole()...);
    });
  });
  on_halos([&](auto&... each) {
    (each.ask(), ...);
    ranks.transfer([&]([[maybe_unused]] Transfers& transfers) { (each.list(transfers), ...); });
  });
  ranks.together([&] { use(*result); });
  return on_halos([](const auto&... each) { return (each.rows_received() + ... + Index{0}); });
}

}  // namespace pleat::detail
