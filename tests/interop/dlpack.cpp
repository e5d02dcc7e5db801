// Ownership and refusals. `round_trip.py` has real peers.

#include <pleat/interop/dlpack.hpp>

#include "support/allocations.hpp"
#include "support/testing.hpp"

using namespace testing;

namespace {

/// Another library's tensor of sizes (2, 3), which counts the calls of its deleter.
template <class Managed>
struct Foreign {
  Foreign() {
    managed.dl_tensor = {cells.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape.data(), nullptr, 4};
    managed.manager_ctx = &deletions;
    managed.deleter = [](Managed* self) { ++*static_cast<int*>(self->manager_ctx); };
    if constexpr (requires { managed.version; }) managed.version = {1, 0};
  }

  std::array<float, 7> cells{0, 1, 2, 3, 4, 5, 6};
  std::array<std::int64_t, 2> shape{2, 3};
  int deletions = 0;
  Managed managed{};
};

#ifdef DLPACK_MAJOR_VERSION
using Forms = std::tuple<DLManagedTensor, DLManagedTensorVersioned>;
#else
using Forms = std::tuple<DLManagedTensor>;
#endif

}  // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(an_import_is_deleted_once_after_its_last_reader, Managed, Forms) {
  Foreign<Managed> foreign;
  pl::Lazy<float, 1> row = pl::from_dlpack<float, 2>(&foreign.managed).select(0, 1);
  foreign.cells[6] = 9;
  BOOST_TEST(holds(row, {4, 5, 9}));
  BOOST_TEST(
      (pl::from_dlpack<const float, 2>(foreign.managed.dl_tensor).data() == &foreign.cells[1]));
  BOOST_TEST(foreign.deletions == 0);
  row = {};
  BOOST_TEST(foreign.deletions == 1);
  foreign.managed.deleter = nullptr;
  BOOST_TEST((pl::from_dlpack<float, 2>(&foreign.managed)(1, 2) == 9));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_refused_import_stays_with_the_caller, Managed, Forms) {
  const auto check = [](const char* words, void (*spoil)(DLTensor&)) {
    Foreign<Managed> foreign;
    spoil(foreign.managed.dl_tensor);
    CHECK_REFUSED(words, pl::from_dlpack<float, 2>(&foreign.managed));
    BOOST_TEST(foreign.deletions == 0);
  };
  check("not on the CPU", [](DLTensor& t) { t.device.device_type = kDLCUDA; });
  check("holds float64, not float32", [](DLTensor& t) { t.dtype.bits = 64; });
  check("holds int32, not float32", [](DLTensor& t) { t.dtype.code = kDLInt; });
  check("type code 99", [](DLTensor& t) { t.dtype.code = 99; });
  check("4 lanes", [](DLTensor& t) { t.dtype.lanes = 4; });
  check("rank 1, not 2", [](DLTensor& t) { t.ndim = 1; });
  check("shape is null", [](DLTensor& t) { t.shape = nullptr; });
  check("data is null", [](DLTensor& t) { t.data = nullptr; });
  check("not aligned", [](DLTensor& t) { t.byte_offset = 2; });
  check("negative extent", [](DLTensor& t) { t.shape[0] = -1; });
  check("overflows", [](DLTensor& t) { t.shape[0] = INT64_MAX; });
  CHECK_REFUSED("is null", pl::from_dlpack<float, 2>(static_cast<Managed*>(nullptr)));

  Foreign<Managed> foreign;
  const auto import_without_memory = [&] {
    fail_allocation_after(0);
    pl::from_dlpack<float, 2>(&foreign.managed);
  };
  BOOST_CHECK_THROW(import_without_memory(), std::bad_alloc);
  BOOST_TEST(foreign.deletions == 0);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(an_export_outlives_its_tensor_and_leaks_nothing, Managed, Forms) {
  const auto there_and_back = [] {
    Managed* const managed = pl::to_dlpack<Managed>(seq(2, 3).transpose(0, 1).flip(0));
    const void* const data = managed->dl_tensor.data;
    const auto view = pl::from_dlpack<float, 2>(managed);
    return view.data() == data && holds(view, {3, 2}, {3, 6, 2, 5, 1, 4});
  };
  BOOST_TEST(there_and_back());
  const std::ptrdiff_t before = live_allocations();
  there_and_back();
  const std::ptrdiff_t after = live_allocations();
  BOOST_TEST(after == before);

  BOOST_TEST((pl::from_dlpack<float, 0>(pl::to_dlpack<Managed>(seq(3).select(0, 2)))() == 3));
  BOOST_TEST((pl::from_dlpack<float, 2>(pl::to_dlpack<Managed>(seq(0, 3))).size(1) == 3));
}

BOOST_AUTO_TEST_CASE(a_gpus_memory_that_the_cpu_can_read_is_accepted) {
  for (const DLDeviceType device : {kDLCUDAHost, kDLROCMHost, kDLCUDAManaged}) {
    Foreign<DLManagedTensor> foreign;
    foreign.managed.dl_tensor.device.device_type = device;
    BOOST_TEST((pl::from_dlpack<float, 2>(&foreign.managed)(1, 2) == 6));
  }
}

BOOST_AUTO_TEST_CASE(an_empty_export_has_no_data) {
  DLManagedTensor* const managed = pl::to_dlpack(seq(2, 3).narrow(1, 1, 0));
  BOOST_TEST(managed->dl_tensor.data == nullptr);
  managed->deleter(managed);
}

#ifdef DLPACK_MAJOR_VERSION
BOOST_AUTO_TEST_CASE(versions_and_the_read_only_flag_are_heeded) {
  const pl::Tensor constant = seq(3);
  auto* const managed = pl::to_dlpack<DLManagedTensorVersioned>(constant);
  CHECK_REFUSED("read-only", pl::from_dlpack<float, 1>(managed));
  BOOST_TEST((pl::from_dlpack<const float, 1>(managed).data() == constant.data()));

  Foreign<DLManagedTensorVersioned> foreign;
  foreign.managed.version.major = 2;
  CHECK_REFUSED("major version 2", pl::from_dlpack<float, 2>(&foreign.managed));
}
#endif
