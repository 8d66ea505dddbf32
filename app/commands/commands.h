#pragma once

#include <string>

#include "ohmlens/app/run/client_jobs.h"
#include "ohmlens/survey/io/formats/writers.h"

namespace ohmlens {

struct Settings;

void invert_command(const Settings& settings);
void simulate_command(const Settings& settings);
void fit_command(const Settings& settings);
void info_command(const Settings& settings, bool as_json);
/// An empty `wanted` format follows from the name of the output.
void convert_command(const Settings& settings, const std::string& output,
                     const std::string& wanted);

void view_command(const Settings& settings, ViewCommand command, const ViewRequest& request);
void check_command(const Settings& settings, const FeatureRequest& request,
                   const std::string& figure);
/// `files` are the result's folder and the new surveys, and the settings those of that result.
void add_command(const Settings& settings, const std::vector<std::string>& files);
/// Data/File names the folder, or its files.
void campaign_command(const Settings& settings);

/// Its notes and losses begin with the survey's own notes and warnings.
struct Conversion {
  WrittenSurvey written;
  std::string format;
};

/// The same without printing.
Conversion convert(const Settings& settings, const std::string& output, std::string format);

/// The whole program. Returns the exit status: 0 for a result, 2 for bad input, 1 otherwise.
int run_command_line(int argc, const char* const* argv);

}  // namespace ohmlens
