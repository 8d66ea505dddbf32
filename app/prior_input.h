#pragma once

#include "ohmlens/app/problem.h"

namespace ohmlens {

/// The regions and interfaces of the Prior section, in the coordinates of a site's meshes.
class Zones {
 public:
  Zones(const Settings& settings, const Site& site);

  /// What the mesh should follow.
  std::vector<Region> boundaries() const;
  /// Shapes the problem's roughness, map, start and first guess, by these and the rest of the
  /// section.
  void apply(Run& run, Problem& problem) const;

 private:
  struct Zone {
    std::string text;
    Region region;  // empty for a tag of the user's mesh
    int tag = 0;
    double resistivity = missing;  // if it is fixed
    Region extent;                 // where an interface is known; empty for everywhere
  };

  Zone zone_of(const std::string& text, const std::string& key) const;
  Zone interface_in(const std::string& file) const;

  const Settings& settings_;
  const Site& site_;
  std::vector<Zone> zones_;
};

}  // namespace ohmlens
