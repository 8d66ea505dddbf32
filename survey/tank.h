#pragma once

#include <string>
#include <vector>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// A closed polygon in plan. Distances run anticlockwise along it, and wrap round.
class Wall {
 public:
  /// The points may run either way. Throws an InputError if the sides cross.
  explicit Wall(std::vector<Position> points);
  static Wall circle(double radius);

  double length() const { return distances_.back(); }
  Position at(double distance) const;
  /// Of the wall's nearest point.
  double distance_of(const Position& point) const;
  /// The distances at which the wall turns sharply.
  std::vector<double> corners() const;
  /// Where a ray from the middle meets the wall, for an angle from the x axis in radians.
  double distance_towards(double angle) const;

 private:
  std::vector<Position> points_;  // the first again at the end
  std::vector<double> distances_;
};

/// An upright prism with rectangular electrodes on its wall. Its floor is at z = 0.
struct Tank {
  struct Electrode {
    double distance;  // of its centre along the wall
    double z;
  };

  Wall wall;
  double height;
  std::vector<Electrode> electrodes;
  double electrode_width;
  /// 0 if the electrodes span the whole height, which makes the problem plane.
  double electrode_height = 0;

  int dimension() const { return electrode_height > 0 ? 3 : 2; }
  /// For a point on the wall; -1 for none.
  int electrode_at(const Position& point) const;
};

struct TankOptions {
  double radius = 0;
  std::vector<Position> outline;  // instead of a radius
  std::vector<Position> centres;  // of the electrodes; if none, they are evenly spaced
  double height = 0;              // 0 is 1 m in a plane
  std::vector<double> rings;      // their heights; none in a plane
  double electrode_width = 0;     // 0 is half of the spacing
  double electrode_height = 0;    // 0 is the width
  double first_angle = 90;        // degrees
  bool is_clockwise = false;
};

/// Without a radius or an outline, the wall is a smooth curve through the centres.
Tank tank_of(const TankOptions& options, int n_electrodes);

}  // namespace ohmlens
