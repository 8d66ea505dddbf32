#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "ohmlens/base/types.h"

namespace ohmlens {

inline constexpr int max_electrodes = 100'000;
inline constexpr int max_readings = 10'000'000;
inline constexpr double max_coordinate = 1e9;  // m

/// The index of an electrode at infinity. Others count from 0.
inline constexpr int remote = -1;

/// Current flows from A to B; the resistance is (U_M - U_N) / I.
struct Quadrupole {
  int a = remote;
  int b = remote;
  int m = remote;
  int n = remote;

  std::array<int, 4> all() const { return {a, b, m, n}; }
  bool has_remote() const { return a == remote || b == remote || m == remote || n == remote; }
};

/// How a reading depends on time or on frequency.
struct Dispersion {
  struct Window {
    double start;          // s after the current is switched off
    double width;          // s
    double chargeability;  // in the survey's unit
  };
  struct Harmonic {
    double frequency;  // Hz
    double resistance;
    double phase;  // mrad
    double scatter = missing;
    double phase_error = missing;
  };

  std::vector<Window> decay;
  std::vector<Harmonic> spectrum;  // in the file's order
};

/// One row of a file, as stored there. What the file lacks is NaN.
struct Reading {
  Quadrupole electrodes;
  double resistance = missing;            // ohm; given, or voltage over current
  double apparent_resistivity = missing;  // ohm m
  double geometric_factor = missing;      // m
  double current = missing;               // A
  double relative_error = missing;
  double absolute_error = missing;  // ohm
  double scatter = missing;         // of the instrument's stacks, as a fraction
  double polarization = missing;    // chargeability or phase, in the survey's unit
  double polarization_error = missing;
  int line = 0;
  short part = 0;  // of a merged survey
  bool valid = true;
  std::shared_ptr<const Dispersion> dispersion;
};

/// How a file names an electrode: its string, or 0 without one, and its number.
using Label = std::pair<int, int>;

/// What a column of a file, or a run of them, was taken as.
struct ColumnUse {
  std::string name;
  std::string meaning;  // empty if it is not used
  std::string unit;
  bool is_unit_assumed = false;
};

struct Survey {
  std::string file;
  std::string format;
  std::vector<Position> electrodes;
  /// One for each electrode as long as their positions are unknown, and else empty.
  std::vector<Label> labels;
  /// One for each electrode if the file says which lie below the surface, and else empty.
  std::vector<bool> buried;
  bool numbers_electrodes = false;   // or else they are numbered in the order of their positions
  bool follows_tape = false;         // positions are distances along the ground, as on a cable
  bool counts_from_zero = false;     // in the file, so that each label is one more than there
  std::vector<Position> topography;  // further points of the ground surface
  std::vector<Reading> readings;
  std::string coordinate_system;     // of x and y; empty if they are local
  std::string polarization_unit;     // empty if the file does not say
  std::vector<std::string> parts;    // the files of a merged survey
  std::vector<std::string> sources;  // all files that were read, side tables too
  std::vector<std::string> sites;    // of a table of several soundings; this survey is the first
  std::vector<ColumnUse> columns;
  std::vector<std::string> notes;     // what was assumed
  std::vector<std::string> warnings;  // what seems wrong with the file
  std::vector<std::string> doubts;    // those warnings under which a model may be wrong yet fit

  bool has(double Reading::* quantity) const;
  bool has_values() const {
    return has(&Reading::resistance) || has(&Reading::apparent_resistivity);
  }
  bool is_sounding() const { return format == "sounding"; }
  bool has_positions() const { return labels.empty(); }
  bool has_buried_electrodes() const;
  bool is_buried(int electrode) const { return !buried.empty() && buried[electrode]; }
  bool has_phases() const { return polarization_unit == "mrad"; }
  /// As its IP values, which only the resistances make chargeabilities.
  bool has_secondary_potentials() const { return polarization_unit == "V/A"; }
  const std::string& file_of(const Reading& reading) const {
    return parts.empty() ? file : parts[reading.part];
  }
  /// Gives every electrode in the readings the index `new_index[old index]`.
  void renumber(const std::vector<int>& new_index);
};

/// One of the four terms of a reading: the potential at `receiver` of a current at `source`.
struct PolePair {
  int source;
  int receiver;
  double sign;
};

/// AM, AN, BM and BN, less those with a remote electrode.
class PolePairs {
 public:
  explicit PolePairs(const Quadrupole& electrodes) {
    const auto [a, b, m, n] = electrodes;
    for (const PolePair pair : {PolePair{a, m, 1}, {a, n, -1}, {b, m, -1}, {b, n, 1}}) {
      if (pair.source != remote && pair.receiver != remote) {
        pairs_[size_++] = pair;
      }
    }
  }

  int size() const { return size_; }
  const PolePair* begin() const { return pairs_.data(); }
  const PolePair* end() const { return begin() + size_; }

 private:
  std::array<PolePair, 4> pairs_{};
  int size_ = 0;
};

/// False if a pair is remote as a whole, or two of the electrodes lie at one place.
bool is_measurable(const Quadrupole& electrodes, const std::vector<Position>& positions);

/// Those of the measurable readings, in rising order.
std::vector<int> electrodes_in_use(const Survey& survey);

/// 9999, 99999.99 and the like, from three nines on.
bool is_run_of_nines(double value);

/// Throws an InputError unless there are readings, and all indices, lengths and positions are
/// sound. The readers give no other surveys, but a caller may.
void require_consistent(const Survey& survey);

/// Throws an InputError that says how to supply them.
void require_positions(const Survey& survey);

}  // namespace ohmlens
