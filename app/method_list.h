#pragma once

#include "ohmlens/app/settings.h"
#include "ohmlens/solver/catalogue.h"

namespace ohmlens {

/// An optimizer with its settings.
struct ChosenMethod {
  std::string name;
  std::string changes;  // to the Optimizer section, as written: empty, or " (Key = value)"
  Tuning tuning;
  Stopping stop;
};

/// Reads a list such as "rbfgs (Sketch = svd, Sketch size = 5), bfgs".
std::vector<ChosenMethod> parse_methods(const std::string& list, const Settings& settings);

}  // namespace ohmlens
