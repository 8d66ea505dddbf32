#pragma once

#include <functional>

#include "ohmlens/meshes/site_domain.h"

namespace ohmlens {

/// Ground to be simulated: layers that follow the terrain, or any function of position.
struct Ground {
  std::vector<double> interface_depths;      // m, rising
  std::vector<double> layer_conductivities;  // S/m, from the top; one more than the interfaces
  /// S/m at a position in the user's coordinates. Used where there are no layers.
  std::function<double(const Position&)> conductivity;
  /// Over either, with their conductivities; a later one covers an earlier one.
  std::vector<std::pair<Region, double>> bodies;

  /// At a point of the site's meshes.
  double conductivity_at(const Site& site, const Position& point) const;
};

struct GroundModel {
  /// Every forward cell is a parameter cell.
  Domain domain;
  Vector conductivity;
};

/// Cuts the forward mesh along the ground's interfaces, for electrodes `spacing` apart.
GroundModel fill_domain(Domain domain, const Site& site, const Ground& ground, double spacing);

/// The mesh of `domain_of`, cut along the ground's interfaces.
GroundModel mesh_ground(const Site& site, const Survey& survey, const MeshOptions& options,
                        const Ground& ground);

}  // namespace ohmlens
