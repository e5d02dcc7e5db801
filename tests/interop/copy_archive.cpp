// `copy_archive FROM TO [compressed]` loads an archive and saves it, each in the format that its
// name ends with. `archive_round_trip.py` runs it.

#include <iostream>
#include <pleat/interop/npz.hpp>
#include <pleat/interop/safetensors.hpp>

namespace pl = pleat;

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: copy_archive FROM TO [compressed]");
  const std::filesystem::path from = argv[1];
  const std::filesystem::path to = argv[2];
  const pl::Archive archive = from.extension() == ".npz"
                                  ? pl::load_npz(from, {.member_bytes = pl::Index{1} << 33U})
                                  : pl::load_safetensors(from);
  pl::NamedTensors members;
  for (const std::string& name : archive.names()) members.emplace_back(name, archive[name]);
  if (to.extension() == ".npz") {
    pl::save_npz(to, members, argc > 3 ? pl::compressed : pl::Compression::none);
  } else {
    pl::save_safetensors(to, members, archive.metadata());
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
