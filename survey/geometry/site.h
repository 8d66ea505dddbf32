#pragma once

#include <Eigen/Geometry>

#include <functional>
#include <optional>

#include "ohmlens/base/options.h"
#include "ohmlens/survey/geometry/burial.h"
#include "ohmlens/survey/geometry/outline.h"
#include "ohmlens/survey/geometry/profile.h"

namespace ohmlens {

enum class Shape {
  profile,  // open ground that is uniform across a line (2.5D)
  volume,   // open ground in 3D
  outline,  // a long closed body, in the plane of its ring of electrodes (2.5D)
  column,   // a closed upright column in 3D, which may taper
  layered   // open ground that varies only with depth
};

struct GeometryOptions {
  std::optional<Shape> shape;
  std::optional<double> surface;
  std::optional<double> bottom;
  std::optional<double> water_level;
  std::optional<SteepChains> steep_chains;

  void declare(OptionList& list) {
    list.choice("Geometry/Type", shape, "auto|profile|volume|outline|column|layered",
                "Open ground that is uniform across a line (2.5D) or varies in 3D; a closed "
                "body, either long and in the plane of a ring of electrodes (2.5D) or an upright "
                "column in 3D; or level layers, for a sounding or one borehole.");
    list.number("Geometry/Surface", surface, -max_coordinate, max_coordinate, "auto",
                "The z of level ground, under which all lower electrodes are buried; or of a "
                "column's top.");
    list.number("Geometry/Bottom", bottom, -max_coordinate, max_coordinate, "auto",
                "The z of a column's base.");
    list.number("Geometry/Water level", water_level, -max_coordinate, max_coordinate, "none",
                "The z of the water over lower electrodes. The water is part of the model.");
    list.choice("Geometry/Steep parts", steep_chains, "auto|boreholes|terrain",
                "What electrodes that follow one another at over 52 degrees stand in or on. auto "
                "refuses a survey that could be either.");
  }

  bool is_layered_for(const Survey& survey) const {
    return shape ? shape == Shape::layered : survey.is_sounding();
  }
  bool allows_profile() const { return shape.value_or(Shape::profile) == Shape::profile; }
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
  double column_height = 0;  // its top is at z = 0
  double taper = 0;  // of a column: its width at z is 1 + taper x z times that of the outline
  /// The file's y was taken as the height, though it could be a position on flat ground.
  bool may_be_a_map = false;
  std::vector<std::string> notes;     // what was assumed
  std::vector<std::string> warnings;  // where that is in doubt

  bool is_closed() const { return shape == Shape::outline || shape == Shape::column; }
  bool is_layered() const { return shape == Shape::layered; }
  /// Of the meshes; layers are a stack of rectangles.
  int dimension() const { return shape == Shape::volume || shape == Shape::column ? 3 : 2; }
  Position to_user(const Position& point) const { return origin + axes * point; }
  Position from_user(const Position& point) const { return axes.transpose() * (point - origin); }
  /// A profile's distance as users see it: x if the line follows that axis, and else from the end
  /// with the lower electrode number.
  double shown_distance(double in_mesh) const;
  double distance_in_mesh(double shown) const;
  /// Whether the shown distance runs against the mesh's.
  bool is_shown_reversed() const;
  /// Where a profile's shown distance starts and ends, as in "north-west".
  std::array<const char*, 2> compass_points() const;
  /// Of the spread.
  Eigen::AlignedBox3d bounds() const;
};

/// One height per position is terrain, stacked positions are boreholes, and a ring is a closed
/// body, unless the options or the survey say otherwise. Marks the buried electrodes in the survey,
/// and adds the ground above them to its topography.
Site settle_site(Survey& survey, const GeometryOptions& options = {});

}  // namespace ohmlens
