#pragma once

#include "ohmlens/base/options.h"

namespace ohmlens {

/// The files that hold the readings.
struct DataFiles {
  std::vector<std::string> files;
  std::string reference;
  std::string electrodes;
  std::string topography;
  std::string exclusions;
  std::string dates;
  std::optional<bool> are_horizontal;

  void declare(OptionList& list) {
    list.paths("Data/File", files,
               "The survey in any known format, or several files between commas that make one "
               "survey. For `fit`, a LIBSVM file.");
    list.path("Data/Reference", reference,
              "An earlier survey, or the voltages of the uniform tank. Each file or frame of "
              "Data/File is then a time step, in the order given.");
    list.text("Data/Dates", dates,
              "Of the survey, or of the reference and each step, between commas, as in 2008-05-09 "
              "14:30. If empty, they come from the files' names or heads.");
    list.path("Data/Electrodes", electrodes,
              "A table of x, y and z, and perhaps label, buried and remote, that gives or replaces "
              "the positions.");
    list.path("Data/Topography", topography,
              "A table of distance and height, or of x, y and z. Electrodes without heights take "
              "them from it.");
    list.path("Data/Exclude file", exclusions,
              "Readings and electrodes to set aside, as the report saves them: rows of a, b, m and "
              "n as in predicted.csv, or of one electrode.");
    list.choice("Data/Distances", are_horizontal, "auto|tape|horizontal",
                "Whether x in these tables is measured along the ground. auto goes by the table's "
                "header or flag; failing that, terrain for an instrument's file is along the "
                "ground, and all else horizontal.");
  }

  /// Empty without a file.
  std::string first() const { return files.empty() ? "" : files[0]; }
};

/// The files whose contents become part of a problem's options.
struct ModelFiles {
  std::string outline;
  std::string mesh;
  std::string reference;
  std::string start;
  std::vector<std::string> interfaces;
  std::vector<std::string> logs;

  void declare(OptionList& list) {
    list.path("Tank/Outline", outline,
              "Instead of a radius: a table of x and y round a wall of any shape. With neither, "
              "the wall passes through Data/Electrodes, unless Mesh/File is set.");
    list.path("Mesh/File", mesh,
              "A Gmsh mesh (2.2 or 4.1, text or binary) in the survey's coordinates, whose cells "
              "are the parameters. If empty, one is generated.");
    list.path("Prior/Reference file", reference,
              "Instead of Prior/Reference: a model.csv, or rows of x z resistivity or x y z "
              "resistivity. Each cell takes the nearest.");
    list.path("Prior/Start file", start, "The same instead of Prior/Start.");
    list.paths("Prior/Interfaces", interfaces,
               "Tables of x and z, or of x, y and z, between commas. The model may jump across "
               "each, as far as its points reach.");
    list.paths("Prior/Logs", logs,
               "Tables of resistivities in boreholes, with rows of x z resistivity or x y z "
               "resistivity.");
  }
};

}  // namespace ohmlens
