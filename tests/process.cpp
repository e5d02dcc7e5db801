// The program around an evaluation: its forks, floating-point mode, threads and use of Highway.

#include <atomic>
#include <cfenv>
#include <filesystem>
#include <fstream>
#include <thread>

#include "../src/support/cpu_quota.hpp"
#include "support/child.hpp"
#include "support/samples.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

namespace {

/// Makes sure that an assignment has work for another thread: each waits until two have come.
class Meeting {
 public:
  /// Whether this thread is not the first that came.
  bool attend() {
    std::thread::id first;
    const std::thread::id own = std::this_thread::get_id();
    const bool is_later = !first_.compare_exchange_strong(first, own) && first != own;
    if (is_later) has_met_ = true;
    while (is_possible_ && !has_met_) std::this_thread::yield();
    return is_later;
  }

  template <class E>
  auto before(const E& e) {
    return pl::map([this](float value) { return attend(), value; }, e);
  }

 private:
  bool is_possible_ = pl::num_threads() > 1;
  std::atomic<std::thread::id> first_;
  std::atomic<bool> has_met_ = false;
};

constexpr Shape<2> ample{512, 1024};

/// Sets the floating-point mode by `change`, and puts it back.
void in_mode(const std::function<void()>& change, const std::function<void()>& body) {
  std::fenv_t before;
  std::fegetenv(&before);
  change();
  body();
  std::fesetenv(&before);
}

void flush_to_zero() {
#ifdef __x86_64__
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040U);
#else
  std::uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  asm volatile("msr fpcr, %0" : : "r"(control | 1U << 24U));
#endif
}

using Files = std::initializer_list<std::pair<std::string, const char*>>;

