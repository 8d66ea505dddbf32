#pragma once

#include "ohmlens/meshes/mesh.h"

namespace ohmlens {

/// The faces of a mesh's boundary that electrodes of finite size cover.
class Contacts {
 public:
  struct Face {
    int electrode;
    std::vector<Position> corners;  // two in 2D, three in 3D
  };

  Contacts() = default;
  explicit Contacts(std::vector<Face> faces);

  /// Of electrodes; 0 where they are points.
  int size() const { return static_cast<int>(centres_.size()); }
  /// For a point inside a face of the boundary, of this mesh or a finer one; -1 for none.
  int electrode_at(const Position& point) const;
  const std::vector<Position>& centres() const { return centres_; }
  /// Of an electrode, on average: its length in 2D, or the root of its area.
  double width() const { return width_; }
  /// A contact's parameter is the conductivity of a film this thick, in m.
  double film_thickness() const { return 0.05 * width_; }

 private:
  std::vector<Face> faces_;
  std::vector<Position> centres_;
  double width_ = 0;
};

}  // namespace ohmlens
