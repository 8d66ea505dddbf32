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
  std::string of_all;  // with the time steps and the IP values; version 1 lacks it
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
  /// None if the folder has none. Throws an InputError if it is damaged or of another run.
  std::optional<Found> load() const;

  void keep(const Checkpoint& checkpoint) const;
  void keep_step(const FinishedFit& step) const;
  /// What goes with the result. A finished one needs no steps.
  std::string text(bool is_finished) const;

 private:
  std::filesystem::path own_path() const;

  std::filesystem::path folder_;
  Fingerprint fingerprint_;
};

}  // namespace ohmlens
