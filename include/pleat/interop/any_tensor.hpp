#pragma once

#include <pleat/interop/any_array.hpp>
#include <pleat/pleat.hpp>
#include <string>

namespace pleat {

/// Elements whose type and rank are known only at run time, as those of a file are. Copies share
/// the elements.
class AnyTensor {
 public:
  /// Shares the memory of a row-major `Tensor` or `View`, and evaluates anything else.
  template <Expression E>
  AnyTensor(const E& e) {
    if constexpr (detail::check_untraced<E>()) {
      using T = detail::ValueOf<E>;
      const auto dense = [&] {
        if constexpr (detail::InMemory<E>) {
          return pleat::contiguous(e);
        } else {
          return pleat::eval(e);
        }
      }();
      const auto& leaf = detail::Access::leaf(dense);
      array_ = {
          detail::element_type<T>, {leaf.shape.begin(), leaf.shape.end()}, leaf.data, leaf.owner};
    }
  }

  /// For the library's own use.
  template <std::same_as<detail::AnyArray> Array>
  explicit AnyTensor(Array array) : array_(std::move(array)) {}

  AnyTensor(const AnyTensor&) = default;
  AnyTensor(AnyTensor&& other) noexcept { std::swap(array_, other.array_); }
  AnyTensor& operator=(AnyTensor other) noexcept {
    std::swap(array_, other.array_);
    return *this;
  }
  ~AnyTensor() = default;

  /// NumPy's name of the element type, such as `float32`.
  std::string dtype() const { return detail::dtype_name(leaf().type); }
  std::vector<Index> sizes() const { return leaf().sizes; }

  /// Converts as an assignment does. Another rank throws, and so does a conversion that would need
  /// `cast`: from floating to integer, or from complex to real.
  template <Element T, std::size_t N>
  Tensor<T, N> as() const& {
    detail::check_convertible(leaf(), detail::element_type<T>, N);
    Tensor<T, N> result(detail::Unfilled{}, detail::take<N>(array_.sizes));
    detail::convert_elements(array_, detail::element_type<T>, result.data());
    return result;
  }

  /// The last owner of `T`s hands them over without a copy.
  template <Element T, std::size_t N>
  Tensor<T, N> as() && {
    if (leaf().type != detail::element_type<T> || array_.sizes.size() != N ||
        !array_.owner.is_last_owner() || array_.owner.get() != array_.data) {
      return std::as_const(*this).template as<T, N>();
    }
    const AnyTensor taken = std::move(*this);
    const Shape<N> sizes = detail::take<N>(taken.array_.sizes);
    return Tensor<T, N>(detail::Strided<T, N>{static_cast<const T*>(taken.array_.data), sizes,
                                              detail::row_major_strides(sizes),
                                              taken.array_.owner});
  }

 private:
  friend detail::Access;

  const detail::AnyArray& leaf() const {
    if (array_.type.bytes == 0) detail::fail("AnyTensor", {"it was moved from"});
    return array_;
  }

  detail::AnyArray array_{};
};

}  // namespace pleat
