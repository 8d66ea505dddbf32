#pragma once

#include <optional>

#include "ohmlens/meshes/mesh.h"
#include "ohmlens/survey/profile.h"

namespace ohmlens {

/// A model as the user gets to see it.
struct ModelView {
  Mesh mesh;
  Vector conductivity;
  Vector coverage;
  std::vector<Position> electrodes;  // as in the survey; a profile has its own
  std::optional<Profile> profile;    // none: the mesh's coordinates are the user's
  std::optional<Vector> true_conductivity = {};

  Position to_user(const Position& point) const {
    return profile ? profile->to_user(point) : point;
  }
};

/// A VTK unstructured grid with the cell data resistivity, conductivity and coverage.
std::string model_vtu(const ModelView& model);

/// The section or plane, or two slices of a volume, coloured by resistivity.
std::string model_png(const ModelView& model, const std::string& title);

std::string model_csv(const ModelView& model);

}  // namespace ohmlens
