// Prints the default thread count, with the working directory in place of `/`.

#include <fcntl.h>

#include <cstdio>
#include <pleat/core/threads.hpp>

// The library reads control groups through this, and writes nothing.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" std::FILE* fopen(const char* path, const char* /*mode*/) {
  const int file = open(*path == '/' ? path + 1 : path, O_RDONLY | O_CLOEXEC);
  return file < 0 ? nullptr : fdopen(file, "r");
}

int main() { std::printf("%d\n", pleat::num_threads()); }
