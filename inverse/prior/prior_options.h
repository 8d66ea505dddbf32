#pragma once

#include "ohmlens/inverse/prior/shapes.h"
#include "ohmlens/survey/geometry/site_points.h"

namespace ohmlens {

/// A run can only end with `learned`; `automatic` asks for it.
enum class PriorKind { automatic, evidence, smooth, blocky, level_set, learned };

inline const char* name_of(PriorKind kind) {
  constexpr std::array names{"auto", "evidence", "smooth", "blocky", "level-set", "learned"};
  return names.at(static_cast<std::size_t>(kind));
}

/// What is known of the resistivity beforehand.
struct PriorOptions {
  PriorKind kind = PriorKind::automatic;
  double layering = 1;
  double dip = 0;
  std::string reference;
  std::string start;
  std::optional<double> lower_bound;
  std::optional<double> upper_bound;
  std::string fixed;
  std::string decoupled;
  double log_weight = 10;
  LevelSetOptions level_set;

  // Instead of the expressions: each cell takes the resistivity of the nearest point.
  std::optional<SiteTable> reference_table;
  std::optional<SiteTable> start_table;
  std::vector<SiteTable> interfaces;  // across which the model may jump
  std::vector<SiteTable> logs;        // of resistivities in boreholes

  void declare(OptionList& list) {
    list.choice("Prior/Kind", kind, "auto|evidence|smooth|blocky|level-set",
                "auto corrects the smooth model of a line or a grid by a trained network, and "
                "takes evidence "
                "for other open ground, and smooth for the rest. evidence lets the readings choose "
                "among layers and bodies. The others give the smoothest model that fits, that of "
                "least total variation, or bodies of a "
                "resistive and a conductive phase in a uniform background.");
    list.number("Prior/Layering", layering, 0.01, 100,
                "How many times longer than thick the structures are expected to be.");
    list.number("Prior/Dip", dip, -90, 90,
                "Of those layers, in degrees down along the line or the survey's long side.");
    list.text("Prior/Reference", reference,
              "The resistivity that the smoothness is measured from, as an expression in x, y and "
              "z. If empty, the median apparent resistivity.");
    list.text("Prior/Start", start,
              "The same for the model that gauss-newton starts from. If empty, the reference.");
    list.number("Prior/Lower bound", lower_bound, 1e-9, 1e12, "none",
                "Of the resistivity, in ohm m.");
    list.number("Prior/Upper bound", upper_bound, 1e-9, 1e12, "none",
                "Of the resistivity, in ohm m.");
    list.text("Prior/Fixed", fixed,
              "Places of known resistivity, as in `water: 22.5; region 3: 100; x > 40 && z > -2: "
              "5`. A region is a physical tag of Mesh/File.");
    list.text("Prior/Decoupled", decoupled,
              "Such places without values, between semicolons. The model may jump at their "
              "boundaries.");
    list.number("Prior/Log weight", log_weight, 1e-3, 1e6,
                "How strongly a cell is drawn to its log; at 1, about as strongly as to a "
                "neighbour.");
    level_set.declare(list);
  }
};

}  // namespace ohmlens
