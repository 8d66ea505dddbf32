#pragma once

#include "ohmlens/survey/survey.h"

namespace ohmlens {

/// Gathers the windows of one reading's decay, each after the last.
class Decay {
 public:
  /// In seconds, as the widths are.
  explicit Decay(double delay) : end_(delay) {}

  /// A window without a width or a value is passed over.
  void add(double width, double chargeability);
  /// A reading without an IP value gets the mean over the time of the windows.
  void attach_to(Reading& reading) const;

 private:
  double end_;
  std::vector<Dispersion::Window> windows_;
};

/// Gives a reading its spectrum, and the values at its first frequency.
void attach_spectrum(Reading& reading, std::vector<Dispersion::Harmonic> spectrum);

/// Those of all spectra, rising.
std::vector<double> frequencies_of(const Survey& survey);

/// Gives the readings of a spectrum their values at the frequency nearest to this, with a note.
void select_frequency(Survey& survey, double frequency);

/// Makes one reading of those that are the same but for their frequency.
void join_spectra(Survey& survey);

/// Polarizable ground has phases of one sign, but programs differ on which. 0 if none prevails.
double usual_phase_sign(const Survey& survey);

/// Turns the phases so that most have this sign, and returns whether it had to.
bool orient_phases(Survey& survey, double sign);

}  // namespace ohmlens
