#pragma once

#include <functional>
#include <map>

#include "ohmlens/meshes/contacts.h"
#include "ohmlens/meshes/locate.h"
#include "ohmlens/meshes/parameter_layout.h"

namespace ohmlens {

/// The runs of a sounding's readings that have an unknown factor in common.
struct Shifts {
  std::map<std::vector<int>, int> segment_of;  // by the electrodes M and N, rising; -1 for none
  std::vector<double> half_lengths;            // the longest MN/2 of each segment
};

/// Everything geometric that a forward model needs.
struct Domain {
  Mesh forward_mesh;
  /// Covers the same ground, and the cells of the forward mesh nest in its cells.
  Mesh parameter_mesh;
  /// The first parameter cells form the model that users see. The rest pad it towards infinity.
  int n_model_cells = 0;
  /// For each forward cell: the parameter cell that holds it.
  std::vector<int> parameter_of_cell;
  /// For each electrode, in a mesh of boxes: its vertex of the forward mesh.
  std::vector<int> electrode_vertices;
  /// Whether a boundary point lies where the mesh cuts off endless ground. Empty for a closed body.
  /// No current crosses the rest of the boundary.
  std::function<bool(const Position&)> is_far;
  /// Where the sources appear to be, seen from the far boundary.
  Position centre = Position::Zero();
  /// For each electrode, in a mesh of simplices: its place, with no cell if no reading uses it.
  std::vector<MeshPoint> electrode_points;
  /// For each parameter cell of a user's mesh: its physical tag.
  std::vector<int> regions;
  /// Instead of points, for the complete electrode model. Each adds a parameter after the cells'.
  Contacts contacts;
  /// Over layers; these parameters take the place of the contacts.
  Shifts shifts;

  ParameterLayout layout() const {
    return {n_model_cells, parameter_mesh.n_cells(),
            contacts.size() + std::ssize(shifts.half_lengths)};
  }
  Mesh model_mesh() const { return submesh(parameter_mesh, first_numbers(n_model_cells)); }
};

}  // namespace ohmlens
