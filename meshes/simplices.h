#pragma once

#include "ohmlens/meshes/mesh.h"

namespace ohmlens {

/// Splits a triangle or quadrangle, or in 3D a tetrahedron, pyramid, prism or hexahedron, with its
/// corners in Gmsh's order. Every cut starts at the lowest vertex number, so neighbours agree.
void append_simplices(Mesh& mesh, std::span<const int> corners);

/// Turns the simplices that are oriented negatively.
void orient(Mesh& mesh);

/// From the first of the fixed values to the last through all of them, in steps of at most `step`.
std::vector<double> subdivided(std::vector<double> fixed, double step);

/// Tetrahedra that fill the prisms over a mesh of triangles, between rising levels of z.
Mesh extrude(const Mesh& triangles, const std::vector<double>& levels);

}  // namespace ohmlens
