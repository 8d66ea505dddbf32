#pragma once

#include <nlohmann/json_fwd.hpp>

#include <chrono>
#include <map>
#include <string>

#include "ohmlens/app/model_view.h"
#include "ohmlens/app/result_folder.h"
#include "ohmlens/app/settings.h"

namespace ohmlens {

/// What `invert` and `simulate` have to show.
struct Result {
  const Survey& survey;
  const Observations& data;
  const Vector& geometric_factors;  // empty where there are none
  Vector predicted;
  Outcome outcome;
  ModelView model;
  int iterations = 0;
  std::size_t pde_solves = 0;
  std::size_t factorizations = 0;
  std::size_t coverage_solves = 0;  // after the inversion, and not among its solves
  std::optional<double> model_error;
  std::map<std::string, std::string> files;  // further files, by name
};

/// One run, from the check of its output folder to its result files.
class Run {
 public:
  explicit Run(const Settings& settings);

  const Settings& settings() const { return settings_; }
  double seconds() const;
  /// Prints a line of progress on standard error, unless the run is quiet.
  void say(const std::string& line) const;
  /// Says what was assumed or found, and keeps it for the summary.
  void note(const std::vector<std::string>& notes);
  void finish(Result result);

 private:
  nlohmann::ordered_json summary_of(const Result& result) const;

  Settings settings_;
  ResultFolder folder_;
  std::vector<std::string> notes_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace ohmlens
