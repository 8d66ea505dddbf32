#pragma once

#include "ohmlens/output/figures/colour_bar.h"
#include "ohmlens/output/figures/sections.h"

namespace ohmlens {

/// Values on a section. What it points to must outlive it.
struct Panel {
  const Section* section;
  const Vector* values;
  std::string caption;
  const Model* fading = nullptr;  // whose coverage pales the colours
  bool shows_cells = false;       // or else contours
  Eigen::ArrayX<bool> marks;      // of cells; may be empty
};

using PanelRows = std::vector<std::vector<Panel>>;

/// What stands round the plots of a figure.
struct Lettering {
  std::string title;
  std::string footnote;
  std::optional<double> exaggeration;  // of upright sections; none keeps flat ones legible
};

/// Of a cell's colour: less where the readings say little.
double opacity_of(const Model& model, int cell);

/// From the coordinates of a section to those of the figure.
using Placement = std::function<Pixel(const Pixel&)>;

/// Its colours alone.
void paint_panel(Figure& figure, const Panel& panel, const ColourBar& colours,
                 const Placement& pixel);

/// With axes, on one colour scale, and on one scale of length in the rows of equal length.
std::string plate_of(const PanelRows& rows, const ColourBar& colours, const Lettering& lettering,
                     Figure::Format format);

/// Those that the panels show in full colour.
std::vector<double> values_in(const PanelRows& rows);

/// A white sheet with the title, the colour bar and the footnote, and plots down to `bottom`.
std::unique_ptr<Figure> lettered_sheet(double width, double bottom, const ColourBar& colours,
                                       const Lettering& lettering, Figure::Format format);

}  // namespace ohmlens
