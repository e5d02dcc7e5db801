#pragma once

// An array in slabs across the ranks of an MPI communicator. Unless a comment says otherwise, all
// ranks make each call, in the same order, and an error on one is an `Error` on all.

#include <pleat/core/hide_macros.inl>
// Macros of other headers cannot reach what follows.
#include <pleat/interop/mpi_halo.hpp>

namespace pleat {
namespace mpi {

template <Element T, std::size_t N>
  requires(N > 0)
class Slabs;

}  // namespace mpi

namespace detail {

template <class S>
concept InSlabs = std::same_as<S, mpi::Slabs<typename S::value_type, S::rank>>;

/// Takes the whole of each input, and gives an expression.
template <class F, class... Inputs>
concept SlabFunction = (InSlabs<Inputs> && ...) &&
                       requires(const F& f, const Lazy<ValueOf<Inputs>, Inputs::rank>&... wholes) {
                         { f(wholes...) } -> Expression;
                       };

}  // namespace detail

namespace mpi {

/// Runs `work`, which sends no messages. If it throws on any rank, all throw the same `Error`.
void together(MPI_Comm communicator, const std::invocable auto& work) {
  detail::Ranks(communicator).together(work);
}

/// Each rank holds a run of rows, which are indices of the first axis. Copies, moves and the
/// destructor send no messages.
template <Element T, std::size_t N>
  requires(N > 0)
class Slabs {
 public:
  using value_type = T;
  static constexpr std::size_t rank = N;

  /// Filled with zeros.
  Slabs(MPI_Comm communicator, const Shape<N>& sizes) : ranks_(communicator), sizes_(sizes) {
    const Shape<N> first = ranks_.from_rank(0, sizes);
    ranks_.together([&] {
      detail::check_array("Slabs", sizes, detail::bytes_of<T>);
      if (sizes != first)
        detail::fail("Slabs", {"the sizes are ", sizes, ", but ", first, " on rank 0"});
      local_ = Tensor<T, N>(local_sizes());
    });
  }

  /// Each rank computes its own rows of `whole`.
  template <Expression E>
    requires(E::rank == N)
  Slabs(MPI_Comm communicator, const E& whole) : Slabs(communicator, whole.sizes()) {
    assign([&] { return pleat::lazy(whole); });
  }

  /// Of the whole array. This and the next two send no messages.
  const Shape<N>& sizes() const { return sizes_; }
  /// The row of the whole array at which `local()` starts.
  Index first_row() const { return rows_of(ranks_.own()).begin; }
  /// This rank's rows. They may be written, but must keep their sizes.
  Tensor<T, N>& local() { return local_; }
  const Tensor<T, N>& local() const { return local_; }

  /// Becomes `f(inputs...)`, where `f` gets each whole input as a `Lazy`. The rows that it reads of
  /// other ranks are found and fetched, and their count is returned. After an error no rank's rows
  /// have changed.
  template <class F, class... Inputs>
    requires detail::SlabFunction<F, Inputs...>
  Index assign(const F& f, const Inputs&... inputs) {
    const auto checked = [&](const auto&... wholes) {
      const auto value = f(wholes...);
      static_assert(value.rank == N,
                    "pleat: the function's result has another rank than the Slabs");
      if (value.sizes() != sizes_)
        detail::fail("Slabs", {"the function gives sizes ", value.sizes(), ", not ", sizes_});
      return value;
    };
    const Index received =
        detail::with_own_rows(ranks_, checked, [&](const auto& rows) { spare_ = rows; }, inputs...);
    local_.swap(spare_);
    return received;
  }

  /// The whole array, on every rank.
  Tensor<T, N> gather() const {
    return gather_where([](int /*rank*/) { return true; });
  }

  /// The whole array on the rank `root`, and an empty tensor on the others.
  Tensor<T, N> gather(int root) const {
    check_root(root);
    return gather_where([root](int other) { return other == root; });
  }

  /// Takes the values of `whole`, which only the rank `root` needs to hold.
  void scatter(const Tensor<T, N>& whole, int root) {
    check_root(root);
    ranks_.transfer([&](detail::Transfers& transfers) {
      spare_ = Tensor<T, N>(detail::Unfilled{}, local_sizes());
      transfers.receives.push_back(transfer_of(root, spare_));
      if (ranks_.own() != root) return;
      if (whole.sizes() != sizes_)
        detail::fail("scatter", {"the tensor has sizes ", whole.sizes(), ", not ", sizes_});
      for (int other = 0; other != ranks_.count(); ++other)
        transfers.sends.push_back(transfer_of(other, slab_in(whole, other)));
    });
    local_.swap(spare_);
  }

 private:
  friend detail::SlabsAccess;

  detail::RowRange rows_of(int other) const {
    return detail::slab_rows(sizes_[0], other, ranks_.count());
  }

  Shape<N> local_sizes() const {
    Shape<N> sizes = sizes_;
    sizes[0] = rows_of(ranks_.own()).count();
    return sizes;
  }

  const Tensor<T, N>& checked_local() const {
    if (local_.sizes() != local_sizes())
      detail::fail("Slabs", {"local() has sizes ", local_.sizes(), ", not ", local_sizes()});
    return local_;
  }

  detail::Halo<T, N> halo() const { return {ranks_, sizes_, checked_local()}; }

