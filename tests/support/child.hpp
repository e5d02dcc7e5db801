#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>

namespace testing {

/// Whether `body` returns true in a child process, in time.
inline bool passes_in_child(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    // Boost.Test's own handler would go on with the suite.
    static_cast<void>(signal(SIGALRM, SIG_DFL));
    alarm(120);
    _exit(body() ? 0 : 1);
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace testing
