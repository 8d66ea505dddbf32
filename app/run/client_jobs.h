#pragma once

#include "ohmlens/app/run/jobs.h"
#include "ohmlens/output/views/view_options.h"
#include "ohmlens/study/feature_check.h"

namespace ohmlens {

// What follows an inversion, for the command line and for Python alike.

struct ViewRequest {
  std::vector<std::string> inputs;  // folders of results; for a plot, survey files too
  std::string output;               // may be empty for a table
  ViewOptions options;
};

/// Writes the figure, table or map, and returns its contents. The settings say how surveys are
/// read.
std::string view_job(const Settings& settings, ViewCommand command, const ViewRequest& request,
                     const Log& log);

struct FeatureRequest {
  std::string region;
  std::optional<double> resistivity;
};

/// Writes a figure of both models, unless its name is empty.
FeatureCheck check_job(const Settings& settings, const FeatureRequest& request,
                       const std::string& figure, const Log& log);

/// From the settings of a result to those that fit further time steps into its folder.
Settings with_further_steps(Settings settings, const std::string& folder,
                            const std::vector<std::string>& files);

/// Inverts each survey into a folder of its own, and returns the table of verdicts as CSV.
std::string campaign_job(const Settings& settings, const Watch& watch, const Log& log);

}  // namespace ohmlens
