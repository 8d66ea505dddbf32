#include "ohmlens/app/run/interrupt.h"

#include <atomic>
#include <csignal>
#include <ranges>

namespace ohmlens {
namespace {

std::atomic<bool> interrupted = false;

constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};

/// Schedulers and `timeout` send SIGTERM more than once.
void on_interrupt(int signal) {
  interrupted = true;
  if (signal == SIGINT) {
    std::signal(signal, SIG_DFL);
  }
}

}  // namespace

Interrupt::Interrupt() {
  interrupted = false;
  for (auto&& [signal, previous] : std::views::zip(signals, previous_handlers_)) {
    previous = std::signal(signal, on_interrupt);
    if (signal == SIGHUP && previous == SIG_IGN) {  // as under nohup
      std::signal(signal, SIG_IGN);
    }
  }
}

Interrupt::~Interrupt() {
  for (const auto& [signal, previous] : std::views::zip(signals, previous_handlers_)) {
    std::signal(signal, interrupted && signal != SIGINT ? SIG_IGN : previous);
  }
}

bool Interrupt::has_come() { return interrupted; }

}  // namespace ohmlens
