#pragma once

#include <array>
#include <optional>
#include <set>
#include <vector>

#include "ohmlens/base/options.h"
#include "ohmlens/base/types.h"

namespace ohmlens {

/// The errors that readings get, and which readings are set aside.
struct Screening {
  double relative_error = 0;
  std::optional<double> max_error;
  std::optional<double> max_factor;
  std::vector<int> excluded_electrodes;  // counted from 0
  std::optional<double> error_floor;
  bool uses_driven = true;
  double error_of_steps = 0;
  double change_error = 0.02;
  std::optional<double> absolute_error;
  double frequency = 1;                            // Hz
  std::set<std::array<int, 4>> excluded_readings;  // by their electrodes A, B, M and N

  void declare(OptionList& list) {
    list.number("Data/Relative error", relative_error, 0, 1,
                "A fraction that replaces all other errors. With 0 they come from the file or from "
                "its reciprocals, and else are 3%, plus 100 microvolts where the current is known. "
                "gauss-newton estimates the last two anew from its residuals. "
                "In a tank they are 1%, or 0.2% against a reference.");
    list.number(
        "Data/Absolute error", absolute_error, 0, 1e15, "auto",
        "Of a survey: ohms that are added to the error of every reading, so that those near "
        "zero do not dominate. They replace the 100 microvolts, or the reciprocals' constant "
        "part.");
    list.number("Data/Error floor", error_floor, 0, 1, "auto",
                "In a tank: the fraction of the largest reading that is added to every error. auto "
                "is 0.001, or 0.0002 against a reference.");
    list.number("Data/Max error", max_error, 0, 1, "none",
                "Sets aside the readings whose stated error, stacking scatter or reciprocal "
                "difference is above this fraction.");
    list.number("Data/Max geometric factor", max_factor, 0, 1e30, "none",
                "Sets aside the readings whose factor is larger than this in size, in m.");
    list.add(electrode_list(
        "Data/Exclude electrodes", excluded_electrodes,
        "Sets aside the readings on these electrodes, numbered as in predicted.csv."));
    list.number("Data/Frequency", frequency, 1e-6, 1e9,
                "Of a spectrum, the readings at the frequency nearest to this are used, in Hz.");
    list.flag("Patterns/Use driven", uses_driven,
              "Whether readings on the electrodes that carry the current are fitted.");
    list.number("Series/Relative error", error_of_steps, 0, 1,
                "Of a survey's time steps, where steady errors cancel. With 0 each step has its "
                "own errors.");
    list.number("Series/Change error", change_error, 0, 1,
                "In a tank: the fraction of a reading's change since the reference that is added "
                "to its error.");
  }

  /// The excluded electrodes. Throws an InputError for one that is not among so many.
  const std::vector<int>& excluded_among(Index count) const;

 private:
  static Option electrode_list(const std::string& key, std::vector<int>& electrodes,
                               const std::string& meaning);
};

}  // namespace ohmlens
