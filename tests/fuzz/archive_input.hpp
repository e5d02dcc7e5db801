#pragma once

#include <pleat/interop/npz.hpp>
#include <pleat/interop/safetensors.hpp>

#include "fuzz/file_input.hpp"

namespace testing {

/// Tries the bytes as each kind of archive, and returns how many members loaded. It throws if a
/// reader does anything but load or refuse.
inline int load_as_archive(std::span<const std::uint8_t> bytes) {
  const std::string path = file_holding(bytes);
  int loaded = 0;
  const auto may_refuse = [](const auto& work) {
    try {
      work();
    } catch (const pleat::Error&) {
      return;
    }
  };
  const auto load_all = [&](const pleat::Archive& archive) {
    for (const std::string& name : archive.names()) {
      may_refuse([&] {
        const pleat::AnyTensor member = archive[name];
        ++loaded;
        member.as<std::complex<double>, 3>();
      });
    }
  };
  may_refuse([&] { load_all(pleat::load_npz(path)); });
  may_refuse([&] { load_all(pleat::load_safetensors(path)); });
  return loaded;
}

}  // namespace testing
