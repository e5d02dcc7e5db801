#pragma once

// The elementwise functions, as tags. Like `types`, this namespace has no functions.

#include <pleat/core/element.hpp>

namespace pleat::detail::fn {

/// A function whose vector code covers every element type that it takes.
struct Vectorized {
  template <class Argument>
  static constexpr bool vectorized = true;
};

struct VectorizedForReals {
  template <class Argument>
  static constexpr bool vectorized = !Complex<Argument>;
};

/// A function that is built on `exp`, `log` or an arc, and costs as much.
struct Elementary : VectorizedForReals {};

/// No target divides 64-bit integers.
struct Dividing {
  template <class Argument>
  static constexpr bool vectorized = !Integer<Argument> || sizeof(Argument) < 8;
};

// clang-format off
struct Cast         : Vectorized { static constexpr const char* name = "cast"; };
struct Add          : Vectorized { static constexpr const char* name = "add"; };
struct Subtract     : Vectorized { static constexpr const char* name = "subtract"; };
struct Multiply     : Vectorized { static constexpr const char* name = "multiply"; };
struct Divide       : Vectorized { static constexpr const char* name = "divide"; };
struct Negate       : Vectorized { static constexpr const char* name = "negate"; };
struct Square       : Vectorized { static constexpr const char* name = "square"; };
struct Abs          : Vectorized { static constexpr const char* name = "abs"; };
struct Equal        : Vectorized { static constexpr const char* name = "equal"; };
struct NotEqual     : Vectorized { static constexpr const char* name = "not_equal"; };
struct Less         : Vectorized { static constexpr const char* name = "less"; };
struct LessEqual    : Vectorized { static constexpr const char* name = "less_equal"; };
struct Greater      : Vectorized { static constexpr const char* name = "greater"; };
struct GreaterEqual : Vectorized { static constexpr const char* name = "greater_equal"; };
struct IsNan        : Vectorized { static constexpr const char* name = "isnan"; };
struct And          : Vectorized { static constexpr const char* name = "and"; };
struct Or           : Vectorized { static constexpr const char* name = "or"; };
struct Xor          : Vectorized { static constexpr const char* name = "xor"; };
struct Not          : Vectorized { static constexpr const char* name = "not"; };
struct Where        : Vectorized { static constexpr const char* name = "where"; };
struct Minimum      : Vectorized { static constexpr const char* name = "minimum"; };
struct Maximum      : Vectorized { static constexpr const char* name = "maximum"; };
struct Clamp        : Vectorized { static constexpr const char* name = "clamp"; };
struct Relu         : Vectorized { static constexpr const char* name = "relu"; };
struct Floor        : Vectorized { static constexpr const char* name = "floor"; };
struct Ceil         : Vectorized { static constexpr const char* name = "ceil"; };
struct Round        : Vectorized { static constexpr const char* name = "round"; };
struct Erf          : Vectorized { static constexpr const char* name = "erf"; };
struct Imag         : Vectorized { static constexpr const char* name = "imag"; };
struct Conj         : Vectorized { static constexpr const char* name = "conj"; };
struct MakeComplex  : Vectorized { static constexpr const char* name = "complex"; };

struct Sqrt    : VectorizedForReals { static constexpr const char* name = "sqrt"; };
struct Rsqrt   : VectorizedForReals { static constexpr const char* name = "rsqrt"; };
struct Exp     : VectorizedForReals { static constexpr const char* name = "exp"; };
struct Log     : VectorizedForReals { static constexpr const char* name = "log"; };
struct Pow     : VectorizedForReals { static constexpr const char* name = "pow"; };
/// Its exponent is the same in every lane.
struct PowBy   : VectorizedForReals { static constexpr const char* name = "pow"; };
struct Sin     : VectorizedForReals { static constexpr const char* name = "sin"; };
struct Cos     : VectorizedForReals { static constexpr const char* name = "cos"; };
struct Tanh    : VectorizedForReals { static constexpr const char* name = "tanh"; };
struct Sigmoid : VectorizedForReals { static constexpr const char* name = "sigmoid"; };

struct Tan       : Elementary { static constexpr const char* name = "tan"; };
struct Asin      : Elementary { static constexpr const char* name = "asin"; };
struct Acos      : Elementary { static constexpr const char* name = "acos"; };
struct Atan      : Elementary { static constexpr const char* name = "atan"; };
struct Atan2     : Elementary { static constexpr const char* name = "atan2"; };
struct Sinh      : Elementary { static constexpr const char* name = "sinh"; };
struct Cosh      : Elementary { static constexpr const char* name = "cosh"; };
struct Asinh     : Elementary { static constexpr const char* name = "asinh"; };
struct Acosh     : Elementary { static constexpr const char* name = "acosh"; };
struct Atanh     : Elementary { static constexpr const char* name = "atanh"; };
struct Expm1     : Elementary { static constexpr const char* name = "expm1"; };
struct Exp2      : Elementary { static constexpr const char* name = "exp2"; };
struct Log1p     : Elementary { static constexpr const char* name = "log1p"; };
struct Log2      : Elementary { static constexpr const char* name = "log2"; };
struct Log10     : Elementary { static constexpr const char* name = "log10"; };
struct Erfc      : Elementary { static constexpr const char* name = "erfc"; };
struct Hypot     : Elementary { static constexpr const char* name = "hypot"; };
struct LogAddExp : Elementary { static constexpr const char* name = "logaddexp"; };
struct Gelu      : Elementary { static constexpr const char* name = "gelu"; };
struct Silu      : Elementary { static constexpr const char* name = "silu"; };
struct Softplus  : Elementary { static constexpr const char* name = "softplus"; };

struct Trunc      : Vectorized { static constexpr const char* name = "trunc"; };
struct CopySign   : Vectorized { static constexpr const char* name = "copysign"; };
struct SignBit    : Vectorized { static constexpr const char* name = "signbit"; };
struct Sign       : Vectorized { static constexpr const char* name = "sign"; };
struct IsFinite   : Vectorized { static constexpr const char* name = "isfinite"; };
struct IsInf      : Vectorized { static constexpr const char* name = "isinf"; };
struct IsClose    : Vectorized { static constexpr const char* name = "isclose"; };
struct Lerp       : Vectorized { static constexpr const char* name = "lerp"; };
struct NanToNum   : Vectorized { static constexpr const char* name = "nan_to_num"; };
struct ReplaceNan : Vectorized { static constexpr const char* name = "replace_nan"; };

struct FloorDivide : Dividing { static constexpr const char* name = "floor_divide"; };
struct Remainder   : Dividing { static constexpr const char* name = "remainder"; };
// clang-format on

/// With `Uniform`, the count is the same in every lane.
template <bool Left, bool Uniform>
struct BitShift : Vectorized {
  static constexpr const char* name = Left ? "shift_left" : "shift_right";
};

/// The user's callable. Its state lies among a kernel's scalars, at `Offset`.
template <class F, std::size_t Offset>
struct UserFunction {
  using Callable = F;
  static constexpr std::size_t offset = Offset;
};

/// The user's scalar function.
template <class F, std::size_t Offset = 0>
struct Map : UserFunction<F, Offset> {
  static constexpr const char* name = "map";
  template <class Argument>
  static constexpr bool vectorized = false;
  template <std::size_t Other>
  using At = Map<F, Other>;
};

/// The user's vector code.
template <class Operation, std::size_t Offset = 0>
struct VectorMap : UserFunction<Operation, Offset>, Vectorized {
  static constexpr const char* name = [] {
    if constexpr (requires { Operation::name; }) {
      return Operation::name;
    } else {
      return "vector_map";
    }
  }();
  template <std::size_t Other>
  using At = VectorMap<Operation, Other>;
};

template <class Fn>
concept FromUser = requires { typename Fn::Callable; };

/// The functions that a reduction can fold with.
template <class Fn>
concept Reducer = OneOf<Fn, Add, Multiply, Maximum, Minimum>;

}  // namespace pleat::detail::fn

namespace pleat::detail {

/// The value that a fold starts from.
template <fn::Reducer Fn, class T>
inline constexpr T identity_of = [] {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::same_as<Fn, fn::Add>) {
    return T(0);
  } else if constexpr (std::same_as<Fn, fn::Multiply>) {
    return T(1);
  } else if constexpr (Limits::has_infinity) {
    return std::same_as<Fn, fn::Maximum> ? -infinity_of<T> : infinity_of<T>;
  } else {
    return std::same_as<Fn, fn::Maximum> ? Limits::min() : Limits::max();
  }
}();

}  // namespace pleat::detail