  View<const T, N> slab_in(const Tensor<T, N>& whole, int other) const {
    return whole.narrow(0, rows_of(other).begin, rows_of(other).count());
  }

  static detail::Transfer transfer_of(int peer, const View<const T, N>& dense) {
    return {peer, dense.data(), dense.numel() * detail::bytes_of<T>};
  }

  void check_root(int root) const {
    const int first = ranks_.from_rank(0, root);
    ranks_.together([&] {
      if (root < 0 || root >= ranks_.count())
        detail::fail("Slabs", {"the root is ", root, ", but there are ", ranks_.count(), " ranks"});
      if (root != first)
        detail::fail("Slabs", {"the root is ", root, ", but ", first, " on rank 0"});
    });
  }

  Tensor<T, N> gather_where(const auto& wants) const {
    Tensor<T, N> whole;
    ranks_.transfer([&](detail::Transfers& transfers) {
      if (wants(ranks_.own())) whole = Tensor<T, N>(detail::Unfilled{}, sizes_);
      for (int other = 0; other != ranks_.count(); ++other) {
        if (wants(other)) transfers.sends.push_back(transfer_of(other, checked_local()));
        if (wants(ranks_.own()))
          transfers.receives.push_back(transfer_of(other, slab_in(whole, other)));
      }
    });
    return whole;
  }

  detail::Ranks ranks_;
  Shape<N> sizes_;
  Tensor<T, N> local_;
  /// New values are computed here, and take the place of the old once all ranks have theirs.
  Tensor<T, N> spare_;
};

template <Expression E>
Slabs(MPI_Comm, const E&) -> Slabs<detail::ValueOf<E>, E::rank>;

}  // namespace mpi

namespace detail::types {

enum class SlabFold : std::uint8_t { sum, mean, prod, amax, amin, any, all };

/// Each rank folds its rows, and then all fold those results in the order of the ranks. So all get
/// the same bits.
template <SlabFold Kind>
class SlabReduction {
  static auto fold(const auto& e) {
    if constexpr (Kind == SlabFold::sum || Kind == SlabFold::mean) return e.sum();
    if constexpr (Kind == SlabFold::prod) return e.prod();
    if constexpr (Kind == SlabFold::amax) return e.amax();
    if constexpr (Kind == SlabFold::amin) return e.amin();
    if constexpr (Kind == SlabFold::any) return e.any();
    if constexpr (Kind == SlabFold::all) return e.all();
  }

 public:
  template <InSlabs Input>
  auto operator()(const Input& input) const {
    return (*this)([](const auto& whole) { return whole; }, input);
  }

  /// Of `f(inputs...)`, which is not stored.
  template <class F, class First, class... Rest>
    requires SlabFunction<F, First, Rest...>
  auto operator()(const F& f, const First& first, const Rest&... rest) const {
    using Whole = decltype(pleat::lazy(
        f(SlabsAccess::halo(first).probe(), SlabsAccess::halo(rest).probe()...)));
    using T = ValueOf<Whole>;
    static_assert(Kind != SlabFold::mean || Inexact<T>,
                  "pleat: mean needs floating or complex elements");
    using Wide = std::conditional_t<ShortFloating<T>, float, T>;
    using Folded = ValueOf<decltype(fold(std::declval<Lazy<Wide, 1>>()))>;
    struct Part {
      Folded value{};
      Index count = 0;
    };
    const Ranks& ranks = SlabsAccess::ranks(first);
    Part own;
    std::vector<Part> parts;
    const auto fold_rows = [&](const Whole& rows) {
      parts.resize(static_cast<std::size_t>(ranks.count()));
      if (rows.numel() != 0) own = {fold(pleat::cast<Wide>(rows)).item(), rows.numel()};
    };
    with_own_rows(ranks, f, fold_rows, first, rest...);
    ranks.collect(own, parts.data());
    Folded result{};
    ranks.together([&] {
      std::erase_if(parts, [](const Part& part) { return part.count == 0; });
      Tensor<Folded, 1> values({parts.size()});
      std::ranges::transform(parts, values.begin(), &Part::value);
      result = fold(values).item();
      if constexpr (Kind == SlabFold::mean) {
        Index count = 0;
        for (const Part& part : parts) count += part.count;
        result /= static_cast<RealOf<Folded>>(count);
      }
    });
    return convert_value<ValueOf<decltype(fold(std::declval<Whole>()))>>(result);
  }
};

}  // namespace detail::types

namespace mpi {

// Each is called as `sum(slabs)` or `sum(f, slabs...)`, and gives every rank the same number.
inline constexpr detail::SlabReduction<detail::SlabFold::sum> sum;
inline constexpr detail::SlabReduction<detail::SlabFold::mean> mean;
inline constexpr detail::SlabReduction<detail::SlabFold::prod> prod;
inline constexpr detail::SlabReduction<detail::SlabFold::amax> amax;
inline constexpr detail::SlabReduction<detail::SlabFold::amin> amin;
inline constexpr detail::SlabReduction<detail::SlabFold::any> any;
inline constexpr detail::SlabReduction<detail::SlabFold::all> all;

}  // namespace mpi
}  // namespace pleat

// The program has its macros again.
#include <pleat/core/restore_macros.inl>
