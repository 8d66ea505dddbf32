#pragma once

#include <algorithm>
#include <map>

#include "ohmlens/meshes/mesh.h"
#include "ohmlens/survey/geometry/site.h"

namespace ohmlens {

/// A model as the user gets to see it: without its padding, and with a value for each cell.
struct Model {
  Mesh mesh;
  Vector conductivity;  // S/m
  Vector coverage;
  std::vector<Position> electrodes;  // as in the survey; a site has its own
  std::optional<Site> site;          // none: the mesh's coordinates are the user's
  std::optional<Vector> true_conductivity;
  std::vector<int> regions;              // of a user's mesh
  std::map<std::string, Vector> fields;  // further values of the cells, by name
  double coverage_threshold = 0;         // below it the readings say little

  /// Whether a field is in ohm m, as the resistivity is.
  static bool is_a_resistivity(const std::string& name) {
    return name == "lower" || name == "upper" || name == "untrained";
  }
  /// As columns of a table: by name, but for those resistivities, which come last.
  std::vector<std::pair<std::string, Vector>> listed_fields() const {
    std::vector<std::pair<std::string, Vector>> list(fields.begin(), fields.end());
    std::ranges::stable_sort(list, {}, [](const auto& field) {
      return is_a_resistivity(field.first) + (field.first == "untrained");
    });
    return list;
  }
  Vector resistivity() const { return conductivity.cwiseInverse(); }
  Position to_user(const Position& point) const { return site ? site->to_user(point) : point; }
  /// In the user's coordinates.
  Position centre(int cell) const { return to_user(mesh.centre(cell)); }
};

}  // namespace ohmlens
