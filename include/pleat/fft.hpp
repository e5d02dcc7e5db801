#pragma once

// Fourier transforms along one axis. They need the library `pleat-fft`, and with it FFTW, whose
// licence is the GPL.

#include <pleat/pleat.hpp>
// This comes after it, as it restores the macros.
#include <pleat/core/hide_macros.inl>

namespace pleat {
namespace detail {

/// The sums of a transform, which divides by nothing.
template <class From, class To, class E>
auto transformed(Fourier kind, const E& e, Index dim, Index length = 0) {
  static_assert(E::rank >= 1, "pleat: a Fourier transform needs at least one axis");
  return read_stage<To, E::rank, along_lines<E>, FormulaAs<From, E>>(
      nodes::fourier(kind, detail::node_as<From>(e), dim, length));
}

template <class E>
using SpectrumOf = ComplexOf<ValueOf<E>>;

namespace types {

struct Fft {
  template <Expression E>
  auto operator()(const E& e, AnyInteger dim = -1) const {
    return detail::transformed<SpectrumOf<E>, SpectrumOf<E>>(Fourier::forward, e, dim);
  }
};

struct InverseFft {
  template <Expression E>
  auto operator()(const E& e, AnyInteger dim = -1) const {
    const auto sums = detail::transformed<SpectrumOf<E>, SpectrumOf<E>>(Fourier::backward, e, dim);
    return sums * (1 / static_cast<double>(sums.size(dim)));
  }
};

struct RealFft {
  template <Expression E>
  auto operator()(const E& e, AnyInteger dim = -1) const {
    static_assert(!Complex<ValueOf<E>>, "pleat: rfft needs real numbers; use fft");
    return detail::transformed<RealOf<SpectrumOf<E>>, SpectrumOf<E>>(Fourier::from_real, e, dim);
  }
};

struct InverseRealFft {
  template <Expression E>
  auto operator()(const E& e, AnyInteger length, AnyInteger dim = -1) const {
    const auto sums =
        detail::transformed<SpectrumOf<E>, RealOf<SpectrumOf<E>>>(Fourier::to_real, e, dim, length);
    return sums * (1 / static_cast<double>(sums.size(dim)));
  }
};

}  // namespace types
}  // namespace detail

/// These three take `(e, dim = -1)`. `ifft` divides by the length.
inline constexpr detail::Fft fft;
inline constexpr detail::InverseFft ifft;
/// The first `length / 2 + 1` frequencies of real numbers.
inline constexpr detail::RealFft rfft;
/// `irfft(e, length, dim = -1)` undoes it. Frequencies beyond those of `e` are 0.
inline constexpr detail::InverseRealFft irfft;

}  // namespace pleat

// The program has its macros again.
#include <pleat/core/restore_macros.inl>
