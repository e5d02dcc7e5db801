// `Slabs` against one process. `distributed.sh` runs this on 1 to 4 ranks.

#include <pleat/interop/mpi.hpp>

#include "support/allocations.hpp"
#include "support/testing.hpp"

using namespace testing;
using pl::border;
using pl::mpi::Slabs;

namespace {

using Field = pl::Lazy<float, 2>;
using Rule = std::function<Field(const Field&)>;

int own_rank = 0;
int rank_count = 1;

struct Running {
  Running() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  }
  ~Running() { MPI_Finalize(); }
};

/// The same on every rank. Sums of its elements are exact.
pl::Tensor<float, 2> sample(Index rows, Index columns = 5) {
  return Random(1).integers(pl::Shape<2>{rows, columns});
}

template <class Mode>
Rule box_sums(int steps, Mode mode) {
  return [=](Field u) {
    for (int step = 0; step != steps; ++step)
      u = pl::windows(u, {.kernel = 3, .padding = 1}, mode).sum({2, 3});
    return u;
  };
}

/// Returns the rows that this rank received.
Index check_rule(const Rule& rule, const pl::Tensor<float, 2>& whole) {
  Slabs u(MPI_COMM_WORLD, whole);
  const Index received = u.assign(rule, u);
  BOOST_TEST(agree(u.gather(), rule(whole)));
  return received;
}

/// The words with which an error of the last rank starts.
std::string on_last_rank() { return "on rank " + std::to_string(rank_count - 1) + ": "; }
bool is_last_rank() { return own_rank == rank_count - 1; }

}  // namespace

BOOST_TEST_GLOBAL_FIXTURE(Running);

BOOST_AUTO_TEST_CASE(every_border_gives_the_result_of_one_process) {
  // Some of these leave slabs uneven, thinner than the halo, or empty.
  for (const Index rows : {2, 3, 7, 12, 41}) {
    for (const int steps : {1, 2, 4}) {
      BOOST_TEST_INFO_SCOPE(rows << " rows, " << steps << " steps");
      check_rule(box_sums(steps, 2), sample(rows));
      for (const border mode : {border::reflect, border::replicate, border::circular})
        check_rule(box_sums(steps, mode), sample(rows));
    }
  }
  check_rule([](const Field& u) { return u; }, sample(0));
  check_rule([](const Field& u) { return u.flip(0); }, sample(6, 0));
}

BOOST_AUTO_TEST_CASE(only_the_halo_is_exchanged) {
  const int neighbours = (own_rank == 0 ? 0 : 1) + (is_last_rank() ? 0 : 1);
  for (const int steps : {0, 1, 3, 6}) {
    BOOST_TEST_INFO_SCOPE(steps << " steps");
    BOOST_TEST(check_rule(box_sums(steps, 0), sample(101, 20)) == steps * neighbours);
    BOOST_TEST(check_rule(box_sums(steps, border::circular), sample(101, 20)) ==
               (rank_count == 1 ? 0 : 2 * steps));
  }
}

BOOST_AUTO_TEST_CASE(a_rank_takes_memory_for_its_own_rows_only) {
  const auto check = [](const Rule& rule) {
    Slabs<float, 2> u(MPI_COMM_WORLD, {8000, 512});
    u.assign(rule, u);
    const Allocations allocations;
    u.assign(rule, u);
    BOOST_TEST(allocations.bytes() < static_cast<std::size_t>(u.local().numel()) * sizeof(float));
  };
  check(box_sums(3, 0));
  check(box_sums(3, border::circular));
}

BOOST_AUTO_TEST_CASE(a_function_may_read_any_row) {
  const auto whole = sample(13, 13);
  check_rule([](const Field& u) { return u.flip(0); }, whole);
  check_rule([](const Field& u) { return u.transpose(0, 1); }, whole);
  check_rule([](const Field& u) { return pl::roll(u, 5, 0); }, whole);
  check_rule([](const Field& u) { return u.cumsum(0); }, whole);
  check_rule([](const Field& u) { return u.sum(0).expand(u.sizes()); }, whole);
  check_rule([](const Field& u) { return pl::arange<float>(169).reshape(u.sizes()); }, whole);
}

BOOST_AUTO_TEST_CASE(inputs_may_differ_in_type_rank_and_rows) {
  const auto fine = sample(22);
  const pl::Tensor<std::int8_t, 1> scales = pl::arange<std::int8_t>(11);
  const auto coarsen = [](const auto& u, const auto& scale) {
    return u.unfold(0, 2, 2).sum(2) * scale.flip(0).unsqueeze(1);
  };
  Slabs<float, 2> coarse(MPI_COMM_WORLD, {11, 5});
  coarse.assign(coarsen, Slabs(MPI_COMM_WORLD, fine), Slabs(MPI_COMM_WORLD, scales));
  BOOST_TEST(agree(coarse.gather(), coarsen(fine, scales)));
}

