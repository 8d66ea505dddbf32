#pragma once

#include <array>

namespace ohmlens {

/// While it lives, Ctrl-C, SIGTERM or the end of the terminal asks for the run to end after the
/// current step. A second Ctrl-C ends it at once.
class Interrupt {
 public:
  Interrupt();
  Interrupt(const Interrupt&) = delete;
  Interrupt& operator=(const Interrupt&) = delete;
  ~Interrupt();

  static bool has_come();

 private:
  std::array<void (*)(int), 3> previous_handlers_{};
};

}  // namespace ohmlens
