#pragma once

#include "ohmlens/base/options.h"
#include "ohmlens/survey/tanks/recording.h"
#include "ohmlens/survey/tanks/tank.h"

namespace ohmlens {

/// A name of named_patterns or of a MAT variable; `auto` tries the usual variables. Without a file
/// of its own, a variable is sought beside the voltages.
struct PatternSource {
  std::string name = "auto";
  std::string file;
  Matrix given;  // in memory, instead of both
};

struct RecordingOptions {
  PatternSource currents;
  PatternSource measurements;
  std::string voltages = "auto";
  std::string reference_voltages = "auto";
  bool rotates = false;
  double current_unit = 1;
  double voltage_unit = 1;
  int n_electrodes = 0;  // 0 if the patterns are to tell
  int n_rings = 1;

  void declare(OptionList& list) {
    list.text("Patterns/Currents", currents.name,
              "adjacent, opposite, skip N, trigonometric, or a MAT variable of electrodes x "
              "patterns. auto looks for Inj, Injref, CurrentPattern or currents.");
    list.path("Patterns/Currents file", currents.file,
              "A text matrix or MAT file of them, if they are not beside the voltages.");
    list.text("Patterns/Measurements", measurements.name,
              "The same, or `electrodes` for each one against the mean. auto looks for Mpat, "
              "MeasPattern or measurements.");
    list.path("Patterns/Measurements file", measurements.file, "As for the currents.");
    list.text("Patterns/Voltages", voltages,
              "The MAT variable. auto looks for Uel, Uelref, voltages or the only one.");
    list.text("Patterns/Reference voltages", reference_voltages,
              "The same, if it differs, in Data/Reference or, without that, in the data's own "
              "file. Several frames are averaged.");
    list.flag("Patterns/Rotating", rotates,
              "Whether the measurements of each pattern start at its source, rather than at the "
              "first.");
    list.number("Patterns/Current unit", current_unit, 1e-15, 1e6,
                "The amperes that an entry of 1 in a pattern stands for.");
    list.number("Patterns/Voltage unit", voltage_unit, 1e-15, 1e6,
                "The volts that a value of 1 stands for.");
  }
};

/// From a MAT file or a text matrix. With no file, it has the patterns and no frames.
Recording load_recording(const std::string& file, const RecordingOptions& options);
/// The same for voltages in memory, arranged as in a text matrix.
Recording recording_of(const Matrix& voltages, const RecordingOptions& options);

}  // namespace ohmlens
