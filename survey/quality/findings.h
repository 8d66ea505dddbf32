#pragma once

#include "ohmlens/survey/quality/observations.h"

// What the user is told about bad readings.

namespace ohmlens {

/// One word, for tables.
const char* name_of(Flaw flaw);
const char* describe(Flaw flaw);
/// Whether the survey's layout or the user has ruled the reading out, whatever was measured.
bool is_of_the_plan(Flaw flaw);

/// Those that occur, with the number of their readings.
std::vector<std::pair<Flaw, Index>> count_flaws(const Observations& data);

/// For each flaw that occurs: how many readings have it, and where the first is.
std::vector<std::string> set_aside_notes(const Observations& data, const Survey& survey);

struct SuspectElectrode {
  int electrode;
  int n_readings;
  int n_suspect;
};

/// The electrodes most of whose readings are flawed or, if there are predictions, more than three
/// times the common scatter from them. Neighbours are not blamed for the readings that they share.
std::vector<SuspectElectrode> suspect_electrodes(const Observations& data, const Survey& survey,
                                                 const Vector& predicted = {});

std::string describe(const SuspectElectrode& suspect, const Survey& survey);

}  // namespace ohmlens
