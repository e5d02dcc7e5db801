#pragma once

// Words whose indices are expressions, which are read when the result is evaluated.

#include <pleat/array/evaluate.hpp>
#include <pleat/graph/indexing.hpp>
#include <pleat/ops/pad.hpp>
#include <pleat/ops/reductions.hpp>

namespace pleat {
namespace detail {

template <class I>
Handle index_node(const I& indices) {
  static_assert(Integer<ValueOf<I>>, "pleat: the indices must be integers");
  return final_node_of(detail::formula_of(indices));
}

/// The formula that reads `node`, a stage of rank `N` over `Inputs` in their own types.
template <class T, std::size_t N, class Trace, class... Inputs>
auto read_indexed(Handle node) {
  return read_node<T, N, Trace, TallyOf<(counts_of<FormulaOf<Inputs>> + ... + moving<N>)>>(
      std::move(node));
}

namespace types {

struct Take {
  template <Expression E, Expression I>
  auto operator()(const E& e, const I& indices) const {
    return of(e, indices, nullptr);
  }

  template <Expression E, Expression I, PadMode Mode>
  auto operator()(const E& e, const I& indices, Mode mode) const {
    const PaddingOf<ValueOf<E>> kept(mode);
    const Padding padding = kept;
    return of(e, indices, &padding);
  }

 private:
  template <class E, class I>
  static auto of(const E& e, const I& indices, const Padding* padding) {
    return read_indexed<ValueOf<E>, I::rank, TraceOf<E>, E, I>(
        nodes::take(node_as<ValueOf<E>>(e), index_node(indices), padding));
  }
};

struct Gather {
  template <Expression E, Expression I>
  auto operator()(const E& e, AnyInteger dim, const I& indices) const {
    return of(e, dim, indices, nullptr);
  }

  template <Expression E, Expression I, PadMode Mode>
  auto operator()(const E& e, AnyInteger dim, const I& indices, Mode mode) const {
    const PaddingOf<ValueOf<E>> kept(mode);
    const Padding padding = kept;
    return of(e, dim, indices, &padding);
  }

 private:
  template <class E, class I>
  static auto of(const E& e, Index dim, const I& indices, const Padding* padding) {
    static_assert(I::rank == E::rank, "pleat: gather needs indices of the input's rank");
    return read_indexed<ValueOf<E>, I::rank, TraceOf<E>, E, I>(
        nodes::gather(node_as<ValueOf<E>>(e), dim, index_node(indices), padding));
  }
};

struct ScatterAdd {
  template <Expression E, Expression I, Expression S>
  auto operator()(const E& e, AnyInteger dim, const I& indices, const S& source) const {
    static_assert(I::rank == E::rank && S::rank == E::rank,
                  "pleat: scatter_add needs indices and a source of the input's rank");
    using T = ValueOf<E>;
    using Sum = AccumulatorOf<T>;
    check_conversion<T, S>();
    return as<T>(
        read_indexed<Sum, E::rank, Innermost<TraceOf<E>, TraceOf<S>>, E, I, S>(nodes::scatter_add(
            node_as<Sum>(e), dim, index_node(indices), node_as<Sum>(as<T>(source)))));
  }
};

struct OneHot {
  template <Expression I>
  auto operator()(const I& indices, AnyInteger classes) const {
    static_assert(I::rank < max_rank, "pleat: one_hot adds an axis, and there are too many");
    return read_indexed<Index, I::rank + 1, Untraced, I>(
        nodes::one_hot(index_node(indices), classes));
  }
};

struct BinCount {
  template <Expression E>
  auto operator()(const E& e, AnyInteger bins) const {
    return read_indexed<Index, 1, Untraced, E>(nodes::bincount(index_node(e), bins));
  }
};

struct Histogram {
  template <Expression E>
  auto operator()(const E& e, AnyInteger bins, double low, double high) const {
    static_assert(!Complex<ValueOf<E>>, "pleat: histc needs real numbers");
    using T = std::conditional_t<Floating<ValueOf<E>>, AccumulatorOf<ValueOf<E>>, double>;
    const auto x = shared(as<T>(detail::detached(detail::formula_of(e))));
    const std::array<Handle, 2> ends = nodes::histogram_range(final_node_of(x), bins, low, high);
    const auto first = read_node<T, 0, Untraced>(ends[0]);
    const auto last = read_node<T, 0, Untraced>(ends[1]);
    // A power of two keeps a wide range finite, and adds no rounding.
    const auto scale =
        shared(where(maximum(-first, last) > T(0x1p90), literal_of(T(0x1p-34)), T(1)));
    const auto start = shared(first * scale);
    const auto width = shared(last * scale - start);
    const auto count = static_cast<std::int32_t>(bins.value);
    const auto place = where(width == 0, T(count) / 2, (x * scale - start) * T(count) / width);
    const auto bin = where((x >= first) & (x <= last) & (width * 0 == 0),
                           minimum(as<std::int32_t>(place), count - 1), -1);
    return read_indexed<Index, 1, Untraced, E>(
        nodes::histogram(final_node_of(bin), bins, low == high));
  }
};

struct SearchSorted {
  template <Expression S, Expression V>
  auto operator()(const S& sorted, const V& values) const {
    static_assert(S::rank == 1, "pleat: the sorted values must have one axis");
    using Both = Promoted<ValueOf<S>, ValueOf<V>>;
    static_assert(!Complex<Both>, "pleat: searchsorted needs real numbers");
    using T = AccumulatorOf<Both>;
    return read_indexed<Index, V::rank, Untraced, S, V>(
        nodes::searchsorted(final_node_of(as<T>(sorted)), final_node_of(as<T>(values))));
  }

