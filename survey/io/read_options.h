#pragma once

#include <optional>
#include <string>

#include "ohmlens/base/options.h"

namespace ohmlens {

/// What a survey file cannot tell by itself.
struct ReadOptions {
  enum class FirstElectrode { zero, one };

  std::string columns;
  int header_rows = 0;
  std::string sheet;
  std::string site;
  std::optional<FirstElectrode> first_electrode;
  std::optional<bool> are_poles_remote;
  std::optional<double> spacing;
  std::string coordinate_system;
  bool needs_errors = true;  // or else they are replaced, and need not make sense

  void declare(OptionList& list) {
    list.text("Data/Columns", columns,
              "What the columns hold: all of them in order, as in `xa, xb, xm, xn, -, u/mV, i/mA`, "
              "where `-` skips one; or new names for some, as in `Vp = u/mV, Q = err/%`. For R2 "
              "and Res2DInv, the values after the electrodes. If empty, the file tells.");
    list.number("Data/Header rows", header_rows, 0, 1'000'000,
                "So many lines at the top of the file are skipped. Titles need none of this, "
                "unless they are rows of numbers.");
    list.text(
        "Data/Sheet", sheet,
        "The name or the number of a workbook's sheet. If empty, the one that holds a survey.");
    list.text("Data/Site", site,
              "The name or the number of one sounding in a table of several. If empty, all are "
              "inverted.");
    list.choice("Data/First electrode", first_electrode, "auto|0|1",
                "The number of the first electrode in a table or a unified file. With 1, the "
                "number 0 is a remote pole; -1 always is.");
    list.choice("Data/Fixed poles", are_poles_remote, "auto|real|remote",
                "Whether an electrode B or N that has one position in all readings stands there, "
                "or is a remote pole with a placeholder such as -1.");
    list.number("Data/Spacing", spacing, 1e-6, 1e6, "none",
                "For a file that only numbers its electrodes: they stand on a line, this far apart "
                "in m.");
    list.text("Data/Coordinate system", coordinate_system,
              "The map that x and y are on, in metres, as in EPSG:25832. Columns named latitude "
              "and longitude are projected onto it or, if it is empty, onto their UTM zone.");
  }
};

}  // namespace ohmlens
