#pragma once

// The messages of `mpi.hpp`. All ranks call each function of this file, in the same order.

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <pleat/core/error.hpp>
#include <vector>

namespace pleat::detail {

/// Bytes to send to another rank, or to receive from it.
struct Transfer {
  int peer;
  const void* data;
  Index bytes;
};

struct Transfers {
  std::vector<Transfer> sends;
  std::vector<Transfer> receives;
};

namespace types {

/// The ranks of a communicator.
class Ranks {
 public:
  explicit Ranks(MPI_Comm communicator) : communicator_(private_copy(communicator)) {
    MPI_Comm_rank(communicator_, &own_);
    MPI_Comm_size(communicator_, &count_);
  }

  int own() const { return own_; }
  int count() const { return count_; }
  bool operator==(const Ranks&) const = default;

  /// Runs `work`, which sends no messages. If it throws on any rank, all throw the same `Error`.
  void together(const auto& work) const {
    std::array<char, 1024> message{};
    int first_failed = own_;
    try {
      work();
      first_failed = count_;
    } catch (const std::exception& error) {
      std::snprintf(message.data(), message.size(), "%s", error.what());
    } catch (...) {
      std::snprintf(message.data(), message.size(), "an exception that is no std::exception");
    }
    MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, communicator_);
    if (first_failed == count_) return;
    message = from_rank(first_failed, message);
    fail("mpi", {"on rank ", first_failed, ": ", message.data()});
  }

  template <class Plain>
  Plain from_rank(int rank, Plain value) const {
    MPI_Bcast(&value, sizeof(value), MPI_BYTE, rank, communicator_);
    return value;
  }

  /// `all` has one place for each rank.
  template <class Plain>
  void collect(const Plain& value, Plain* all) const {
    MPI_Allgather(&value, sizeof(value), MPI_BYTE, all, sizeof(value), MPI_BYTE, communicator_);
  }

  /// Both have one place for each rank.
  template <class Plain>
  void swap_with_each(const Plain* to_each, Plain* from_each) const {
    MPI_Alltoall(to_each, sizeof(Plain), MPI_BYTE, from_each, sizeof(Plain), MPI_BYTE,
                 communicator_);
  }

  /// Makes the transfers that `list` adds to its argument. Two ranks list theirs in the same order.
  void transfer(const auto& list) const {
    Transfers transfers;
    std::vector<MPI_Request> requests;
    together([&] {
      list(transfers);
      requests.reserve(messages_in(transfers.sends) + messages_in(transfers.receives));
    });
    start(transfers.receives, MPI_Irecv, requests);
    start(transfers.sends, MPI_Isend, requests);
    for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  }

 private:
  /// MPI counts in `int`.
  static constexpr Index longest_message = Index{1} << 30U;

  static std::size_t messages_in(const std::vector<Transfer>& transfers) {
    Index count = 0;
    for (const Transfer& each : transfers) count += ceil_div(each.bytes, longest_message);
    return static_cast<std::size_t>(count);
  }

  void start(const std::vector<Transfer>& transfers, const auto& post,
             std::vector<MPI_Request>& requests) const {
    for (const auto& [peer, data, bytes] : transfers) {
      for (Index done = 0; done < bytes; done += longest_message) {
        post(static_cast<std::byte*>(const_cast<void*>(data)) + done,
             static_cast<int>(std::min(bytes - done, longest_message)), MPI_BYTE, peer, 0,
             communicator_, &requests.emplace_back());
      }
    }
  }

  /// With a communicator of its own, pleat cannot take the program's messages. The copy is an
  /// attribute of the original, so MPI frees it with that, and no destructor needs to.
  static MPI_Comm private_copy(MPI_Comm original) {
    int started = 0;
    int finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    if (started == 0 || finished != 0) fail("mpi", {"MPI is not running; call MPI_Init first"});
    if (original == MPI_COMM_NULL) fail("mpi", {"the communicator is MPI_COMM_NULL"});
    static const int key = [] {
      int created = MPI_KEYVAL_INVALID;
      MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_copy, &created, nullptr);
      return created;
    }();
    MPI_Comm* copy = nullptr;
    int found = 0;
    MPI_Comm_get_attr(original, key, static_cast<void*>(&copy), &found);
    if (found == 0) {
      copy = new MPI_Comm;
      MPI_Comm_dup(original, copy);
      // The ranks cannot agree on anything once a message is lost.
      MPI_Comm_set_errhandler(*copy, MPI_ERRORS_ARE_FATAL);
      MPI_Comm_set_attr(original, key, static_cast<void*>(copy));
    }
    return *copy;
  }

  static int free_copy(MPI_Comm /*original*/, int /*key*/, void* value, void* /*state*/) {
    auto* const copy = static_cast<MPI_Comm*>(value);
    const int status = MPI_Comm_free(copy);
    delete copy;
    return status;
  }

  MPI_Comm communicator_;
  int own_ = 0;
  int count_ = 1;
};

}  // namespace types
}  // namespace pleat::detail