BOOST_AUTO_TEST_CASE(reductions_cover_all_ranks) {
  for (const Index rows : {1, 3, 10}) {
    const pl::Tensor whole = sample(rows) + 10;
    const Slabs u(MPI_COMM_WORLD, whole);
    BOOST_TEST(pl::mpi::sum(u) == whole.sum().item());
    BOOST_TEST(pl::mpi::amin(u) == whole.amin().item());
    BOOST_TEST(pl::mpi::mean(u) == whole.mean().item(), boost::test_tools::tolerance(1e-6F));
    const Rule rule = box_sums(1, border::circular);
    BOOST_TEST(pl::mpi::amax(rule, u) == rule(whole).amax().item());
  }
  Slabs<bool, 1> flags(MPI_COMM_WORLD, {9});
  if (is_last_rank()) flags.local()(-1) = true;
  BOOST_TEST((pl::mpi::any(flags) && !pl::mpi::all(flags) && pl::mpi::sum(flags) == 1));
  const Slabs<float, 2> none(MPI_COMM_WORLD, {0, 3});
  BOOST_TEST(pl::mpi::prod(none) == 1.0F);
  CHECK_REFUSED("amax", pl::mpi::amax(none));
}

BOOST_AUTO_TEST_CASE(one_rank_scatters_and_gathers) {
  const auto whole = sample(7);
  Slabs<float, 2> u(MPI_COMM_WORLD, whole.sizes());
  u.scatter(is_last_rank() ? whole : pl::Tensor<float, 2>(), rank_count - 1);
  BOOST_TEST(agree(u.local(), whole.narrow(0, u.first_row(), u.local().size(0))));
  BOOST_TEST(agree(u.gather(0), own_rank == 0 ? whole : pl::Tensor<float, 2>()));
}

BOOST_AUTO_TEST_CASE(any_communicator_serves_and_keeps_its_own_messages) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, own_rank % 2, own_rank, &half);
  int message = 0;
  MPI_Request waiting = MPI_REQUEST_NULL;
  MPI_Irecv(&message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &waiting);
  const auto whole = sample(9 + own_rank % 2);
  Slabs u(half, whole);
  const Rule rule = box_sums(1, 0);
  u.assign(rule, u);
  BOOST_TEST(agree(u.gather(), rule(whole)));
  CHECK_REFUSED("the same communicator", Slabs(MPI_COMM_WORLD, sample(9)).assign(rule, u));
  MPI_Send(&rank_count, 1, MPI_INT, own_rank / 2, 0, half);
  MPI_Wait(&waiting, MPI_STATUS_IGNORE);
  BOOST_TEST(message == rank_count);
  MPI_Comm_free(&half);
}

BOOST_AUTO_TEST_CASE(an_error_on_one_rank_reaches_all_and_changes_nothing) {
  const auto whole = sample(9);
  Slabs u(MPI_COMM_WORLD, whole);
  const auto refused = [&](const std::string& words, const Rule& on_last) {
    CHECK_REFUSED(on_last_rank() + words, u.assign(is_last_rank() ? on_last : box_sums(1, 0), u));
    BOOST_TEST(agree(u.gather(), whole));
  };
  refused("narrow", [](const Field& x) { return x.narrow(0, 99, 1); });
  refused("Slabs: the function gives sizes (5, 9)",
          [](const Field& x) { return x.transpose(0, 1); });
  refused("Slabs: the function computed", [](const Field& x) { return pl::eval(x); });
  refused("an exception that is no", [](const Field&) -> Field { throw 1; });
  CHECK_REFUSED(on_last_rank() + "no input", pl::mpi::together(MPI_COMM_WORLD, [] {
                  if (is_last_rank()) throw std::runtime_error("no input");
                }));
  CHECK_REFUSED(on_last_rank() + "scatter", u.scatter(sample(8), rank_count - 1));
  CHECK_REFUSED("the root is 7", u.gather(7));
  CHECK_REFUSED("MPI_COMM_NULL", Slabs(MPI_COMM_NULL, whole));
  if (rank_count > 1) CHECK_REFUSED("on rank 0", Slabs(MPI_COMM_WORLD, sample(9 + own_rank)));
  if (is_last_rank()) u.local() = sample(20);
  CHECK_REFUSED(on_last_rank() + "Slabs: local() has sizes (20, 5)", u.gather(0));
  CHECK_REFUSED(on_last_rank() + "Slabs: local() has sizes (20, 5)", pl::mpi::sum(u));
}

BOOST_AUTO_TEST_CASE(memory_that_runs_out_on_one_rank_stops_all) {
  const auto whole = sample(9);
  const Rule rule = box_sums(1, border::circular);
  Slabs u(MPI_COMM_WORLD, whole);
  for (std::ptrdiff_t successes = 0;; ++successes) {
    if (is_last_rank()) fail_allocation_after(successes);
    try {
      u.assign(rule, u);
      fail_allocation_after(-1);
      BOOST_TEST(successes > 3);
      break;
    } catch (const pl::Error&) {
      BOOST_TEST(agree(u.gather(), whole));
    }
  }
  BOOST_TEST(agree(u.gather(), rule(whole)));
}
