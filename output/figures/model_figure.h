#pragma once

#include "ohmlens/output/figures/plate.h"

namespace ohmlens {

/// The values of a model's cells, on one colour scale.
struct Painting {
  std::vector<std::pair<std::string, Vector>> panels;  // with their captions
  std::string label;                                   // of the colour bar
  ColourScale scale = ColourScale::logarithmic;
  bool fades = true;               // where the coverage is poor
  bool starts_with_truth = false;  // which does not
  Eigen::ArrayX<bool> marks;       // of cells in the first panel; may be empty
  bool shows_cells = false;        // or else contours
};

/// One for each section and each of the painting's panels. Slices that belong side by side stay
/// so. The panels of a single section stand beside each other unless it is wide, and they are few.
PanelRows panels_of(const Model& model, const Sections& sections, const Painting& painting);

std::string model_figure(const Model& model, const Sections& sections, const Painting& painting,
                         const std::string& title, Figure::Format format);

}  // namespace ohmlens
