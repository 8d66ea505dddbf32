#include "ohmlens/meshes/delaunay.h"

#include <CGAL/Constrained_Delaunay_triangulation_2.h>
#include <CGAL/Delaunay_mesh_face_base_2.h>
#include <CGAL/Delaunay_mesh_size_criteria_2.h>
#include <CGAL/Delaunay_mesher_2.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Triangulation_vertex_base_with_info_2.h>

namespace ohmlens {
namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Triangulation = CGAL::Constrained_Delaunay_triangulation_2<
    Kernel,
    CGAL::Triangulation_data_structure_2<CGAL::Triangulation_vertex_base_with_info_2<int, Kernel>,
                                         CGAL::Delaunay_mesh_face_base_2<Kernel>>,
    CGAL::Exact_predicates_tag>;
using UniformCriteria = CGAL::Delaunay_mesh_size_criteria_2<Triangulation>;

constexpr double min_squared_sine = 0.22;  // of 28 degrees

Position position_of(const Kernel::Point_2& point) { return {point.x(), point.y(), 0}; }

/// CGAL's MeshingCriteria_2 with an edge length that varies.
struct GradedCriteria {
  using Quality = UniformCriteria::Quality;

  struct Is_bad {
    CGAL::Mesh_2::Face_badness operator()(const Quality& quality) const {
      return UniformCriteria(min_squared_sine).is_bad_object()(quality);
    }
    CGAL::Mesh_2::Face_badness operator()(const Triangulation::Face_handle& face,
                                          Quality& quality) const {
      const double length = edge_length(position_of(CGAL::centroid(
          face->vertex(0)->point(), face->vertex(1)->point(), face->vertex(2)->point())));
      return UniformCriteria(min_squared_sine, length).is_bad_object()(face, quality);
    }
    std::function<double(const Position&)> edge_length;
  };

  Is_bad is_bad_object() const { return is_bad; }
  Is_bad is_bad;
};

}  // namespace

Mesh delaunay_mesh(const std::vector<std::vector<Position>>& lines,
                   const std::function<double(const Position&)>& edge_length,
                   const std::vector<Position>& vertices) {
  Triangulation triangulation;
  for (const Position& vertex : vertices) {
    triangulation.insert({vertex.x(), vertex.y()});
  }
  for (const std::vector<Position>& line : lines) {
    std::vector<Kernel::Point_2> points;
    points.reserve(line.size());
    for (const Position& point : line) {
      points.emplace_back(point.x(), point.y());
    }
    triangulation.insert_constraint(points.begin(), points.end());
  }
  CGAL::refine_Delaunay_mesh_2(triangulation, GradedCriteria{{std::cref(edge_length)}});

  Mesh mesh;
  for (const auto vertex : triangulation.finite_vertex_handles()) {
    vertex->info() = static_cast<int>(mesh.vertices.size());
    mesh.vertices.push_back(position_of(vertex->point()));
  }
  for (const auto face : triangulation.finite_face_handles()) {
    for (int corner = 0; corner < 3 && face->is_in_domain(); ++corner) {
      mesh.corners.push_back(face->vertex(corner)->info());
    }
  }
  return mesh;
}

}  // namespace ohmlens
