#pragma once

#include "ohmlens/solver/minimize.h"

namespace ohmlens {

/// While it lives, a first Ctrl-C asks for the run to end after the current step.
class Interrupt {
 public:
  Interrupt();
  ~Interrupt();

  Control control() const;

 private:
  void (*previous_handler_)(int);
};

}  // namespace ohmlens
