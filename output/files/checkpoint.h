#pragma once

#include <filesystem>

#include "ohmlens/study/inversion.h"

namespace ohmlens {

/// Equal for runs that take the same steps.
struct Fingerprint {
  /// The settings spell out the options that decide the first fit, and those that decide the rest.
  Fingerprint(const Problem& problem, const std::string& settings,
              const std::string& further_settings);

  std::string of_fit;
  /// With the IP values, and with none, one, ... and all of the time steps. Version 1 lacks it.
  std::vector<std::string> of_steps;
};

/// The checkpoint of a run in its output folder: a line of JSON, and one more for each finished fit
/// of a series. A reader finds a whole state, whenever the program is killed.
class CheckpointFile {
 public:
  CheckpointFile(std::filesystem::path folder, Fingerprint fingerprint);

  struct Found {
    Checkpoint checkpoint;
    bool is_of_the_result;  // that the folder holds
  };
  /// None if the folder has none. Throws an InputError if it is damaged, or of another run
  /// while that `must_match`. A series matches one that it goes on from.
  std::optional<Found> load(bool must_match = true) const;

  void keep(const Checkpoint& checkpoint) const;
  void keep_step(const FinishedFit& step) const;
  /// What goes with the result.
  std::string text() const;

 private:
  std::filesystem::path own_path() const;

  std::filesystem::path folder_;
  Fingerprint fingerprint_;
};

}  // namespace ohmlens
