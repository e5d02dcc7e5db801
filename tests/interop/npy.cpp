// `.npy` files. NumPy wrote those in `npy/`; see `write_npy.py`.

#include <sys/stat.h>

#include <pleat/interop/npy.hpp>

#include "fuzz/npy_input.hpp"
#include "interop/scratch.hpp"
#include "support/allocations.hpp"

using namespace testing;

namespace {

fs::path sample(const std::string& name) { return fs::path(PLEAT_NPY_DIRECTORY) / (name + ".npy"); }

struct NpyScratch : Scratch {
  /// A file of version 1 with this header, and `bytes` zeros after it.
  const fs::path& with_header(const std::string& text, std::size_t bytes = 8) const {
    const std::string length{static_cast<char>(text.size() % 256),
                             static_cast<char>(text.size() / 256)};
    return holding(std::string("\x93NUMPY\1\0", 8) + length + text + std::string(bytes, '\0'));
  }

  const fs::path& with_shape(const std::string& shape) const {
    return with_header("{'descr': '<f4', 'fortran_order': False, 'shape': " + shape + "}\n");
  }

  template <class T>
  void check_type(const std::string& code, const std::string& name) const {
    BOOST_TEST_INFO_SCOPE(name);
    std::vector<T> expected;
    for (const int value : {0, 1, -2, 3, -100, 127}) {
      if constexpr (requires { typename T::value_type; }) {
        using Real = typename T::value_type;
        expected.emplace_back(static_cast<Real>(value), static_cast<Real>(expected.size()));
      } else {
        expected.push_back(static_cast<T>(value));
      }
    }
    BOOST_TEST(pl::read_npy_header(sample(code)).dtype == name);
    for (const char* order : {"", sizeof(T) == 1 ? "" : "_big"}) {
      const auto loaded = pl::load_npy<T, 2>(sample(code + order));
      BOOST_TEST(std::equal(loaded.begin(), loaded.end(), expected.begin(), expected.end()));
      pl::save_npy(file, loaded);
      BOOST_TEST(contents(file) == contents(sample(code)));
    }
  }
};

/// Passes if loading one axis of floats is refused with `words`, and allocates little.
auto is_refused(const fs::path& path, const std::string& words) {
  const Allocations allocations;
  auto result = refuses([&] { pl::load_npy<float, 1>(path); }, words);
  BOOST_TEST(allocations.bytes() < 20'000U);
  return result;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(npy, NpyScratch)

BOOST_AUTO_TEST_CASE(every_type_loads_in_both_byte_orders_and_saves_as_numpy_does) {
  check_type<bool>("b1", "bool");
  check_type<std::int8_t>("i1", "int8");
  check_type<std::int16_t>("i2", "int16");
  check_type<std::int32_t>("i4", "int32");
  check_type<std::int64_t>("i8", "int64");
  check_type<std::uint8_t>("u1", "uint8");
  check_type<std::uint16_t>("u2", "uint16");
  check_type<std::uint32_t>("u4", "uint32");
  check_type<std::uint64_t>("u8", "uint64");
  check_type<pl::half>("f2", "float16");
  check_type<float>("f4", "float32");
  check_type<double>("f8", "float64");
  check_type<std::complex<float>>("c8", "complex64");
  check_type<std::complex<double>>("c16", "complex128");
}

BOOST_AUTO_TEST_CASE(every_version_and_order_loads) {
  for (const char* name : {"version_2", "version_3", "fortran", "fortran_big", "two_arrays"})
    BOOST_TEST(agree(pl::load_npy<float, 3>(sample(name)), seq(2, 3, 4)), name);
  const pl::NpyHeader header = pl::read_npy_header(sample("fortran"));
  BOOST_TEST((header.fortran_order && header.sizes == List{2, 3, 4}));
  const auto bools = pl::load_npy<bool, 1>(sample("odd_bools"));
  BOOST_TEST(std::memcmp(bools.data(), "\0\1\1\1", 4) == 0);
}

BOOST_AUTO_TEST_CASE(a_file_of_unknown_type_converts_as_an_assignment_does) {
  const pl::AnyTensor whole = pl::load_npy(sample("i2_big"));
  BOOST_TEST((whole.dtype() == "int16" && whole.sizes() == List{2, 3}));
  BOOST_TEST(holds(whole.as<pl::half, 2>(), {2, 3}, {0, 1, -2, 3, -100, 127}));
  BOOST_TEST(holds(whole.as<std::uint8_t, 2>(), {2, 3}, {0, 1, 254, 3, 156, 127}));
  BOOST_TEST(agree(pl::AnyTensor(seq(70)).as<double, 1>(), seq(70)));
  CHECK_REFUSED("sizes (2, 3), so rank 2, not 1", whole.as<float, 1>());
  CHECK_REFUSED("float32, and int32 would lose", pl::load_npy(sample("f4")).as<int, 2>());
  CHECK_REFUSED("imaginary parts", pl::load_npy(sample("c8")).as<float, 2>());
  pl::save_npy(file, whole);
  BOOST_TEST(contents(file) == contents(sample("i2")));
}

BOOST_AUTO_TEST_CASE(only_the_last_owner_gives_its_elements_away) {
  const auto original = seq(10'000);
  pl::AnyTensor(original).as<float, 1>() = 0;
  BOOST_TEST(original(0) == 1.0F);
  pl::save_npy(file, original);
  const Allocations allocations;
  const auto loaded = pl::load_npy(file).as<float, 1>();
  BOOST_TEST(allocations.bytes() < 60'000U);
  BOOST_TEST(agree(loaded, original));
}

BOOST_AUTO_TEST_CASE(the_smallest_shapes_go_both_ways) {
  BOOST_TEST((pl::load_npy<float, 0>(sample("rank_0"))() == 2.5F));
  BOOST_TEST((pl::load_npy<float, 3>(sample("empty")).sizes() == pl::Shape<3>{2, 0, 3}));
  pl::save_npy(file, pl::Tensor<float, 0>({}, {2.5F}));
  BOOST_TEST(contents(file) == contents(sample("rank_0")));
  pl::save_npy(file, seq(4));
  BOOST_TEST(contents(file) == contents(sample("rank_1")));
  pl::save_npy(file, pl::Tensor<float, 3>({2, 0, 3}));
  BOOST_TEST(contents(file) == contents(sample("empty")));
}

BOOST_AUTO_TEST_CASE(any_expression_saves) {
  const auto turned = seq(3, 5).transpose(0, 1).flip(1);
  pl::save_npy(file, turned);
  BOOST_TEST(agree(pl::load_npy<float, 2>(file), turned));
  pl::save_npy(file, turned.flatten());
  BOOST_TEST(agree(pl::load_npy<float, 1>(file), turned.flatten()));
}

BOOST_AUTO_TEST_CASE(other_writers_headers_load) {
  for (const char* text : {R"({"shape":(2,),"descr":"=f4","fortran_order":True})",
                           "{'descr': 'f4', 'fortran_order': False, 'shape': (2L,), }  \r\n",
                           " { 'descr' : '|f4' ,\n\t'fortran_order' : False , 'shape' : ( 2 ) }"}) {
    BOOST_TEST(holds(pl::load_npy<float, 1>(with_header(text)), {0, 0}));
  }
}

BOOST_AUTO_TEST_CASE(the_wrong_kind_of_file_is_named) {
  BOOST_TEST(is_refused(sample("f8"), "f8.npy: it holds float64, not float32"));
  BOOST_TEST(is_refused(sample("f4"), "sizes (2, 3), so rank 2, not 1"));
  BOOST_TEST(is_refused(sample("structured"), "structured array"));
  BOOST_TEST(is_refused(sample("text"), "element type is '<U2'"));
  BOOST_TEST(is_refused(sample("objects"), "element type is '|O'"));
  BOOST_TEST(is_refused(sample("archive").replace_extension("npz"), ".npz"));
  BOOST_TEST(is_refused(file, "No such file"));
  BOOST_TEST(is_refused(directory, "not a regular file"));
  BOOST_TEST_REQUIRE(mkfifo((directory / "pipe").c_str(), 0600) == 0);
  BOOST_TEST(is_refused(directory / "pipe", "not a regular file"));
  BOOST_TEST(is_refused(holding("1,2,3\n"), "not a .npy file"));
  BOOST_TEST(is_refused(holding(""), "it is empty"));
  BOOST_TEST(is_refused(holding(contents(sample("rank_1")).replace(6, 1, "\4")), "version is 4.0"));
}

BOOST_AUTO_TEST_CASE(a_wrong_length_is_refused_before_any_large_allocation) {
  const std::string whole = contents(sample("rank_1"));
  for (std::size_t length = 1; length != whole.size(); ++length)
    BOOST_TEST(is_refused(holding(whole.substr(0, length)), "truncated"));
  BOOST_TEST(is_refused(holding(whole + "\n"), "take 16 bytes, but 17 follow"));
  BOOST_TEST(is_refused(with_shape("(250000000,)"), "take 1000000000 bytes, but 8 follow"));
  BOOST_TEST(is_refused(with_shape("(4611686018427387904,)"), "overflows 64 bits"));
  BOOST_TEST(is_refused(with_shape("(0, 4294967296, 4294967296)"), "overflows 64 bits"));
  BOOST_TEST(is_refused(with_shape("(99999999999999999999,)"), "overflows 64 bits"));
  const std::string vast_header("\x93NUMPY\2\0\0\0\0\4", 12);
  BOOST_TEST(is_refused(holding(vast_header), "claims 67108876 bytes"));
  fs::resize_file(file, 67108876);
  BOOST_TEST(is_refused(file, "the limit is"));
}

BOOST_AUTO_TEST_CASE(a_malformed_header_is_refused) {
  BOOST_TEST(is_refused(with_shape("(-2,)"), "negative extent -2"));
  BOOST_TEST(is_refused(with_shape("(2.0,)"), "expected ',' at character 53"));
  BOOST_TEST(is_refused(with_shape("(,)"), "expected an extent"));
  BOOST_TEST(is_refused(with_shape("[2]"), "expected '('"));
  BOOST_TEST(is_refused(with_shape("(2,)} x"), "expected nothing more"));
  BOOST_TEST(is_refused(with_shape("(2,), 'shape': (2,)"), "the key 'shape' twice"));
  BOOST_TEST(is_refused(with_shape("(2,), 'unit': 'm'"), "unknown key 'unit'"));
  BOOST_TEST(is_refused(with_header("{'descr': '<f4', 'shape': (2,)}"), "key 'fortran_order'"));
  BOOST_TEST(is_refused(with_header("{'fortran_order': 0}"), "expected True or False"));
  BOOST_TEST(is_refused(with_header("{'descr': '<f4"), "expected a short ASCII string"));
  BOOST_TEST(is_refused(with_header(""), "expected '{'"));
  std::string ones;
  for (int axis = 0; axis != 1000; ++axis) ones += "1,";
  BOOST_TEST(is_refused(with_shape("(" + ones + ")"), "over 64 axes"));
}

BOOST_AUTO_TEST_CASE(a_damaged_header_never_gives_other_values) {
  const std::string whole = contents(sample("rank_1"));
  for (std::size_t at = 0; at != whole.size() - 16; ++at) {
    for (const char replacement : std::string_view("\0 ,)9'\xff", 7)) {
      const fs::path& damaged = holding(std::string(whole).replace(at, 1, 1, replacement));
      const auto refusal =
          refuses([&] { BOOST_TEST(holds(pl::load_npy<float, 1>(damaged), {1, 2, 3, 4})); });
      // Only the dictionary can change and keep its meaning.
      if (at < 10 && whole[at] != replacement) BOOST_TEST(refusal);
    }
  }
}

BOOST_AUTO_TEST_CASE(seeded_inputs_of_the_fuzzer_load_or_are_refused) {
  Random random(1);
  int loaded = 0;
  for (const char* name : {"f4", "f8_big", "c16", "b1", "fortran", "version_3", "empty"}) {
    const std::string whole = contents(sample(name));
    for (int round = 0; round != 100; ++round) {
      std::vector<std::uint8_t> bytes(whole.begin(), whole.end());
      for (Index left = random.between(0, 2); left != 0; --left)
        bytes[static_cast<std::size_t>(random.between(0, std::ssize(bytes) - 1))] =
            static_cast<std::uint8_t>(random.between(0, 255));
      loaded += load_as_npy(bytes);
    }
  }
  BOOST_TEST((loaded > 50 && loaded < 700));
}

BOOST_AUTO_TEST_CASE(a_failed_save_leaves_the_old_file_whole) {
  pl::save_npy(file, seq(4));
  const pl::Tensor large = seq(1000);

  BOOST_TEST(refuses_a_full_disk([&] { pl::save_npy(file, large); }));

  for (std::ptrdiff_t successes = 0;; ++successes) {
    BOOST_TEST(contents(file) == contents(sample("rank_1")));
    BOOST_TEST(file_count() == 1);
    try {
      fail_allocation_after(successes);
      pl::save_npy(file, large.flip(0));
      fail_allocation_after(-1);
      BOOST_TEST(successes > 2);
      break;
    } catch (const std::bad_alloc&) {
      continue;
    }
  }
  BOOST_TEST(agree(pl::load_npy<float, 1>(file), large.flip(0)));
  CHECK_REFUSED("No such file", pl::save_npy(directory / "missing" / "a.npy", large));
  CHECK_REFUSED("not a regular file", pl::save_npy(directory, large));
  BOOST_TEST(file_count() == 1);
}

BOOST_AUTO_TEST_CASE(a_save_keeps_links_and_permissions) {
  const fs::path link = directory / "link.npy";
  fs::create_symlink(file.filename(), link);
  pl::save_npy(link, seq(2));
  const auto permissions = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(file, permissions);
  pl::save_npy(link, seq(4));
  BOOST_TEST(fs::is_symlink(link));
  BOOST_TEST(contents(file) == contents(sample("rank_1")));
  BOOST_TEST((fs::status(file).permissions() == permissions));
}

BOOST_AUTO_TEST_SUITE_END()
