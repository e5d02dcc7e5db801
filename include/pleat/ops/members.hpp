#pragma once

// The members that every expression has. All but the first few forward to the free functions.

#include <pleat/array/print.hpp>
#include <pleat/ops/elementary.hpp>
#include <pleat/ops/eval.hpp>
#include <pleat/ops/pieces.hpp>
#include <pleat/ops/reductions.hpp>
#include <pleat/ops/reshape.hpp>
#include <pleat/ops/scans.hpp>
#include <pleat/ops/slicing.hpp>

namespace pleat {

// A move comes twice, since on a `Tensor` it can write only if the `Tensor` is not const.
#define PLEAT_READING(name, head, parameters, ...) \
  head auto name parameters const { return pleat::name(self(), __VA_ARGS__); }
#define PLEAT_WRITING(name, head, parameters, ...)               \
  PLEAT_READING(name, PLEAT_SAME(head), parameters, __VA_ARGS__) \
  head auto name parameters { return pleat::name(self(), __VA_ARGS__); }
#define PLEAT_HEAD(...) template <__VA_ARGS__>
#define PLEAT_SAME(...) __VA_ARGS__

#define PLEAT_MEMBER(KIND, name) \
  KIND(name, PLEAT_HEAD(class... Rest), (const Rest&... rest), rest...)

#define PLEAT_UNARY(name) \
  auto name() const { return pleat::name(self()); }

// A braced list cannot be forwarded, so it has overloads of its own; `{}` is a `Shape<0>`.
#define PLEAT_MEMBER_WITH_LIST(KIND, name)                                      \
  PLEAT_MEMBER(KIND, name)                                                      \
  KIND(name, PLEAT_HEAD(std::size_t M, class... Rest),                          \
       (const detail::BracedList<M>& list, const Rest&... rest), list, rest...) \
  KIND(name, PLEAT_HEAD(class... Rest), (const Shape<0>& none, const Rest&... rest), none, rest...)

template <class Derived>
class ExpressionBase {
 public:
  Index size(detail::AnyInteger dim) const {
    if constexpr (Derived::rank == 0)
      detail::fail("size", {"an expression of rank 0 has no dim ", dim.value});
    return self().sizes()[detail::wrap_axis("size", dim, Derived::rank)];
  }

  Index numel() const { return detail::volume(self().sizes()); }

  /// Computes one element.
  template <detail::IndexArgument... Is>
  auto operator()(Is... indices) const {
    detail::check_untraced<Derived>();
    return detail::read_element(detail::formula_of(self()),
                                detail::element_index(self().sizes(), indices...));
  }

  /// NumPy's basic indexing.
  template <class... Ss>
    requires detail::Slicing<Ss...>
  auto operator()(Ss... subscripts) const {
    return detail::sliced(self(), subscripts...);
  }
  template <class... Ss>
    requires detail::Slicing<Ss...>
  auto operator()(Ss... subscripts) {
    return detail::sliced(self(), subscripts...);
  }

  /// Computes the only element.
  auto item() const {
    detail::check_untraced<Derived>();
    if (numel() != 1)
      detail::fail("item", {"sizes ", self().sizes(), " hold ", numel(), " elements, not one"});
    return detail::read_element(detail::formula_of(self()), {});
  }

  // These two only explain. A conversion would hide where a whole evaluation happens.
  template <Element Number>
    requires(Derived::rank == 0)
  operator Number() const {
    static_assert(sizeof(Number) == 0, "pleat: an expression is not a number; use item()");
    return {};
  }
  explicit operator bool() const {
    static_assert(
        sizeof(Derived) == 0,
        "pleat: an expression is not a condition; use item(), as in (a < b).all().item(), "
        "or equal(a, b)");
    return false;
  }

  PLEAT_MEMBER(PLEAT_WRITING, narrow)
  PLEAT_MEMBER(PLEAT_WRITING, select)
  PLEAT_MEMBER(PLEAT_WRITING, slice)
  PLEAT_MEMBER(PLEAT_WRITING, transpose)
  PLEAT_MEMBER(PLEAT_WRITING, movedim)
  PLEAT_MEMBER(PLEAT_WRITING, flip)
  PLEAT_MEMBER(PLEAT_WRITING, unsqueeze)
  PLEAT_MEMBER(PLEAT_WRITING, squeeze)
  PLEAT_MEMBER(PLEAT_WRITING, diagonal)
  PLEAT_MEMBER(PLEAT_WRITING, unfold)
  PLEAT_MEMBER(PLEAT_WRITING, split)
  PLEAT_MEMBER(PLEAT_WRITING, chunk)
  PLEAT_MEMBER(PLEAT_WRITING, contiguous)
  PLEAT_MEMBER(PLEAT_READING, clone)
  PLEAT_MEMBER(PLEAT_READING, argmax)
  PLEAT_MEMBER(PLEAT_READING, argmin)
  PLEAT_MEMBER(PLEAT_READING, cumsum)
  PLEAT_MEMBER_WITH_LIST(PLEAT_WRITING, expand)
  PLEAT_MEMBER_WITH_LIST(PLEAT_WRITING, permute)
  PLEAT_MEMBER_WITH_LIST(PLEAT_READING, reshape)
  PLEAT_MEMBER_WITH_LIST(PLEAT_WRITING, view)
  PLEAT_MEMBER_WITH_LIST(PLEAT_READING, sum)
  PLEAT_MEMBER_WITH_LIST(PLEAT_READING, mean)
  PLEAT_MEMBER_WITH_LIST(PLEAT_READING, prod)
  PLEAT_MEMBER_WITH_LIST(PLEAT_READING, amax)
  PLEAT_MEMBER_WITH_LIST(PLEAT_READING, amin)
  PLEAT_MEMBER_WITH_LIST(PLEAT_READING, any)
  PLEAT_MEMBER_WITH_LIST(PLEAT_READING, all)
  PLEAT_MEMBER_WITH_LIST(PLEAT_READING, var)
  PLEAT_MEMBER_WITH_LIST(PLEAT_READING, stddev)
  PLEAT_MEMBER_WITH_LIST(PLEAT_READING, softmax)

