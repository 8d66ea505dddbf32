#pragma once

#include <string>

namespace ohmlens {

enum class Quantity {
  x,
  y,
  z,
  depth,
  tape,
  xa,
  ya,
  za,
  xb,
  yb,
  zb,
  xm,
  ym,
  zm,
  xn,
  yn,
  zn,
  half_ab,
  half_mn,
  ab,
  mn,
  geometric_factor,
  a,
  b,
  m,
  n,
  resistance,
  apparent_resistivity,
  voltage,
  current,
  relative_error,
  absolute_error,
  apparent_error,
  scatter,
  polarization,
  polarization_error,
  valid,
  overload,
  label,
  string,
  buried,
  is_remote,
  tx,
  rx,
  dx,
  site,
  other
};

/// The coordinate `axis` of electrode A, B, M or N.
inline Quantity position_of(int role, int axis) {
  return static_cast<Quantity>(static_cast<int>(Quantity::xa) + 3 * role + axis);
}

/// What the heading of a column says.
struct Heading {
  std::string text;
  std::string name;  // in lower case, without the unit and punctuation
  std::string unit;
  Quantity quantity = Quantity::other;

  /// Names may have units: `u/mV`, `u(mV)`, `u [mV]`, `u_mV` or `u mV`.
  static Heading of(const std::string& text);
  /// To SI; NaN for an unknown unit.
  double scale() const;
};

/// Without brackets, blanks and punctuation, and with Greek letters spelled out.
std::string plain_unit(std::string text);

/// To SI; NaN if `unit` is not one of the quantity.
double scale_of(Quantity quantity, const std::string& unit);

/// A plain unit as users write it.
std::string spelled(const std::string& unit);

/// For users; the first is the default.
std::string known_units(Quantity quantity);

/// For users.
std::string meaning_of(Quantity quantity);

/// mV/V and ms in their usual spelling, mrad for any angle, and any other as it is.
std::string polarization_unit(const std::string& text);

/// To that unit.
double polarization_scale(const std::string& text);

}  // namespace ohmlens
