#pragma once

#include <Eigen/Geometry>

#include <functional>
#include <optional>

#include "ohmlens/survey/outline.h"
#include "ohmlens/survey/profile.h"

namespace ohmlens {

enum class Shape {
  profile,  // open ground that is uniform across a line (2.5D)
  volume,   // open ground in 3D
  outline,  // a long closed body, in the plane of its ring of electrodes (2.5D)
  column    // a closed upright prism in 3D
};

struct GeometryOptions {
  std::optional<Shape> shape;
  std::optional<double> surface;  // z of the ground over boreholes, or of a column's top
  std::optional<double> bottom;   // z of a column's base
  std::optional<double> water_level;
};

/// The body under study and its electrodes, in the coordinates of its meshes. These have a local
/// origin, and in 2D are (x, y, 0).
struct Site {
  Shape shape = Shape::volume;
  Position origin = Position::Zero();
  Eigen::Matrix3d axes = Eigen::Matrix3d::Identity();  // of the meshes, in the user's coordinates
  std::vector<Position> electrodes;                    // numbered as in the survey
  std::vector<int> spread;                             // those in use, less any distant poles
  /// Below the ground or the top of a column; 0 in an outline.
  std::function<double(const Position&)> depth_of;
  bool is_flat = true;
  std::optional<Profile> profile;
  std::optional<Outline> outline;
  double column_height = 0;           // its top is at z = 0
  std::vector<std::string> notes;     // what was assumed
  std::vector<std::string> warnings;  // where that is in doubt

  bool is_closed() const { return shape == Shape::outline || shape == Shape::column; }
  int dimension() const { return shape == Shape::volume || shape == Shape::column ? 3 : 2; }
  Position to_user(const Position& point) const { return origin + axes * point; }
  Position from_user(const Position& point) const { return axes.transpose() * (point - origin); }
  /// What users see added to the distance along a profile: x, if the line follows that axis.
  double shown_offset() const { return axes(0, 0) == 1 ? origin.x() : 0; }
  /// Of the spread.
  Eigen::AlignedBox3d bounds() const;
};

/// One height per position is terrain, stacked positions are boreholes, and a ring is a closed
/// body, unless the options or the survey say otherwise. Marks the buried electrodes in the survey,
/// and adds the ground above them to its topography.
Site settle_site(Survey& survey, const GeometryOptions& options = {});

}  // namespace ohmlens
