#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ohmlens/inverse/fit.h"
#include "ohmlens/meshes/profile_domain.h"

namespace ohmlens {

/// Every parameter of a run. parameter_table.cpp gives their names and meanings.
struct Settings {
  std::string command = "invert";
  int seed = 1;
  int threads = 0;

  std::string data_file;
  double relative_error = 0;

  std::string layers;
  std::string conductivity;
  double noise = 0;

  std::string reference_case = "none";
  int reference_cells = 64;
  double reference_noise = 0.01;
  double lower_bound = 0.083;
  double upper_bound = 1.2;

  MeshOptions mesh;

  std::string method = "auto";
  Stopping stopping;
  bool set_aside_outliers = true;
  std::string sampling = "subset";
  int sampled_cg_iterations = 20;

  std::string output_directory;
  bool overwrite = false;
  bool quiet = false;

  bool has_model() const { return !layers.empty() || !conductivity.empty(); }
};

}  // namespace ohmlens