/// Of a process in `groups`, where `files` lie under `/sys/fs/cgroup`; or 0.
int quota_of(const char* groups, Files files) {
  std::string root = std::filesystem::temp_directory_path() / "pleat-XXXXXX";
  BOOST_TEST_REQUIRE(mkdtemp(root.data()) != nullptr);
  const auto write = [&](const std::string& path, const char* text) {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text << '\n';
  };
  write("/proc/self/cgroup", groups);
  for (const auto& [path, text] : files) write("/sys/fs/cgroup/" + path, text);
  const int quota = pl::detail::cpu_quota(root.c_str()).value_or(0);
  std::filesystem::remove_all(root);
  return quota;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(process)

BOOST_AUTO_TEST_CASE(a_child_of_fork_evaluates_on_threads) {
  const Threads three(3);
  const Tensor x = Random(1).integers(ample);
  Tensor out = x + x;
  const Tensor expected = out;
  auto prepared = pl::prepare(out, x + x);
  const auto evaluates = [&] {
    Meeting meeting;
    out = meeting.before(x);
    const bool is_copy = std::ranges::equal(out, x);
    prepared();
    return is_copy && std::ranges::equal(out, expected);
  };
  BOOST_TEST(passes_in_child([&] { return evaluates() && passes_in_child(evaluates); }));
  BOOST_TEST(evaluates());
}

BOOST_AUTO_TEST_CASE(every_thread_follows_the_callers_floating_point_mode) {
  Tensor x = Random(2).reals(ample);
  x.select(1, 0) = 1e-40F;
  const auto evaluate = [&](int count) {
    const Threads threads(count);
    Meeting meeting;
    return Tensor(meeting.before(x) / 3);
  };
  const Tensor usual = evaluate(3);
  for (const auto change : {flush_to_zero, +[] { std::fesetround(FE_UPWARD); },
                            +[] { std::fesetround(FE_TOWARDZERO); }}) {
    Tensor<float, 2> alone;
    Tensor<float, 2> shared;
    in_mode(change, [&] {
      alone = evaluate(1);
      shared = evaluate(3);
    });
    BOOST_TEST(!std::ranges::equal(alone, usual));
    BOOST_TEST(std::ranges::equal(alone, shared));
    BOOST_TEST(std::ranges::equal(evaluate(3), usual));
  }
}

BOOST_AUTO_TEST_CASE(threads_are_kept_between_calls) {
  const Threads eight(8);
  static std::atomic<int> threads_seen = 0;
  const auto noted = [](float value) {
    [[maybe_unused]] thread_local const int number = ++threads_seen;
    return value;
  };
  const auto threads_alive = [] {
    const std::filesystem::directory_iterator tasks("/proc/self/task");
    return std::vector<std::filesystem::path>(begin(tasks), end(tasks));
  };
  const Tensor x = Random(3).integers(Shape<1>{1 << 21});
  Tensor out = pl::map(noted, x);
  const auto at_first = threads_alive();
  for (int round = 0; round != 5; ++round) {
    for (const Index size : {1 << 18, 1 << 21, 1 << 19, 1 << 21})
      out = pl::map(noted, x.narrow(0, 0, size));
    out.assign(pl::map(noted, x), {.threads = has_threads() ? 2 : 1});
  }
  BOOST_TEST(threads_seen <= 8);
  for (const auto& thread : threads_alive()) BOOST_TEST(std::ranges::count(at_first, thread) == 1);
}

BOOST_AUTO_TEST_CASE(what_a_map_throws_reaches_the_caller) {
  struct Mine {
    int number;
  };
  const Tensor x = Random(4).integers(ample);
  for (const int count : {1, 3}) {
    const Threads threads(count);
    std::optional<Meeting> meeting;
    const bool is_alone = pl::num_threads() == 1;
    const Matrix e = pl::map(
        [&](float value) {
          if (meeting && (meeting->attend() || is_alone)) throw Mine{7};
          return value;
        },
        x);
    for (const Matrix& program : {e, Matrix(softmax(e, 0)), Matrix(e.sum({0, 1}, pl::keepdim))}) {
      const Tensor expected = program;
      Tensor<float, 2> out(program.sizes());
      auto prepared = pl::prepare(out, program);
      const auto is_mine = [](const Mine& mine) { return mine.number == 7; };
      meeting.emplace();
      BOOST_CHECK_EXCEPTION(out = program, Mine, is_mine);
      meeting.emplace();
      BOOST_CHECK_EXCEPTION(prepared(), Mine, is_mine);
      meeting.emplace();
      Tensor other = seq(1, 2);
      BOOST_CHECK_EXCEPTION(other = program, Mine, is_mine);
      BOOST_TEST(agree(other, seq(1, 2)));
      meeting.reset();
      prepared();
      BOOST_TEST(std::ranges::equal(out, expected));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_cpu_quota_is_the_least_of_a_group_and_its_ancestors) {
  BOOST_TEST(quota_of("0::/", {}) == 0);
  BOOST_TEST(quota_of("0::/", {{"cpu.max", "max 100000"}}) == 0);
  BOOST_TEST(quota_of("0::/", {{"cpu.max", "150000 100000"}}) == 2);
  BOOST_TEST(quota_of("0::/", {{"cpu.max", "1000 100000"}}) == 1);
  BOOST_TEST(quota_of("0::/a/b:c", {{"a/b:c/cpu.max", "4 1"}, {"a/cpu.max", "5 1"}}) == 4);
  BOOST_TEST(quota_of("0::/a/b", {{"a/b/cpu.max", "max 1"}, {"a/cpu.max", "3 1"}}) == 3);
  BOOST_TEST(quota_of("0::/a", {{"b/cpu.max", "1 1"}, {"a/cpu.max", "nonsense"}}) == 0);
  BOOST_TEST(quota_of("nonsense", {{"cpu.max", "1 1"}}) == 0);
  const auto first_version = [](const char* groups, const char* time) {
    return quota_of(groups, {{"cpu/cpu.cfs_quota_us", time}, {"cpu/cpu.cfs_period_us", "100"}});
  };
  BOOST_TEST(first_version("3:cpuset:/\n2:cpu,cpuacct:/docker/hidden\n0::/", "300") == 3);
  BOOST_TEST(first_version("1:cpu:/", "-1") == 0);
  BOOST_TEST(first_version("1:cpuset:/", "300") == 0);
}

#if PLEAT_DYNAMIC_DISPATCH
const auto target_in_use = [] { return pl::explain(seq(1)).target; };

BOOST_AUTO_TEST_CASE(disabled_targets_are_heeded_whatever_highway_was_asked_since) {
  const std::string best = target_in_use();
  const std::int64_t wide = HWY_AVX2 | (HWY_AVX2 - 1);
  for (const bool asks : {false, true}) {
    hwy::DisableTargets(wide);
    if (asks) BOOST_TEST((hwy::SupportedTargets() & wide) == 0);
    BOOST_TEST(!target_in_use().starts_with("AVX"));
    hwy::DisableTargets(0);
    if (asks) BOOST_TEST(hwy::SupportedTargets() != 0);
    BOOST_TEST(target_in_use() == best);
  }
}

BOOST_AUTO_TEST_CASE(the_programs_own_choice_of_target_is_left_alone) {
  const bool has_avx2 = (hwy::SupportedTargets() & HWY_AVX2) != 0;
  for (const std::int64_t target : {HWY_SSE4, HWY_AVX2}) {
    hwy::GetChosenTarget().Update(target);
    const std::size_t index = hwy::GetChosenTarget().GetIndex();
    BOOST_TEST((target_in_use() == "AVX2") == (has_avx2 && target == HWY_AVX2));
    BOOST_TEST(!pl::available_targets().empty());
    BOOST_TEST(hwy::GetChosenTarget().GetIndex() == index);
  }
  hwy::GetChosenTarget().DeInit();
}
#endif

BOOST_AUTO_TEST_SUITE_END()
