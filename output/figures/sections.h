#pragma once

#include "ohmlens/output/figures/section_image.h"
#include "ohmlens/study/model.h"

namespace ohmlens {

/// What one plot of a model shows, in its own two coordinates.
struct Section {
  struct Line {
    std::vector<Pixel> points;  // with gaps at NaN
    bool is_dashed = false;
    double width = 1.8;
    Colour colour = ink;
  };
  struct Label {
    std::string text;
    Pixel place;
    Pixel anchor;
  };
  /// Resistivities down one borehole, from the top.
  struct Borehole {
    std::vector<Pixel> places;
    std::vector<double> values;
  };

  std::vector<int> cells;
  std::vector<std::vector<Pixel>> outlines;
  std::vector<Pixel> electrodes;
  Pixel low;
  Pixel high;
  std::string horizontal_label;
  std::string vertical_label;
  std::string caption;
  std::array<std::string, 2> ends;  // of an upright one, left and right
  bool is_upright = false;
  std::vector<Pixel> window;  // if any, nothing is shown outside it
  std::function<Position(const Pixel&)> in_mesh = nullptr;
  std::shared_ptr<const SectionImage> image;  // none if it can only show its cells

  std::vector<Line> lines;
  std::vector<Label> labels;
  std::vector<Borehole> boreholes;
  std::vector<std::string> key;  // to those
};

using Sections = std::vector<std::vector<Section>>;  // row by row

/// Where a model of open ground is cut. What is left out is chosen to suit it.
struct Cuts {
  std::optional<double> depth;                    // down to which upright sections reach
  std::vector<double> slices;                     // depths of a volume
  std::vector<std::array<Position, 2>> uprights;  // their ends, in the mesh's coordinates
};

/// The whole of a 2D model, or slices through a volume.
Sections sections_of(const Model& model, const Cuts& cuts = {});

/// Of open ground: round the electrodes, and down to the depth or to where the readings fail.
Eigen::AlignedBox3d box_in_view(const Model& model, std::optional<double> depth);

/// Of a volume: along the long side of the electrodes, through the anomalies.
std::array<Position, 2> usual_upright(const Model& model);

/// So many round depths, down to where the readings fail.
std::vector<double> slice_depths(const Model& model, int count);

}  // namespace ohmlens
