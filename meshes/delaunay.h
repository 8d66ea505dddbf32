#pragma once

#include <functional>

#include "ohmlens/meshes/mesh.h"

namespace ohmlens {

/// Triangles with angles above 28 degrees that fill what the lines enclose. The lines become edges
/// and their points and `vertices` vertices; no edge is longer than `edge_length` at its triangle's
/// centre.
Mesh delaunay_mesh(const std::vector<std::vector<Position>>& lines,
                   const std::function<double(const Position&)>& edge_length,
                   const std::vector<Position>& vertices = {});

}  // namespace ohmlens
