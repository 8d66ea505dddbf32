#pragma once

#include <functional>

#include "ohmlens/meshes/mesh.h"

// Refinement of simplices by splitting edges. New cells nest in old ones and inherit their entry of
// `labels`; old vertices keep their numbers.

namespace ohmlens {

/// Bisects the coarse cells at their longest edges, and their neighbours as far as needed to leave
/// no hanging vertex. Each further pass tests the new cells.
void bisect_while(Mesh& mesh, std::vector<int>& labels, const std::function<bool(int)>& is_coarse,
                  int max_passes = std::numeric_limits<int>::max());

/// Bisects until no cell has an edge longer than `edge_length` at its centre.
void refine(Mesh& mesh, std::vector<int>& labels,
            const std::function<double(const Position&)>& edge_length);

/// Splits every edge at one of the vertices, at this fraction of its length from there.
void split_round(Mesh& mesh, std::vector<int>& labels, const std::vector<int>& vertices,
                 double fraction);

/// Makes the mesh follow the contours at `levels` of a function that is linear on each cell, with
/// `values` at the vertices. Returns, for each cell, the number of levels below it.
std::vector<int> cut_along_contours(Mesh& mesh, std::vector<int>& labels,
                                    std::vector<double> values, const std::vector<double>& levels);

/// Makes the mesh follow the jumps of a function, with at most one cut through each edge. A jump
/// within `margin` of its length from an end is left there, which avoids slivers.
void cut_along_jumps(Mesh& mesh, std::vector<int>& labels,
                     const std::function<double(const Position&)>& function, double margin = 1e-6);

}  // namespace ohmlens
