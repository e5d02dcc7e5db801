#pragma once

#include <memory>
#include <pleat/core/types.hpp>

namespace pleat::detail::types {

/// A `std::shared_ptr` whose release is a call. Inlined wherever an expression may end, or an
/// exception pass, it would be much of a program's code.
template <class T>
class Shared {
 public:
  Shared(std::nullptr_t /*none*/ = nullptr) noexcept : pointer_() {}
  template <class U>
  Shared(std::shared_ptr<U> pointer) noexcept : pointer_(std::move(pointer)) {}
  template <class U>
  Shared(const Shared<U>& other) noexcept : pointer_(other.pointer()) {}
  Shared(const Shared& other) noexcept : pointer_(other.pointer_) {}
  Shared(Shared&& other) noexcept : pointer_(std::move(other.pointer_)) {}

  Shared& operator=(Shared other) noexcept {
    pointer_.swap(other.pointer_);
    return *this;
  }

  [[gnu::always_inline]] ~Shared() {
    if (pointer_ != nullptr) release(std::move(pointer_));
  }

  const std::shared_ptr<const T>& pointer() const { return pointer_; }
  const T* get() const { return pointer_.get(); }
  const T* operator->() const { return get(); }
  std::add_lvalue_reference_t<const T> operator*() const { return *get(); }
  bool is_last_owner() const { return pointer_.use_count() == 1; }
  bool operator==(std::nullptr_t /*none*/) const { return get() == nullptr; }

 private:
  [[gnu::noinline]] static void release(std::shared_ptr<const T>&& pointer) noexcept {
    pointer.reset();
  }

  union {
    std::shared_ptr<const T> pointer_;
  };
};

}  // namespace pleat::detail::types
