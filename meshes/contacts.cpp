#include "ohmlens/meshes/contacts.h"

#include <Eigen/Geometry>

#include <algorithm>
#include <cmath>

namespace ohmlens {
namespace {

double size_of(const std::vector<Position>& corners) {
  const Position side = corners[1] - corners[0];
  return corners.size() == 2 ? side.norm() : side.cross(corners[2] - corners[0]).norm() / 2;
}

/// The pieces into which a point splits a face add up to it only if the point lies in it.
bool holds(std::vector<Position> corners, const Position& point) {
  const double whole = size_of(corners);
  double pieces = 0;
  for (Position& corner : corners) {
    const Position kept = std::exchange(corner, point);
    pieces += size_of(corners);
    corner = kept;
  }
  return pieces <= (1 + 1e-8) * whole;
}

}  // namespace

Contacts::Contacts(std::vector<Face> faces) : faces_(std::move(faces)) {
  const int count = std::ranges::max(faces_, {}, &Face::electrode).electrode + 1;
  centres_.assign(count, Position::Zero());
  Vector sizes = Vector::Zero(count);
  for (const auto& [electrode, corners] : faces_) {
    const double size = size_of(corners);
    sizes[electrode] += size;
    for (const Position& corner : corners) {
      centres_[electrode] += size / corners.size() * corner;
    }
  }
  for (int electrode = 0; electrode < count; ++electrode) {
    centres_[electrode] /= sizes[electrode];
  }
  width_ = faces_[0].corners.size() == 2 ? sizes.mean() : std::sqrt(sizes.mean());
}

int Contacts::electrode_at(const Position& point) const {
  for (const auto& [electrode, corners] : faces_) {
    const double reach = std::max((corners[1] - corners[0]).squaredNorm(),
                                  (corners.back() - corners[0]).squaredNorm());
    if ((point - corners[0]).squaredNorm() <= reach && holds(corners, point)) {
      return electrode;
    }
  }
  return -1;
}

}  // namespace ohmlens
