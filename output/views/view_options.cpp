#include "ohmlens/output/views/view_options.h"

#include "ohmlens/base/text.h"
#include "ohmlens/base/text_file.h"

namespace ohmlens {
namespace {

constexpr double longest = 1e6;  // m

Option interface_option(std::optional<InterfaceRule>& rule) {
  return {"interface",
          "Where the resistivity first crosses this value on the way down; or where it changes "
          "most steeply, rises most steeply or falls most steeply.",
          "a resistivity in ohm m, steepest, rise or fall", [] { return ""; },
          [&rule](const std::string& text) {
            const std::optional<double> value = parse_number(text);
            const std::optional place = place_among({"steepest", "rise", "fall"}, text);
            if (value ? value > 0 && value < infinity : place.has_value()) {
              rule = {static_cast<InterfaceRule::Kind>(value ? 0 : place.value() + 1),
                      value.value_or(missing)};
              return true;
            }
            return false;
          }};
}

void declare_opening(ViewOptions& options, OptionList& list) {
  list.text("crs", options.coordinate_system,
            "The coordinate system of x and y, as in EPSG:25832, if the result has none.");
  list.numbers("origin", options.origin,
               "EAST,NORTH[,HEIGHT]: puts a survey in local coordinates on a map, with its point "
               "(0, 0, 0) there.");
  list.number("bearing", options.bearing, -360, 360,
              "Of that survey's x axis, in degrees clockwise from the map's north (default: 90).");
  list.text("step", options.step, "One model of a series: its date, or its number from 0.");
  list.path(
      "temperature", options.temperatures,
      "A table of date, depth and temperature. Resistivities are corrected to 25 degrees Celsius.");
  list.numbers("seasons", options.seasons,
               "MEAN,AMPLITUDE[,DEPTH[,DAY]]: the same for a yearly wave, with its damping depth "
               "(2.5 m) and warmest day (201).");
  list.numbers("water", options.water,
               "POROSITY,RHO[,M,N[,BQV]]: gives the water content by Archie's law, or with the "
               "clay's conductivity by Waxman and Smits.");
}

void declare_drawing(ViewOptions& options, OptionList& list) {
  list.choice("show", options.shown, "auto|model|fit|readings|fence|map",
              "fit has the measured, calculated and model panels, readings each reading and its "
              "residual, fence the sections in space, and map the lines from above.");
  list.numbers("range", options.range, "LOW HIGH: the ends of the colour scale.");
  list.choice("colours", options.palette, std::string("auto|") + palette_names, "The palette.");
  list.choice("style", options.style, "contours|cells",
              "Smooth contours, or the cells as they are.");
  list.number("exaggeration", options.exaggeration, 0.01, 1000, "auto", "Of heights.");
  list.add({"title", "In place of the file's name.", "", [] { return ""; },
            [&options](const std::string& text) {
              options.title = text;
              return true;
            }});
  list.text("ends", options.ends, "LEFT,RIGHT: labels for the ends of a section.");
  list.paths("log", options.logs, "Tables of resistivities in boreholes, as for Prior/Logs.");
  list.paths("known", options.known_interfaces,
             "Tables of known interfaces, as for Prior/Interfaces.");
  list.numbers("cut", options.cuts,
               "X1,Y1,X2,Y2: an upright section through a volume; repeatable.");
  list.numbers("isosurface", options.isosurfaces,
               "Values round whose bodies surfaces are drawn, in a volume.");
  list.numbers(
      "view", options.viewpoint,
      "BEARING,HEIGHT: from where fences and isosurfaces are seen, in degrees (default: 210,25).");
}

}  // namespace

OptionList ViewOptions::list(ViewCommand command) {
  OptionList list;
  if (command == ViewCommand::extract) {
    list.numbers("borehole", borehole,
                 "X[,Y]: a virtual borehole. X alone is the distance along a profile.");
    list.number("above", above, 1e-12, 1e12, "none", "The volume above this resistivity.");
    list.number("below", below, 1e-12, 1e12, "none", "The volume below this resistivity.");
  } else {
    list.numbers("slices", slices, "Depths below the ground, in m.");
  }
  list.text("field", field,
            "resistivity, ratio, water_content, lower, upper, chargeability, or any other column "
            "of model.csv.");
  list.add(interface_option(interface));
  list.choice("crossing", crossing, "first|last",
              "Of that value; the last passes under any lenses above the bedrock.");
  list.number("depth", depth, 1e-3, longest, "auto", "Goes down to this depth, in m.");
  if (command == ViewCommand::plot) {
    declare_drawing(*this, list);
  } else {
    list.number("grid", grid, 1e-6, longest, "auto", "The step of a regular grid, in m.");
  }
  if (command != ViewCommand::export_map) {
    list.numbers("point", points, "X[,Y],DEPTH: a place to follow through time; repeatable.");
    list.text("region", region, "The same for the mean where a condition in x, y and z holds.");
  }
  declare_opening(*this, list);
  return list;
}

}  // namespace ohmlens
