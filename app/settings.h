#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ohmlens/inverse/fit.h"
#include "ohmlens/inverse/level_set.h"
#include "ohmlens/meshes/site_domain.h"
#include "ohmlens/survey/plan.h"
#include "ohmlens/survey/recording.h"
#include "ohmlens/survey/tank.h"

namespace ohmlens {

struct DataSettings {
  std::vector<std::string> files;
  std::string reference;
  std::string electrodes;
  std::string topography;
  std::string distances = "auto";
  double relative_error = 0;
  std::optional<double> error_floor;
  std::optional<double> max_error;
  std::optional<double> max_factor;
  std::string excluded_electrodes;

  /// Empty without a file.
  std::string first_file() const { return files.empty() ? "" : files[0]; }
};

struct TankSettings {
  TankOptions shape;
  int n_electrodes = 0;
  std::string outline;
  std::string rings;
  std::string direction = "anticlockwise";
  std::string contact_impedance;
  bool calibrates = false;
};

struct SeriesSettings {
  std::string comparison = "auto";
  std::string imaging = "nonlinear";
  double memory = 0;
  double relative_error = 0;
  double change_error = 0.02;
};

struct PriorSettings {
  std::string kind = "smooth";
  LevelSetOptions level_set;
  double layering = 1;
  double dip = 0;
  std::string reference;
  std::string reference_file;
  std::string start;
  std::string start_file;
  std::optional<double> lower_bound;
  std::optional<double> upper_bound;
  std::string fixed;
  std::string decoupled;
  std::vector<std::string> interfaces;
  std::vector<std::string> logs;
  double log_weight = 10;
};

struct PolarizationSettings {
  bool inverts = true;
  double relative_error = 0.05;
  std::optional<double> absolute_error;
};

struct AppraisalSettings {
  bool resolution = false;
  bool depth_of_investigation = false;
  int max_rank = 1024;
};

struct ReferenceSettings {
  std::string name = "none";
  int cells = 0;
  double noise = 0.01;
  double missing = 0;
  double lower_bound = 0.083;
  double upper_bound = 1.2;
  bool is_level_set = false;
};

struct SamplingSettings {
  std::string sources = "subset";
  std::string growth = "uncertainty-check";
  std::string guarantees = "none";
  int variant = 1;
  bool superposes = true;
  int cg_iterations = 20;
  std::string completion = "span";
};

struct FitSettings {
  std::string method = "auto";
  std::string problem = "file";
  std::string loss = "logistic";
  std::optional<double> ridge;
  double l1 = 0;
  std::optional<double> lower_bound;
  std::optional<double> upper_bound;
  std::string start = "auto";
};

struct GeneratedSettings {
  int rows = 10'000;
  int features = 100;
  double density = 1;
  double condition = 1e4;
  int image_side = 16;
  std::string widths = "100, 50, 25, 6";
};

struct OptimizerSettings {
  double tolerance = 1e-8;
  int max_iterations = 0;
  std::optional<double> max_work;
  std::optional<double> max_seconds;
  double hessian_sample = 0;
  std::string hessian_sampling = "uniform";
  double hessian_accuracy = 0;
  double hessian_failure = 0.1;
  std::string line_search = "auto";
  std::string sketch = "auto";
  int sketch_size = 0;
  std::string fisher = "true";
  std::string model = "hessian";
  int inner_iterations = 0;
  int memory = 0;
  int batch_size = 0;
  double first_sigma = 1;
  double curvature_tolerance = 0;
  double step = 0;
  double momentum = 0;
};

/// Every parameter of a run. parameter_table.cpp gives their names and meanings.
struct Settings {
  std::string command = "invert";
  int seed = 1;
  int threads = 0;

  DataSettings data;
  TankSettings tank;
  RecordingOptions patterns;
  std::string reference_voltages = "auto";
  SeriesSettings series;
  PriorSettings prior;
  PolarizationSettings ip;
  AppraisalSettings appraisal;
  Plan plan;

  std::string layers;
  std::string conductivity;
  std::string bodies;
  std::string chargeability;
  int time_steps = 0;
  double noise = 0;

  ReferenceSettings reference;

  std::string geometry_type = "auto";
  GeometryOptions geometry;
  MeshOptions mesh;
  std::string solver = "auto";
  std::optional<double> max_memory;  // GB

  std::string method = "auto";
  FitStopping stopping;
  bool set_aside_outliers = true;
  SamplingSettings sampling;

  FitSettings fit;
  GeneratedSettings generated;
  OptimizerSettings optimizer;

  std::string output_directory;
  int segmentation = 0;
  double grid_step = 0;
  bool writes_svg = false;
  bool writes_report = true;
  bool keeps_iterations = false;
  bool overwrite = false;
  bool resumes = false;
  bool quiet = false;

  bool has_model() const { return !layers.empty() || !conductivity.empty(); }
};

}  // namespace ohmlens