  template <Expression S, Element V>
  auto operator()(const S& sorted, V value) const {
    using T = ValueOf<S>;
    if constexpr (Floating<T>) {
      return (*this)(sorted, literal_of(static_cast<T>(value)));
    } else if constexpr (std::same_as<T, std::uint64_t> && std::signed_integral<V>) {
      // No type holds both, and nothing in the table is less than 0.
      return (*this)(sorted, literal_of(static_cast<T>(value < 0 ? 0 : value)));
    } else {
      return (*this)(sorted, literal_of(value));
    }
  }
};

struct CrossEntropy {
  template <Expression E, Expression I>
  auto operator()(const E& logits, const I& labels) const {
    static_assert(Floating<ValueOf<E>>, "pleat: cross_entropy needs floating logits");
    static_assert(Integer<ValueOf<I>>, "pleat: the labels must be integers");
    static_assert(E::rank == I::rank + 1,
                  "pleat: the labels have each axis of the logits but the classes");
    using T = AccumulatorOf<ValueOf<E>>;
    constexpr Index classes = I::rank == 0 ? 0 : 1;
    constexpr Index ignored = -100;
    const auto values = shared(as<T>(logits));
    const auto label = shared(as<Index>(labels));
    const auto counts = label != ignored;
    const auto picked = read_indexed<T, E::rank, TraceOf<E>, E, I>(
        nodes::labelled_logits(node_as<T>(values), index_node(where(counts, label, 0))));
    const auto top = detail::detached(detail::formula_of(values)).amax(classes, keepdim);
    const auto losses = log(exp(values - top).sum(classes, keepdim)) + (top - picked);
    return as<ValueOf<E>>(where(counts, losses.squeeze(classes), 0).sum() / as<T>(counts.sum()));
  }
};

}  // namespace types
}  // namespace detail

/// `take(e, indices[, mode])` reads `e` flat. With a `mode`, it reads outside as `pad` does.
inline constexpr detail::Take take;
/// `gather(e, dim, indices[, mode])`.
inline constexpr detail::Gather gather;
/// `scatter_add(e, dim, indices, source)` leaves `e` as it is, and gives the sums.
inline constexpr detail::ScatterAdd scatter_add;
/// `one_hot(indices, classes)`.
inline constexpr detail::OneHot one_hot;
/// `bincount(e, bins)` counts each integer from 0 to `bins - 1`, and refuses any other.
inline constexpr detail::BinCount bincount;
/// `histc(e, bins, low, high)` leaves out what is outside the range.
inline constexpr detail::Histogram histc;
/// `searchsorted(sorted, values)`: how many of `sorted` are less than each value.
inline constexpr detail::SearchSorted searchsorted;
/// `cross_entropy(logits, labels)`: the mean loss of the labels that are not -100.
inline constexpr detail::CrossEntropy cross_entropy;

}  // namespace pleat
