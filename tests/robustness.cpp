// Threads, exhausted memory, small stacks, guard pages and hostile numbers.

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <thread>

#include "support/allocations.hpp"
#include "support/samples.hpp"

using namespace testing;
using pl::Shape;
using pl::Tensor;

namespace {

/// Memory between two pages that cannot be touched.
class Guarded {
 public:
  explicit Guarded(Index count)
      : bytes_((static_cast<std::size_t>(count) * sizeof(float) / page_ + 3) * page_),
        all_(static_cast<std::byte*>(
            mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    BOOST_TEST_REQUIRE(mprotect(all_ + page_, bytes_ - 2 * page_, PROT_READ | PROT_WRITE) == 0);
  }
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;
  ~Guarded() { munmap(all_, bytes_); }

  pl::View<float, 2> flush(const Shape<2>& sizes, bool at_end) const {
    auto* const edge = reinterpret_cast<float*>(at_end ? all_ + bytes_ - page_ : all_ + page_);
    return pl::borrow(edge - (at_end ? sizes[0] * sizes[1] : 0), sizes);
  }

 private:
  std::size_t page_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::size_t bytes_;
  std::byte* all_;
};

void on_small_stack(std::function<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{512} << 10U);
  pthread_t thread{};
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  BOOST_TEST_REQUIRE(pthread_create(&thread, &attributes, run, &body) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(robustness)

BOOST_AUTO_TEST_CASE(results_do_not_depend_on_the_thread_count) {
  for (const Matrix& e : samples(Random(1).reals(Shape<2>{600, 1501}))) {
    const Threads one(1);
    const Tensor expected = e;
    for (const int count : {2, 3, 7}) {
      const Threads several(count);
      BOOST_TEST(agree(e, expected));
    }
  }
  CHECK_REFUSED("count", pl::set_num_threads(0));
}

BOOST_AUTO_TEST_CASE(one_expression_is_evaluated_from_several_threads) {
  for (const Matrix& e : samples(Random(2).reals(Shape<2>{200, 301}))) {
    std::array<Tensor<float, 2>, 3> results;
    std::vector<std::thread> threads;
    threads.reserve(results.size());
    for (auto& result : results) threads.emplace_back([&] { result = e; });
    for (std::thread& thread : threads) thread.join();
    for (const auto& result : results) BOOST_TEST(agree(result, e));
  }
}

BOOST_AUTO_TEST_CASE(exhausted_memory_changes_and_leaks_nothing) {
  const Threads two(2);
  for (const Matrix& e : samples(Random(3).reals(Shape<2>{400, 801}))) {
    Tensor out = pl::full(e.sizes(), 7.0F);
    for (std::ptrdiff_t successes = 0;; ++successes) {
      const std::ptrdiff_t live = live_allocations();
      fail_allocation_after(successes);
      try {
        out = Matrix(e + 0);
        fail_allocation_after(-1);
        break;
      } catch (const std::bad_alloc&) {
        const std::ptrdiff_t leaked = live_allocations() - live;
        BOOST_TEST(leaked == 0);
        BOOST_TEST((out == 7).all().item());
      }
    }
    BOOST_TEST(agree(out, e, 1e-4));
  }
}

BOOST_AUTO_TEST_CASE(no_access_leaves_the_arrays) {
  on_every_target([] {
    for (Index columns = 1; columns < 170; columns += columns < 36 ? 1 : 7) {
      const Tensor values = Random(4).integers(Shape<2>{4 * (1 + columns % 5), columns});
      const std::vector<Matrix> expected = samples(values);
      for (const bool at_end : {false, true}) {
        const Guarded input(values.numel());
        const std::vector<Matrix> guarded =
            samples(input.flush(values.sizes(), at_end).assign(values));
        for (std::size_t i = 0; i != guarded.size(); ++i) {
          const Guarded output(guarded[i].numel());
          BOOST_TEST(
              agree(output.flush(guarded[i].sizes(), at_end).assign(guarded[i]), expected[i]));
        }
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(long_chains_fit_a_small_stack) {
  Tensor<float, 2> sums;
  Tensor<float, 2> turns;
  on_small_stack([&] {
    Matrix sum = seq(2, 3);
    Matrix turn = sum;
    for (int i = 0; i != 10'000; ++i) {
      sum = pl::pad(sum, 0, 1, 0).sum(0, pl::keepdim) + 1;
      turn = turn.transpose(0, 1).reshape({2, 3});
    }
    sums = sum;
    turns = turn;
  });
  BOOST_TEST(holds(sums, {1, 3}, {10005, 10007, 10009}));
  BOOST_TEST(agree(turns, seq(2, 3)));
}

BOOST_AUTO_TEST_CASE(hostile_numbers_give_a_result_or_an_error) {
  constexpr Index most = std::numeric_limits<Index>::max();
  const std::array<Index, 9> numbers{0,    -1,    1,        2, Index{1} << 31, Index{1} << 62,
                                     most, -most, -most - 1};
  const auto x = pl::ones({4, 6}) * Tensor(pl::ones({4, 6}));
  const Tensor memory = x;
  using Build = std::function<Matrix(Index, Index, Index)>;
  const auto window = [](Index a, Index b, Index c) {
    return pl::Window<1>{.kernel = 2, .stride = a, .padding = b, .dilation = c};
  };
  // Each gives only zeros and ones.
  const std::vector<Build> builds{
      [&](Index a, Index b, Index c) { return x.narrow(a, b, c); },
      [&](Index a, Index b, Index c) { return x.slice(1, a, b, c).slice(1, 0, b, c); },
      [&](Index a, Index b, Index c) {
        return memory.slice(0, a, b, c).unfold(0, 1, c).select(2, 0);
      },
      [&](Index a, Index b, Index c) { return x.unfold(a, b, c).select(0, -1); },
      [&](Index a, Index b, Index c) { return x.diagonal(a, b, c).unsqueeze(0); },
      [&](Index a, Index b, Index c) {
        return x.select(1, 0).unsqueeze(1).expand({a, -1, b}).select(1, c);
      },
      [&](Index a, Index b, Index c) { return x.reshape({a, b, c}).select(0, 0); },
      [&](Index a, Index b, Index c) { return memory.as_strided({2, a}, {1, b}, c); },
      [&](Index a, Index b, Index c) { return pl::roll(x.chunk(a)[b], c, 1); },
      [&](Index a, Index b, Index c) { return x.split(a, b)[c]; },
      [&](Index a, Index b, Index c) { return pl::pad(x, a, b, c); },
      [&](Index a, Index b, Index c) {
        return pl::pad(x, 1, b, c, static_cast<pl::border>(a & 3));
      },
      [&](Index a, Index b, Index c) { return pl::im2col(x, window(a, b, c)); },
      [&](Index a, Index b, Index c) {
        return pl::im2col(x, pl::Window<1>{.kernel = a, .stride = b, .blocks = c});
      },
      [&](Index a, Index b, Index c) {
        return pl::col2im(pl::im2col(x, window(a, b, c)), {6}, window(a, b, c), pl::merge::max);
      },
      [&](Index a, Index b, Index c) {
        return pl::col2im(x.narrow(1, 0, 1), {a},
                          {.kernel = 2, .stride = b, .dilation = c, .blocks = 1});
      },
      [&](Index a, Index b, Index c) {
        return minimum(pl::conv(x, pl::ones({1, 4, 2}), {.stride = a, .padding = b, .dilation = c}),
                       1);
      },
      [&](Index a, Index b, Index c) {
        return minimum(
            pl::conv_transpose(x, pl::ones({4, 1, 2}), {.stride = a, .padding = b, .dilation = c}),
            1);
      },
  };
  for (std::size_t i = 0; i != builds.size(); ++i) {
    int results = 0;
    for (std::size_t n = 0; n != 9 * 9 * 9UL; ++n) {
      float value = 0;
      const auto read = [&] {
        const Matrix e = builds[i](numbers[n % 9], numbers[n / 9 % 9], numbers[n / 81]);
        value = e(-1, -1) * e(0, 0) + e(0, e.size(1) / 2) * 2;
      };
      if (!refuses(read)) ++results;
      BOOST_TEST((value == 0 || value == 1 || value == 2 || value == 3),
                 "build " << i << ", numbers " << n);
    }
    BOOST_TEST(results > 0, "build " << i);
  }
}

BOOST_AUTO_TEST_SUITE_END()
