#pragma once

#include "ohmlens/output/figures/plate.h"

namespace ohmlens {

/// Things in space, in the user's coordinates.
struct Scene {
  struct Wall {
    Panel panel;  // of an upright section
    std::function<Position(const Pixel&)> place;
  };
  struct Body {
    Mesh surface;  // triangles
    double value;
  };

  Eigen::AlignedBox3d box;
  std::vector<Wall> walls;
  std::vector<Body> bodies;  // never beside walls
  std::vector<Position> electrodes;
};

/// In parallel projection, from a compass bearing and a height in degrees.
std::string perspective_of(const Scene& scene, const Pixel& viewpoint, const ColourBar& colours,
                           const Lettering& lettering, Figure::Format format);

}  // namespace ohmlens
