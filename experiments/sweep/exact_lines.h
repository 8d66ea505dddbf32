#pragma once

#include <cstdint>

#include "ohmlens/study/inversion.h"

namespace ohmlens {

/// A line of electrodes 1 m apart over two layers or a vertical contact. Its readings are analytic,
/// with 2% noise, which the files of even seeds state.
struct ExactLine {
  std::string description;
  Survey survey;
  double first;     // ohm m: the top layer, or the left side
  double second;    // the other
  double boundary;  // the layer's thickness, or the contact's x
  bool is_contact;
};

/// Gives the readings their values, with the noise of this seed.
void measure(ExactLine& line, std::uint64_t seed, bool states_errors, double noise = 0.02);

/// The seed draws the array, 18 to 64 electrodes, and a contrast from 5:1 to 10,000:1.
ExactLine exact_line(std::uint64_t seed);

enum class Spoiling { some_readings, one_reading, one_electrode };

struct SpoiltLine {
  Survey survey;
  std::vector<Index> readings;  // the culprits
  std::optional<int> electrode;
  Survey without_culprits;  // which it marks as invalid
};

/// 2% of the readings off by 20 to 40%; one off by 10 times, in a third of the trials at the edge;
/// or 35% noise on one electrode.
SpoiltLine spoilt(const Survey& survey, Spoiling spoiling, std::uint64_t seed);

/// What is wrong with the inversion of a clean line; empty if nothing is.
std::string faults_of(const Inversion& inversion, const ExactLine& line);

/// Whether the readings are set aside, or the electrode is called suspect.
bool names_the_culprits(const Inversion& inversion, const SpoiltLine& line);

/// How far ln(resistivity) moves, over the cells that the clean line's picture does not fade.
struct Damage {
  double rms;
  double largest;

  bool is_small() const;
};

Damage damage_to(const Inversion& inversion, const Inversion& clean);

}  // namespace ohmlens
