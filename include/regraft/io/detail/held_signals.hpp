// Puts off the signals that would end the process, with no handler installed.
#pragma once

#include <algorithm>
#include <array>
#include <csignal>

#include <pthread.h>

namespace regraft::detail {

/// They take effect when it ends. Those that the host handles, ignores or blocks are left to it.
class held_signals {
 public:
  held_signals() {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    sigemptyset(&held_);
    for (const int number : fatal) {
      struct sigaction action{};
      sigaction(number, nullptr, &action);
      if (action.sa_handler == SIG_DFL && sigismember(&blocked, number) == 0) sigaddset(&held_, number);
    }
    pthread_sigmask(SIG_BLOCK, &held_, nullptr);
  }
  held_signals(const held_signals&) = delete;
  held_signals& operator=(const held_signals&) = delete;
  ~held_signals() { pthread_sigmask(SIG_UNBLOCK, &held_, nullptr); }

  [[nodiscard]] bool any_arrived() const {
    sigset_t pending;
    sigpending(&pending);
    return std::ranges::any_of(fatal, [&](int number) {
      return sigismember(&held_, number) == 1 && sigismember(&pending, number) == 1;
    });
  }

 private:
  static constexpr std::array fatal{SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                    SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

  sigset_t held_{};
};

}  // namespace regraft::detail
