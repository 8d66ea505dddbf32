#include <format>

#include "ohmlens/app/input/input.h"
#include "ohmlens/app/run/jobs.h"
#include "ohmlens/base/input_error.h"

namespace ohmlens {

Simulation simulation_job(Run& run) {
  const Settings& settings = run.settings();
  if (settings.problem.reference_case.name) {
    throw InputError("a reference case makes its own readings; invert it instead");
  }
  for (const std::string& file : settings.data.files) {
    for (const char* name : {"simulated.ohm", "simulated.txt"}) {
      if (std::error_code ignored;
          !settings.directory.empty() &&
          std::filesystem::equivalent(file, std::filesystem::path(settings.directory) / name,
                                      ignored)) {
        throw InputError(file,
                         "the result would replace this survey; choose another folder with -o");
      }
    }
  }

  const ProblemOptions options = with_geometry_files(settings);
  Simulation result =
      is_tank(settings)
          ? simulate(settings.given.surveys.empty()
                         ? recording_in(settings.data.first(), settings.patterns.voltages, settings,
                                        options)
                         : recording_of(survey_of(settings)),
                     options, run.context())
          : simulate(announced_survey(settings, run.remarks()), options, run.context());
  run.finish(result, std::format("Simulated {} readings.\n{}", result.predicted.size(),
                                 describe(result.cost)));
  return result;
}

}  // namespace ohmlens
