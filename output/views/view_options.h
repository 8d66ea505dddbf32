#pragma once

#include "ohmlens/base/options.h"
#include "ohmlens/output/figures/colour_bar.h"
#include "ohmlens/output/views/interfaces.h"

namespace ohmlens {

enum class ViewCommand { plot, extract, export_map };
enum class Shown { model, fit, readings, fence, map };
enum class CellStyle { contours, cells };

/// What is wanted of a stored result. Places are in the user's coordinates, but along a profile
/// they are the distance that its pictures show.
struct ViewOptions {
  // How the result is opened.
  std::string coordinate_system;
  NumberList origin;
  double bearing = 90;
  std::string temperatures;
  NumberList seasons;
  NumberList water;
  std::string step;

  std::string field;
  std::optional<double> depth;
  std::optional<InterfaceRule> interface;
  InterfaceRule::Crossing crossing = InterfaceRule::Crossing::first;
  NumberList slices;
  NumberList points;
  std::string region;

  std::optional<Shown> shown;
  NumberList range;
  std::optional<Palette> palette;
  CellStyle style = CellStyle::contours;
  std::optional<double> exaggeration;
  std::optional<std::string> title;
  std::string ends;
  std::vector<std::string> logs;
  std::vector<std::string> known_interfaces;
  NumberList cuts;
  NumberList isosurfaces;
  NumberList viewpoint{210, 25};

  NumberList borehole;
  std::optional<double> grid;
  std::optional<double> above;
  std::optional<double> below;

  InterfaceRule interface_rule() const {
    return {interface.value().kind, interface.value().resistivity, crossing};
  }
  /// Those that the command takes, under their names on its command line.
  OptionList list(ViewCommand command);
};

}  // namespace ohmlens
