#include "ohmlens/app/parameters/scopes.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "ohmlens/app/input/input.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"

namespace ohmlens {
namespace {

/// The kinds of run, as bits.
enum Kind : unsigned {
  invert_survey = 1,
  invert_series = 2,
  invert_tank = 4,
  invert_case = 8,
  simulate_survey = 16,
  simulate_tank = 32,
  info_survey = 64,
  info_tank = 128,
  convert_survey = 256,
  fit_data = 512,
  invert_ground = invert_survey | invert_series,
  inversions = invert_ground | invert_tank | invert_case,
  simulations = simulate_survey | simulate_tank,
  surveys = invert_ground | simulate_survey | info_survey | convert_survey,
  tanks = invert_tank | simulate_tank | info_tank
};

struct Scope {
  unsigned kinds;
  const char* place;
};

/// By the key, or else by its section. Without an entry it applies everywhere.
Scope scope_of(const std::string& key) {
  constexpr Scope of_surveys{surveys, "to surveys of the ground"};
  constexpr Scope of_readings{surveys | tanks, "to surveys and tanks"};
  constexpr Scope of_tanks{tanks, "to tanks"};
  constexpr Scope of_inversions{inversions, "to invert"};
  constexpr Scope of_models{inversions | simulations, "to invert and simulate"};
  constexpr Scope of_results{inversions | simulations | fit_data, "to invert, simulate and fit"};
  constexpr Scope of_series{invert_series | invert_tank, "to inverting time steps or a tank"};
  constexpr Scope of_fits{fit_data, "to fit"};
  constexpr Scope everywhere{~0U, ""};
  static const std::map<std::string, Scope> scopes{
      {"Device", of_results},
      {"Data", of_surveys},
      {"Data/File", everywhere},
      {"Data/Reference", of_series},
      {"Data/Electrodes", of_readings},
      {"Data/Relative error", of_readings},
      {"Data/Exclude electrodes", of_readings},
      {"Data/Error floor", of_tanks},
      {"Plan", {invert_ground | simulate_survey, "to inverting or simulating a survey"}},
      {"Patterns", of_tanks},
      {"Tank", of_tanks},
      {"Series", of_series},
      {"Series/Relative error", {invert_series, "to inverting a survey's time steps"}},
      {"Series/Change error", {invert_tank, "to inverting a tank"}},
      {"Model", of_models},
      {"Reference case", {invert_case, "to inverting a reference case, which its Name chooses"}},
      {"Geometry", of_surveys},
      {"Mesh",
       {invert_ground | simulate_survey | tanks, "to inverting or simulating a survey or a tank"}},
      {"Solver", of_models},
      {"Prior", of_inversions},
      {"Inversion", of_inversions},
      {"Sampling", of_inversions},
      {"Optimizer", {inversions | fit_data, "to invert and fit"}},
      {"IP", {invert_ground, "to inverting a survey"}},
      {"Appraisal", of_inversions},
      {"Output", of_models},
      {"Output/Iterations", of_inversions},
      {"Output/Segmentation", of_inversions},
      {"Output/Resume", of_inversions},
      {"Output/Directory", of_results},
      {"Output/Overwrite",
       {of_results.kinds | convert_survey, "to invert, simulate, fit and convert"}},
      {"Output/Quiet", everywhere},
      {"Fit", of_fits},
      {"Generated data", of_fits}};
  const auto found = scopes.find(scopes.contains(key) ? key : key.substr(0, key.find('/')));
  return found == scopes.end() ? everywhere : found->second;
}

Kind kind_of(const std::string& command, const Settings& settings) {
  const bool has_tank = is_tank(settings);
  if (command == "info" || command == "convert") {
    return command == "convert" ? convert_survey : has_tank ? info_tank : info_survey;
  }
  const bool has_steps = settings.has_reference() || settings.problem.model.time_steps > 0;
  return settings.command == Command::fit        ? fit_data
         : settings.problem.reference_case.name  ? invert_case
         : settings.command == Command::simulate ? (has_tank ? simulate_tank : simulate_survey)
         : has_tank                              ? invert_tank
         : has_steps                             ? invert_series
                                                 : invert_survey;
}

}  // namespace

std::optional<std::string> check_scopes(const std::string& command, Settings settings,
                                        const std::vector<GivenKey>& given) {
  const Kind kind = kind_of(command, settings);
  for (const auto& [key, spelling] : given) {
    if (const auto [kinds, place] = scope_of(key); (kinds & kind) == 0) {
      throw InputError(std::format("this run cannot use {}, which applies {}", spelling, place));
    }
  }
  Settings defaults;
  const std::array lists{settings.list(), defaults.list()};
  std::vector<std::string> unused;
  for (const auto& [own, usual] : std::views::zip(lists[0].options(), lists[1].options())) {
    if ((scope_of(own.key).kinds & kind) == 0 && own.text() != usual.text()) {
      unused.push_back(own.key);
    }
  }
  return unused.empty()
             ? std::nullopt
             : std::optional(std::format("This run does not use the parameter file's {}.",
                                         joined(unused, ", ")));
}

}  // namespace ohmlens
