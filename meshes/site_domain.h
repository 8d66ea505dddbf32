#pragma once

#include <optional>

#include "ohmlens/meshes/domain.h"
#include "ohmlens/meshes/electrode_cloud.h"
#include "ohmlens/meshes/mesh_options.h"

namespace ohmlens {

/// Graded simplices for a site. The cells at the electrodes resolve a top layer of the given
/// thickness.
Domain domain_of(const Site& site, const Survey& survey, const MeshOptions& options = {},
                 double top_thickness = infinity);

/// Finds the electrodes in the forward mesh, as is needed after each change to it.
void place_electrodes_in(Domain& domain, const Site& site, const Survey& survey);

/// The parameter cells of each kind of site, and which of them form the model that users see.
struct ParameterCells {
  Mesh mesh;
  std::function<bool(const Position&)> is_in_model;
};

/// What they are made from.
struct MeshRequest {
  const Site& site;
  const ElectrodeCloud& cloud;
  double depth;   // of the model under open ground
  double margin;  // of the model beside the electrodes
  double cell_size;
};

ParameterCells profile_cells(const MeshRequest& request);
ParameterCells volume_cells(const MeshRequest& request);
ParameterCells closed_cells(const MeshRequest& request);

/// The default depth of the model of open ground, in m.
double depth_sensed(const Site& site, const Survey& survey);

}  // namespace ohmlens
