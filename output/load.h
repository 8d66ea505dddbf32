#pragma once

#include <map>

#include "ohmlens/output/files/vtu.h"
#include "ohmlens/study/history.h"
#include "ohmlens/study/model.h"

namespace ohmlens {

/// The columns of a table, by their names.
using ColumnTable = std::map<std::string, Vector>;

/// What `invert` or `simulate` has written into a folder.
struct StoredResult {
  std::string summary;  // the whole of summary.json
  std::string command;
  std::string status;
  double chi2;
  std::vector<std::string> notes;
  Grid model;
  Grid electrodes;
  ColumnTable predicted;
  std::vector<HistoryRow> history;           // of all methods and time steps, in order
  std::vector<Grid> steps;                   // of a series, from the reference on
  std::vector<ColumnTable> predicted_steps;  // of a survey's series, from step 1 on
  Vector geometric_factors;                  // empty where there are none
};

/// Opens the results of every release. Throws an InputError if the folder holds no whole one.
StoredResult load_result(const std::filesystem::path& folder);

/// With its site, as far as the files tell it.
Model model_of(const StoredResult& stored);

}  // namespace ohmlens
