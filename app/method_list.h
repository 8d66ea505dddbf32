#pragma once

#include "ohmlens/app/settings.h"
#include "ohmlens/solver/catalogue.h"

namespace ohmlens {

struct ChosenMethod {
  std::string name;
  std::string changes;  // as written: empty, or " (Key = value)"
  Settings settings;    // with those changes
};

/// Reads a list such as "rbfgs (Sketch = svd, Sketch size = 5), bfgs". The keys are those of the
/// Optimizer and Sampling sections.
std::vector<ChosenMethod> parse_methods(const std::string& list,
                                        const std::vector<std::string>& names,
                                        const Settings& settings);

/// A method's name and changes, quoted if they hold a comma.
inline std::string csv_field(const std::string& label) {
  return label.find(',') == std::string::npos ? label : '"' + label + '"';
}

Tuning tuning_of(const OptimizerSettings& settings);
Stopping stopping_of(const OptimizerSettings& settings);

}  // namespace ohmlens
