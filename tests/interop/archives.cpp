// `.npz` and safetensors files. `write_archives.py` wrote those in `archives/`.

#include <thread>

#include "fuzz/archive_input.hpp"
#include "interop/scratch.hpp"
#include "support/allocations.hpp"

using namespace testing;

namespace {

fs::path sample(const char* name) {
  return fs::path(PLEAT_NPY_DIRECTORY).replace_filename("archives") / name;
}

pl::Tensor<float, 3> floats(const pl::Archive& archive, const std::string& name = "a") {
  return archive[name].as<float, 3>();
}

void check_common_members(const pl::Archive& archive) {
  for (const char* type : {"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
                           "float16", "float32", "float64"}) {
    BOOST_TEST(archive[type].dtype() == type);
    BOOST_TEST(holds(archive[type].as<double, 2>(), {2, 3}, {0, 1, 2, 3, 100, 127}));
  }
  BOOST_TEST(holds(archive["bool"].as<double, 2>(), {2, 3}, {0, 1, 1, 1, 1, 1}));
  BOOST_TEST((archive["complex64"].as<std::complex<double>, 2>()(1, 1) == 100.0));
  BOOST_TEST(agree(floats(archive, "counting"), seq(2, 3, 4)));
  BOOST_TEST((archive["layer.0/größe"].as<double, 0>()() == 2.5));
  BOOST_TEST((archive["empty"].sizes() == List{2, 0, 3}));
  BOOST_TEST((archive.contains("bool") && !archive.contains("nothing")));
  CHECK_REFUSED("it has no member 'nothing'; it has '", archive["nothing"]);
}

pl::NamedTensors members_of(const pl::Archive& archive) {
  pl::NamedTensors members;
  for (const std::string& name : archive.names()) {
    if (name != "float8" && name != "bfloat16") members.emplace_back(name, archive[name]);
  }
  return members;
}

/// Passes if loading the member `a` is refused with `words`, and allocates little.
auto is_refused(const std::function<pl::Archive()>& load, const std::string& words) {
  const Allocations allocations;
  auto result = refuses([&] { load()["a"]; }, words);
  BOOST_TEST(allocations.bytes() < 20'000U);
  return result;
}

struct ArchiveScratch : Scratch {
  auto npz_is_refused(const std::string& bytes, const std::string& words) const {
    holding(bytes);
    return is_refused([&] { return pl::load_npz(file); }, words);
  }

  auto safetensors_is_refused(const std::string& bytes, const std::string& words) const {
    holding(bytes);
    return is_refused([&] { return pl::load_safetensors(file); }, words);
  }
};

template <class Number>
std::string bytes_of(Number value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

/// A safetensors file with this header, and 8 bytes after it.
std::string with_header(const std::string& json) {
  return bytes_of<std::uint64_t>(json.size()) + json + std::string(8, '\0');
}

std::string with_entry(const std::string& shape, const std::string& offsets = "[0,8]") {
  return with_header(R"({"a":{"dtype":"F32","shape":)" + shape + R"(,"data_offsets":)" + offsets +
                     "}}");
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(archives, ArchiveScratch)

BOOST_AUTO_TEST_CASE(stored_deflated_and_zip64_archives_load) {
  BOOST_TEST(contents(sample("zip64.npz")).find("PK\6\6") != std::string::npos);
  for (const char* name : {"stored.npz", "deflated.npz", "zip64.npz"}) {
    BOOST_TEST_INFO_SCOPE(name);
    const pl::Archive archive = pl::load_npz(sample(name));
    BOOST_TEST((archive.names().size() == 20U && archive.names()[1] == "int8"));
    CHECK_REFUSED("member 'text': its element type is '<U2'", archive["text"]);
    CHECK_REFUSED("member 'objects': its element type is '|O'", archive["objects"]);
    CHECK_REFUSED("member 'deep': it has 13 axes", archive["deep"]);
    check_common_members(archive);
    BOOST_TEST(agree(floats(archive, "fortran"), seq(2, 3, 4)));
  }
  BOOST_TEST(pl::load_npz(sample("none.npz")).names().empty());
}

BOOST_AUTO_TEST_CASE(safetensors_load) {
  const pl::Archive archive = pl::load_safetensors(sample("all.safetensors"));
  CHECK_REFUSED("member 'float8': its element type is 'F8_E4M3'", archive["float8"]);
  check_common_members(archive);
  BOOST_TEST(archive["bfloat16"].dtype() == "bfloat16");
  BOOST_TEST(agree(floats(archive, "bfloat16"), seq(2, 3, 4)));
  BOOST_TEST((archive.metadata() == pl::Metadata{{"format", "pt"}}));
}

BOOST_AUTO_TEST_CASE(what_is_saved_loads_again) {
  const pl::NamedTensors members = members_of(pl::load_safetensors(sample("all.safetensors")));
  pl::save_npz(file, members);
  check_common_members(pl::load_npz(file));
  pl::save_npz(file, members, pl::compressed);
  check_common_members(pl::load_npz(file));
  pl::save_safetensors(file, members, {{"step", "7"}});
  check_common_members(pl::load_safetensors(file));
  BOOST_TEST(pl::load_safetensors(file).metadata().at("step") == "7");

  const auto a = seq(20, 30, 40);
  pl::save_npz(file, {{"a", a.flip(1)}, {"b", a * 2}}, pl::compressed);
  BOOST_TEST(fs::file_size(file) < 2 * sizeof(float) * 24'000);
  BOOST_TEST(agree(floats(pl::load_npz(file)), a.flip(1)));
  BOOST_TEST(agree(floats(pl::load_npz(file), "b"), a * 2));
  pl::save_npz(file, {});
  BOOST_TEST(contents(file) == contents(sample("none.npz")));
  pl::save_safetensors(file, {});
  BOOST_TEST(pl::load_safetensors(file).names().empty());
}

BOOST_AUTO_TEST_CASE(an_open_archive_outlives_its_file_and_serves_threads) {
  const auto a = seq(20, 30, 40);
  pl::save_npz(file, {{"a", a}}, pl::compressed);
  const pl::Archive archive = pl::load_npz(file);
  pl::save_npz(file, {{"other", seq(1)}});
  std::array<pl::Tensor<float, 3>, 4> loaded;
  std::vector<std::thread> readers;
  readers.reserve(loaded.size());
  for (auto& each : loaded) readers.emplace_back([&] { each = floats(archive); });
  for (auto& reader : readers) reader.join();
  for (const auto& each : loaded) BOOST_TEST(agree(each, a));
}

BOOST_AUTO_TEST_CASE(a_size_that_a_zip_cannot_back_is_refused_before_any_large_allocation) {
  // The sizes, packed and unpacked, are 20 and 24 bytes into an entry of the list of members.
  const auto claiming = [](const char* name, std::size_t field, std::uint32_t size) {
    std::string bytes = contents(sample(name));
    return bytes.replace(bytes.rfind("PK\1\2") + field, 4, bytes_of(size));
  };
  BOOST_TEST(npz_is_refused(claiming("one_stored.npz", 24, 1U << 30U), "its 224 bytes can hold"));
  BOOST_TEST(npz_is_refused(claiming("one_deflated.npz", 24, 1U << 30U), "bytes can hold"));
  BOOST_TEST(npz_is_refused(claiming("one_deflated.npz", 20, 1U << 30U), "more than the file's"));
  BOOST_TEST(npz_is_refused(claiming("one_deflated.npz", 24, 200), "take 96 bytes, but 72 follow"));

  const fs::path path = sample("one_deflated.npz");
  BOOST_TEST(is_refused([&] { return pl::load_npz(path, {.member_bytes = 223}); },
                        "unpacks to 224 bytes; the limit is 223"));
  BOOST_TEST(agree(floats(pl::load_npz(path, {.member_bytes = 224})), seq(2, 3, 4)));
}

BOOST_AUTO_TEST_CASE(a_damaged_zip_never_gives_other_values) {
  for (const char* name : {"one_stored.npz", "one_deflated.npz"}) {
    const std::string whole = contents(sample(name));
    for (std::size_t at = 0; at != whole.size(); ++at) {
      if (at >= 2) BOOST_TEST(npz_is_refused(whole.substr(0, at), "truncated"));
      std::string damaged = whole;
      damaged[at] ^= 0x10;
      refuses([&] { BOOST_TEST(agree(floats(pl::load_npz(holding(damaged))), seq(2, 3, 4))); });
    }
  }
  BOOST_TEST(npz_is_refused(contents(sample("one_stored.npz")).replace(200, 1, "x"), "CRC error"));
  BOOST_TEST(npz_is_refused("", "it is empty"));
  BOOST_TEST(npz_is_refused("1,2,3\n", "Not a zip archive"));
  BOOST_TEST(npz_is_refused(contents(fs::path(PLEAT_NPY_DIRECTORY) / "f4.npy"), "use load_npy"));
  CHECK_REFUSED("not a regular file", pl::load_npz(directory));
}

BOOST_AUTO_TEST_CASE(damaged_safetensors_are_refused_before_any_large_allocation) {
  const std::string whole = contents(sample("one.safetensors"));
  for (std::size_t length = 1; length != whole.size(); ++length)
    BOOST_TEST(safetensors_is_refused(whole.substr(0, length), "truncated"));
  const std::pair<std::string, const char*> cases[] = {
      {whole + " ", "too long: its arrays take 96 bytes, but 97 follow"},
      {contents(sample("one_stored.npz")), "not a safetensors file"},
      {bytes_of<std::uint64_t>(90'000'000) + "{}", "claims 90000008 bytes"},
      {bytes_of<std::int64_t>(-1) + "{}", "the limit of 100000000"},
      {with_header("{\"a\":"), "not valid JSON"},
      {with_header("[]"), "not a JSON object"},
      {with_header(R"({"a":1})"), "member 'a': its 'dtype' must be"},
      {with_header(R"({"__metadata__":{"n":1}})"), "an object of strings"},
      {with_entry("[250000000]"), "take 1000000000 bytes, but its offsets span 8"},
      {with_entry("[250000000]", "[0,1000000000]"), "take 1000000000 bytes, but 8 follow"},
      {with_entry("[4611686018427387906]"), "overflows 64 bits"},
      {with_entry("[9223372036854775808]"), "its 'shape' must be"},
      {with_entry("[-2]"), "its 'shape' must be"},
      {with_entry("[2.0]"), "its 'shape' must be"},
      {with_entry("[1]", "[4,8]"), "starts at offset 4"},
      {with_entry("[2]", "[8,0]"), "its 'data_offsets' must be"}};
  for (const auto& [bytes, words] : cases) BOOST_TEST(safetensors_is_refused(bytes, words));
  const std::string nested = std::string(100'000, '[') + std::string(100'000, ']');
  CHECK_REFUSED("its 'shape' must be", pl::load_safetensors(holding(with_entry(nested))));
}

BOOST_AUTO_TEST_CASE(seeded_inputs_of_the_fuzzer_load_or_are_refused) {
  Random random(1);
  int loaded = 0;
  for (const char* name : {"one_stored.npz", "one_deflated.npz", "one.safetensors"}) {
    const std::string whole = contents(sample(name));
    for (int round = 0; round != 200; ++round) {
      std::vector<std::uint8_t> bytes(whole.begin(), whole.end());
      for (Index left = random.between(0, 2); left != 0; --left)
        bytes[static_cast<std::size_t>(random.between(0, std::ssize(bytes) - 1))] =
            static_cast<std::uint8_t>(random.between(0, 255));
      loaded += load_as_archive(bytes);
    }
  }
  BOOST_TEST((loaded > 150 && loaded < 600));
}

BOOST_AUTO_TEST_CASE(a_failed_save_leaves_the_old_file_whole) {
  holding("old");
  const auto permissions = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(file, permissions);
  const pl::AnyTensor a = Random(1).reals(pl::Shape<1>{9000});
  BOOST_TEST(refuses_a_full_disk([&] { pl::save_npz(file, {{"a", a}}); }));
  BOOST_TEST(refuses_a_full_disk([&] { pl::save_npz(file, {{"a", a}}, pl::compressed); }));
  BOOST_TEST(refuses_a_full_disk([&] { pl::save_safetensors(file, {{"a", a}}); }));
  CHECK_REFUSED("member 'a': it is given twice", pl::save_npz(file, {{"a", a}, {"a", a}}));
  CHECK_REFUSED("given twice", pl::save_safetensors(file, {{"a", a}, {"a", a}}));
  CHECK_REFUSED("member 'b': NumPy has no bfloat16",
                pl::save_npz(file, {{"a", a}, {"b", pl::Tensor<pl::bfloat16, 0>()}}));
  CHECK_REFUSED("has no complex128",
                pl::save_safetensors(file, {{"z", pl::Tensor<std::complex<double>, 0>()}}));
  CHECK_REFUSED("reserved", pl::save_safetensors(file, {{"__metadata__", a}}));
  CHECK_REFUSED("UTF-8", pl::save_safetensors(file, {{"\xff", a}}));
  CHECK_REFUSED("cannot add it", pl::save_npz(file, {{"\xff", a}}));
  CHECK_REFUSED("null character", pl::save_npz(file, {{std::string(1, '\0'), a}}));
  BOOST_TEST((contents(file) == "old" && file_count() == 1));
  pl::save_npz(file, {{"a", a}});
  BOOST_TEST((fs::status(file).permissions() == permissions && file_count() == 1));
}

BOOST_AUTO_TEST_SUITE_END()
