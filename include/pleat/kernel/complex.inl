// Complex lanes, as a vector of real parts and a vector of imaginary parts.

namespace pleat::detail::PLEAT_TARGET {

template <class D>
using Complexes = Pair<Vec<D>>;

template <OneOf<fn::Add, fn::Subtract> Fn, class D>
HWY_INLINE Complexes<D> compute(Fn fn, D d, Complexes<D> a, Complexes<D> b) {
  return {compute(fn, d, a.real, b.real), compute(fn, d, a.imag, b.imag)};
}

template <class D>
HWY_INLINE Complexes<D> compute(fn::Multiply, D, Complexes<D> a, Complexes<D> b) {
  return {hn::Sub(rounded(hn::Mul(a.real, b.real)), rounded(hn::Mul(a.imag, b.imag))),
          hn::Add(rounded(hn::Mul(a.real, b.imag)), rounded(hn::Mul(a.imag, b.real)))};
}

template <class D>
HWY_INLINE Complexes<D> compute(fn::Square, D d, Complexes<D> a) {
  return compute(fn::Multiply{}, d, a, a);
}

/// Smith's method: scaling by the divisor's larger part avoids overflow.
template <class D>
HWY_INLINE Complexes<D> compute(fn::Divide, D d, Complexes<D> a, Complexes<D> b) {
  const auto turn = hn::Lt(hn::Abs(b.real), hn::Abs(b.imag));
  const auto large = hn::IfThenElse(turn, b.imag, b.real);
  const auto small = hn::IfThenElse(turn, hn::Neg(b.real), b.imag);
  const auto real = hn::IfThenElse(turn, a.imag, a.real);
  const auto imag = hn::IfThenElse(turn, hn::Neg(a.real), a.imag);
  const auto ratio = hn::IfThenZeroElse(hn::Eq(small, hn::Zero(d)), hn::Div(small, large));
  const auto scale = hn::MulAdd(small, ratio, large);
  return {hn::Div(hn::MulAdd(imag, ratio, real), scale),
          hn::Div(hn::NegMulAdd(real, ratio, imag), scale)};
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Abs, D d, Complexes<D> a) {
  const auto large = compute(fn::Maximum{}, d, hn::Abs(a.real), hn::Abs(a.imag));
  const auto small = hn::Min(hn::Abs(a.real), hn::Abs(a.imag));
  const auto ratio = hn::IfThenZeroElse(hn::Eq(small, hn::Zero(d)), hn::Div(small, large));
  const auto length = hn::Mul(large, hn::Sqrt(hn::MulAdd(ratio, ratio, number(d, 1))));
  return hn::IfThenElse(hn::Or(hn::IsInf(a.real), hn::IsInf(a.imag)), infinity(d), length);
}

template <class D>
HWY_INLINE Complexes<D> compute(fn::Negate, D, Complexes<D> a) {
  return {hn::Neg(a.real), hn::Neg(a.imag)};
}

template <class D>
HWY_INLINE Complexes<D> compute(fn::Conj, D, Complexes<D> a) {
  return {a.real, hn::Neg(a.imag)};
}

template <class D>
HWY_INLINE Vec<D> compute(fn::Imag, D, Complexes<D> a) {
  return a.imag;
}

template <class D>
HWY_INLINE Complexes<D> compute(fn::MakeComplex, D, Vec<D> real, Vec<D> imag) {
  return {real, imag};
}

template <class D>
HWY_INLINE auto compute(fn::Equal, D d, Complexes<D> a, Complexes<D> b) {
  return truth(d, hn::And(hn::Eq(a.real, b.real), hn::Eq(a.imag, b.imag)));
}

template <class D>
HWY_INLINE auto compute(fn::NotEqual, D d, Complexes<D> a, Complexes<D> b) {
  return hn::Not(compute(fn::Equal{}, d, a, b));
}

template <class D>
HWY_INLINE auto compute(fn::IsNan, D d, Complexes<D> a) {
  return truth(d, hn::Or(hn::IsNaN(a.real), hn::IsNaN(a.imag)));
}

template <class D>
HWY_INLINE Complexes<D> compute(fn::Where, D d, Register<bool, D> condition, Complexes<D> yes,
                                Complexes<D> no) {
  const auto mask = mask_of(d, condition);
  return {hn::IfThenElse(mask, yes.real, no.real), hn::IfThenElse(mask, yes.imag, no.imag)};
}

}  // namespace pleat::detail::PLEAT_TARGET