  // clang-format off
  PLEAT_UNARY(abs)        PLEAT_UNARY(square)     PLEAT_UNARY(sqrt)       PLEAT_UNARY(rsqrt)
  PLEAT_UNARY(reciprocal) PLEAT_UNARY(sign)       PLEAT_UNARY(exp)        PLEAT_UNARY(exp2)
  PLEAT_UNARY(expm1)      PLEAT_UNARY(log)        PLEAT_UNARY(log2)       PLEAT_UNARY(log10)
  PLEAT_UNARY(log1p)      PLEAT_UNARY(sin)        PLEAT_UNARY(cos)        PLEAT_UNARY(tan)
  PLEAT_UNARY(asin)       PLEAT_UNARY(acos)       PLEAT_UNARY(atan)       PLEAT_UNARY(sinh)
  PLEAT_UNARY(cosh)       PLEAT_UNARY(tanh)       PLEAT_UNARY(asinh)      PLEAT_UNARY(acosh)
  PLEAT_UNARY(atanh)      PLEAT_UNARY(erf)        PLEAT_UNARY(erfc)       PLEAT_UNARY(sigmoid)
  PLEAT_UNARY(relu)       PLEAT_UNARY(floor)      PLEAT_UNARY(ceil)       PLEAT_UNARY(round)
  PLEAT_UNARY(trunc)      PLEAT_UNARY(isnan)      PLEAT_UNARY(isinf)      PLEAT_UNARY(isfinite)
  PLEAT_UNARY(signbit)    PLEAT_UNARY(real)       PLEAT_UNARY(imag)       PLEAT_UNARY(conj)
  PLEAT_UNARY(angle)      PLEAT_UNARY(gelu)       PLEAT_UNARY(silu)       PLEAT_UNARY(softplus)
  PLEAT_UNARY(nan_to_num)
      // clang-format on

      PLEAT_MEMBER(PLEAT_WRITING, unflatten)
          PLEAT_WRITING(unflatten, PLEAT_HEAD(std::size_t M),
                        (detail::AnyInteger dim, const detail::BracedList<M>& sizes), dim, sizes)
              PLEAT_WRITING(as_strided, PLEAT_HEAD(std::size_t M = 0),
                            (const Shape<M>& sizes, const detail::Matching<M>& strides,
                             detail::AnyInteger offset = 0),
                            sizes, strides, offset)
                  PLEAT_WRITING(as_strided, PLEAT_HEAD(std::size_t M),
                                (const detail::BracedList<M>& sizes,
                                 const detail::Matching<M>& strides, detail::AnyInteger offset = 0),
                                sizes, strides, offset)

                      PLEAT_WRITING(as_strided, PLEAT_HEAD(detail::IndexArgument... Is),
                                    (const detail::IndexTuple<Is...>& sizes,
                                     const detail::Matching<sizeof...(Is)>& strides,
                                     detail::AnyInteger offset = 0),
                                    sizes, strides, offset)

                          template <Index First = 0, Index Last = -1>
                          auto flatten() const {
    return pleat::flatten<First, Last>(self());
  }

  template <std::size_t Count>
  auto chunk(detail::AnyInteger dim = 0) const {
    return pleat::chunk<Count>(self(), dim);
  }
  template <std::size_t Count>
  auto chunk(detail::AnyInteger dim = 0) {
    return pleat::chunk<Count>(self(), dim);
  }

 private:
  const Derived& self() const { return static_cast<const Derived&>(*this); }
  Derived& self() { return static_cast<Derived&>(*this); }
};

#undef PLEAT_MEMBER_WITH_LIST
#undef PLEAT_UNARY
#undef PLEAT_MEMBER
#undef PLEAT_HEAD
#undef PLEAT_SAME
#undef PLEAT_WRITING
#undef PLEAT_READING

}  // namespace pleat
