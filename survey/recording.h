#pragma once

#include "ohmlens/survey/observations.h"
#include "ohmlens/survey/protocol.h"

namespace ohmlens {

inline constexpr int max_tank_electrodes = 256;

/// A name of named_patterns or of a MAT variable; `auto` tries the usual variables. Without a file
/// of its own, a variable is sought beside the voltages.
struct PatternSource {
  std::string name = "auto";
  std::string file;
};

struct RecordingOptions {
  PatternSource currents;
  PatternSource measurements;
  std::string voltages = "auto";  // the MAT variable
  double current_unit = 1;        // A, for an entry of 1 in a pattern
  double voltage_unit = 1;        // V
  bool rotates = false;           // the measurements of each pattern start at its source
  bool uses_driven = true;        // the readings on electrodes that carry current
  int n_electrodes = 0;           // 0 if the patterns are to tell
  int n_rings = 1;
};

/// The voltages of an EIT instrument: each current pattern in turn with all its measurements.
struct Recording {
  std::string file;
  std::string format;
  Protocol protocol;            // the largest current of each pattern is 1 A
  Vector amplitudes;            // of the patterns as they were driven, in A
  Matrix frames;                // readings x frames, in ohms; NaN where missing
  std::vector<bool> is_driven;  // of each reading
  /// Of each measurement as it was stated. Unless that is 0, it feels the instrument's ground.
  Vector sums;
  std::vector<std::string> notes;

  /// A pattern on other than two electrodes gets remote ones.
  Survey as_survey(const std::vector<Position>& electrodes) const;
};

/// From a MAT file or a text matrix. With no file, it has the patterns and no frames.
Recording load_recording(const std::string& file, const RecordingOptions& options);

/// Throws an InputError unless the two have the same readings.
void require_same_patterns(const Recording& recording, const Recording& other);

/// Each error is `relative` times its reading plus `floor` times the largest one.
Observations observations_of(const Recording& recording, const Vector& frame, double relative,
                             double floor, const RecordingOptions& options,
                             const std::vector<int>& excluded_electrodes = {});

}  // namespace ohmlens
