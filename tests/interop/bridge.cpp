// What `round_trip.py` calls, through ctypes. A refusal gives null or false.

#include <pleat/interop/dlpack.hpp>
#include <pleat/interop/npy.hpp>

namespace pl = pleat;

namespace {

/// The result of the first of `Ts` for which `attempt` does not throw.
template <class... Ts>
void* for_some_type(const auto& attempt) {
  void* result = nullptr;
  const auto succeeds = [&]<class T>(T* /*type*/) {
    try {
      result = attempt(T{});
      return true;
    } catch (const pl::Error&) {
      return false;
    }
  };
  static_cast<void>((succeeds(static_cast<Ts*>(nullptr)) || ...));
  return result;
}

template <class... More>
void* for_numpy_types(const auto& attempt) {
  return for_some_type<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                       std::uint16_t, std::uint32_t, std::uint64_t, pl::half, float, double,
                       std::complex<float>, std::complex<double>, More...>(attempt);
}

template <class Managed>
void* transposed(Managed* managed) {
  return for_numpy_types<pl::bfloat16>([&]<class T>(T) {
    return pl::to_dlpack<Managed>(pl::from_dlpack<T, 2>(managed).transpose(0, 1));
  });
}

}  // namespace

extern "C" {

/// The same memory with its two axes swapped.
void* transposed_legacy(DLManagedTensor* managed) { return transposed(managed); }
void* transposed_versioned(DLManagedTensorVersioned* managed) { return transposed(managed); }

/// A tensor of pleat's own, from one of sizes (channels, height, width).
void* filtered(DLManagedTensorVersioned* managed) {
  return for_some_type<float>([&]<class T>(T) {
    constexpr pl::Window<2> patch{.kernel = 3};
    const auto image = pl::from_dlpack<const T, 3>(managed);
    const auto columns = relu(pl::im2col(image, patch) - 1);
    return pl::to_dlpack<DLManagedTensorVersioned>(
        pl::eval(pl::col2im(columns, {image.size(1), image.size(2)}, patch)));
  });
}

/// Loads a file with three axes, and saves it again.
bool copy_npy(const char* from, char* to) {
  return for_numpy_types([&]<class T>(T) {
           pl::save_npy(to, pl::load_npy<T, 3>(from));
           return to;
         }) != nullptr;
}
}
