#pragma once

#include <array>
#include <string>
#include <vector>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// The index of an electrode at infinity. Others count from 0.
inline constexpr int remote = -1;

/// Current flows from A to B; the resistance is (U_M - U_N) / I.
struct Quadrupole {
  int a = remote;
  int b = remote;
  int m = remote;
  int n = remote;

  std::array<int, 4> all() const { return {a, b, m, n}; }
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
  bool valid = true;
  int line = 0;
};

struct Survey {
  std::string file;
  std::string format;
  std::vector<Position> electrodes;
  std::vector<Position> topography;  // further points of the ground surface
  bool buried = false;               // the file gives depths below the surface
  std::vector<Reading> readings;
  std::vector<std::string> notes;  // what the reader assumed

  bool has_values() const;
};

/// One of the four terms of a reading: the potential at `receiver` of a current at `source`.
struct PolePair {
  int source;
  int receiver;
  double sign;
};

/// AM, AN, BM and BN, less those with a remote electrode.
std::vector<PolePair> pole_pairs(const Quadrupole& electrodes);

/// False if a pair is remote as a whole, or two of the electrodes lie at one place.
bool is_measurable(const Quadrupole& electrodes, const std::vector<Position>& positions);

}  // namespace ohmlens
