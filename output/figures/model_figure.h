#pragma once

#include "ohmlens/output/figures/colour_bar.h"
#include "ohmlens/output/figures/sections.h"

namespace ohmlens {

/// The values of a model's cells, on one colour scale.
struct Painting {
  std::vector<std::pair<std::string, Vector>> panels;  // with their captions
  std::string label;                                   // of the colour bar
  ColourScale scale = ColourScale::logarithmic;
  bool fades = true;               // where the coverage is poor
  bool starts_with_truth = false;  // which does not
  Eigen::ArrayX<bool> marks;       // of cells in the first panel; may be empty
};

/// Full colour down to the coverage's threshold, and a quarter of it at a tenth of that.
double opacity_of(const Model& model, int cell);

/// The section or plane, or slices of a volume, for each panel.
std::string model_figure(const Model& model, const std::vector<std::vector<Section>>& sections,
                         const Painting& painting, const std::string& title, Figure::Format format);

}  // namespace ohmlens
