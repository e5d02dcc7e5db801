#pragma once

// DLPack, both ways, with ownership. `DLManagedTensorVersioned` needs DLPack 1.0.

#include <pleat/core/hide_macros.inl>
// Macros of other headers cannot reach what follows.
#include <dlpack/dlpack.h>

#include <algorithm>
#include <memory>
#include <pleat/pleat.hpp>

namespace pleat {
namespace detail {

#ifdef DLPACK_MAJOR_VERSION
template <class Managed>
concept VersionedDlpack = std::same_as<Managed, DLManagedTensorVersioned>;
inline constexpr std::uint32_t dlpack_major = DLPACK_MAJOR_VERSION;
inline constexpr std::uint64_t dlpack_read_only = DLPACK_FLAG_BITMASK_READ_ONLY;
#else
template <class Managed>
concept VersionedDlpack = false;
inline constexpr std::uint32_t dlpack_major = 0;
inline constexpr std::uint64_t dlpack_read_only = 0;
#endif

template <class Managed>
concept ManagedDlpack = std::same_as<Managed, DLManagedTensor> || VersionedDlpack<Managed>;

/// By `DLDataTypeCode`. Older headers lack the last, so the numbers are used.
inline constexpr std::array<std::string_view, 7> dlpack_kinds{
    "int", "uint", "float", "handle", "bfloat", "complex", "bool"};

template <Element T>
constexpr DLDataType dlpack_type() {
  constexpr std::string_view kind = Boolean<T>                  ? "bool"
                                    : Complex<T>                ? "complex"
                                    : std::same_as<T, bfloat16> ? "bfloat"
                                    : Floating<T>               ? "float"
                                    : std::is_signed_v<T>       ? "int"
                                                                : "uint";
  const auto code = std::ranges::find(dlpack_kinds, kind) - dlpack_kinds.begin();
  return {static_cast<std::uint8_t>(code), 8 * sizeof(T), 1};
}

inline void check_dlpack(const DLTensor& tensor, DLDataType type, std::size_t rank) {
  constexpr const char* name = "from_dlpack";
  const DLDataType given = tensor.dtype;
  const DLDeviceType device = tensor.device.device_type;
  if (device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost &&
      device != kDLCUDAManaged)
    fail(name, {"the tensor is on device type ", static_cast<int>(device), ", not on the CPU"});
  if (given.lanes != 1) fail(name, {"each element has ", given.lanes, " lanes, not 1"});
  if (given.code >= dlpack_kinds.size())
    fail(name, {"the tensor has type code ", given.code, ", which pleat has no type for"});
  if (given.code != type.code || given.bits != type.bits) {
    fail(name, {"the tensor holds ", dlpack_kinds[given.code].data(), given.bits, ", not ",
                dlpack_kinds[type.code].data(), type.bits});
  }
  if (tensor.ndim != static_cast<int>(rank))
    fail(name, {"the tensor has rank ", tensor.ndim, ", not ", rank});
  if (rank != 0 && tensor.shape == nullptr) fail(name, {"the tensor's shape is null"});
}

/// What a consumer holds until it calls the deleter.
template <class Managed, class T, std::size_t N>
struct DlpackExport {
  Strided<T, N> memory;
  Managed managed{};
};

}  // namespace detail

/// A view of a DLPack tensor that the caller keeps alive.
template <class T, std::size_t N>
  requires Element<std::remove_const_t<T>>
View<T, N> from_dlpack(const DLTensor& tensor) {
  constexpr const char* name = "from_dlpack";
  detail::check_dlpack(tensor, detail::dlpack_type<std::remove_const_t<T>>(), N);
  Shape<N> sizes{};
  std::copy_n(tensor.shape, N, sizes.begin());
  detail::check_sizes(name, sizes, detail::bytes_of<T>);
  Shape<N> strides = detail::row_major_strides(sizes);
  if (tensor.strides != nullptr) std::copy_n(tensor.strides, N, strides.begin());
  if (detail::reach_of(name, sizes, strides, detail::bytes_of<T>).end == 0)
    return pleat::borrow(static_cast<T*>(nullptr), sizes, strides);
  if (tensor.data == nullptr) detail::fail(name, {"the data is null, but the sizes are ", sizes});
  void* const first = static_cast<std::byte*>(tensor.data) + tensor.byte_offset;
  if (reinterpret_cast<std::uintptr_t>(first) % alignof(T) != 0)
    detail::fail(name, {"the data is not aligned to ", alignof(T), " bytes"});
  return pleat::borrow(static_cast<T*>(first), sizes, strides);
}

/// Takes ownership: the deleter runs when the last view or expression of the memory is gone. If
/// this throws, the tensor is still the caller's.
template <class T, std::size_t N, detail::ManagedDlpack Managed>
  requires Element<std::remove_const_t<T>>
View<T, N> from_dlpack(Managed* managed) {
  constexpr const char* name = "from_dlpack";
  if (managed == nullptr) detail::fail(name, {"the tensor is null"});
  if constexpr (detail::VersionedDlpack<Managed>) {
    if (managed->version.major != detail::dlpack_major) {
      detail::fail(name, {"the tensor has major version ", managed->version.major, ", not ",
                          detail::dlpack_major});
    }
    if (!std::is_const_v<T> && (managed->flags & detail::dlpack_read_only) != 0)
      detail::fail(name, {"the tensor is read-only; ask for const elements"});
  }
  const View<T, N> view = pleat::from_dlpack<T, N>(managed->dl_tensor);
  constexpr auto release = [](Managed* owned) {
    if (owned->deleter != nullptr) owned->deleter(owned);
  };
  // The allocation comes first, so that its failure does not run the deleter.
  const auto owner = std::make_shared<std::unique_ptr<Managed, decltype(release)>>();
  owner->reset(managed);
  return {{view.data(), view.sizes(), view.strides(), owner}, detail::Access::bounds(view)};
}

/// A DLPack tensor that shares the memory and its ownership; borrowed memory stays the caller's to
/// keep alive. The receiver calls the deleter once. Only the versioned form can mark const
/// elements as read-only.
template <detail::ManagedDlpack Managed = DLManagedTensor, Expression E>
[[nodiscard]] Managed* to_dlpack(E&& source) {
  static_assert(detail::InMemory<E>,
                "pleat: only a Tensor or a View has memory to share; use eval first");
  if constexpr (detail::InMemory<E>) {
    using T = detail::ValueOf<E>;
    using Export = detail::DlpackExport<Managed, T, detail::rank_of<E>>;
    constexpr bool is_const = std::is_const_v<std::remove_pointer_t<decltype(source.data())>>;
    static_assert(!is_const || detail::VersionedDlpack<Managed>,
                  "pleat: a DLManagedTensor cannot be read-only; use "
                  "to_dlpack<DLManagedTensorVersioned>, or clone");
    auto* const held = new Export{detail::Access::leaf(source)};
    Managed& managed = held->managed;
    managed.dl_tensor = {.data = source.numel() == 0 ? nullptr : const_cast<T*>(held->memory.data),
                         .device = {kDLCPU, 0},
                         .ndim = detail::rank_of<E>,
                         .dtype = detail::dlpack_type<T>(),
                         .shape = held->memory.shape.data(),
                         .strides = held->memory.strides.data(),
                         .byte_offset = 0};
    managed.manager_ctx = held;
    managed.deleter = [](Managed* self) { delete static_cast<Export*>(self->manager_ctx); };
    if constexpr (detail::VersionedDlpack<Managed>) {
      managed.version = {detail::dlpack_major, 0};
      managed.flags = is_const ? detail::dlpack_read_only : 0;
    }
    return &managed;
  } else {
    return nullptr;
  }
}

}  // namespace pleat

// The program has its macros again.
#include <pleat/core/restore_macros.inl>
