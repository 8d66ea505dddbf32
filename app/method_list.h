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

/// The last field of a row of history.csv. Only a comparison has one, so that other tables are
/// numbers.
inline std::string method_field(const std::string& label, bool is_comparison) {
  return !is_comparison                         ? ""
         : label.find(',') == std::string::npos ? ',' + label
                                                : ",\"" + label + '"';
}

Tuning tuning_of(const OptimizerSettings& settings);
Stopping stopping_of(const OptimizerSettings& settings);

}  // namespace ohmlens
