#include "ohmlens/app/run/client_jobs.h"

#include <format>
#include <set>

#include "ohmlens/app/input/input.h"
#include "ohmlens/app/run/inputs.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/base/plug_in.h"
#include "ohmlens/base/text.h"
#include "ohmlens/output/maps/map_export.h"
#include "ohmlens/output/views/extracts.h"
#include "ohmlens/output/views/plots.h"

namespace ohmlens {
namespace {

void replace_file(const std::filesystem::path& file, const std::string& contents) {
  const std::string name = file.filename();
  replace_files(std::filesystem::absolute(file).parent_path(), {{name, contents}}, {}, name);
}

OpenedResult opened_input(const std::string& input, ViewCommand command, Settings settings,
                          const ViewOptions& options, Remarks& remarks) {
  if (std::filesystem::is_directory(input) || command != ViewCommand::plot) {
    return open_result(input, options, remarks);
  }
  settings.data.files = {input};
  return open_survey(survey_of(settings), with_geometry_files(settings), remarks);
}

}  // namespace

std::string view_job(const Settings& settings, ViewCommand command, const ViewRequest& request,
                     const Log& log) {
  const auto& [inputs, output, options] = request;
  if (inputs.empty()) {
    throw InputError("name at least one result");
  }
  if (const std::string ending = lower_case(std::filesystem::path(output).extension().string());
      command == ViewCommand::extract && !ending.empty() && ending != ".csv" && ending != ".txt") {
    throw InputError(output, "a table's name must end in .csv or .txt");
  }
  require_replaceable(output, settings.output.overwrite);
  [[maybe_unused]] const std::future<void> loading =
      command == ViewCommand::plot ? start_loading(CairoPlugIn::name) : std::future<void>();
  Remarks remarks(log);
  std::vector<OpenedResult> results;
  results.reserve(inputs.size());
  for (const std::string& input : inputs) {
    results.push_back(opened_input(input, command, settings, options, remarks));
  }
  const std::string contents =
      command == ViewCommand::plot      ? plot(results, options, output, remarks)
      : command == ViewCommand::extract ? extract(results, options, remarks)
                                        : export_map(results, options, output, remarks);
  if (!output.empty()) {
    replace_file(output, contents);
  }
  return contents;
}

FeatureCheck check_job(const Settings& settings, const FeatureRequest& request,
                       const std::string& figure, const Log& log) {
  require_replaceable(figure, settings.output.overwrite);
  if (!figure.empty()) {
    figure_format(figure);
  }
  if (settings.has_reference()) {
    throw InputError("a feature is checked in one survey; name the file of that date");
  }
  for (const auto& [level, line] : settings.remarks) {
    log(level, line);
  }
  Remarks remarks(log);
  Context context = settings.context;
  const Problem problem = problem_of(settings, context, remarks);
  FeatureCheck check =
      check_feature(problem, request.region, request.resistivity, settings.inversion, context);
  if (check.with.verdict.grade == Grade::poor) {
    remarks.warn("Even with the feature the model does not fit, so the answer means little.");
  }
  if (!figure.empty()) {
    replace_file(figure, check_figure(check, figure_format(figure)));
  }
  return check;
}

Settings with_further_steps(Settings settings, const std::string& folder,
                            const std::vector<std::string>& files) {
  DataFiles& data = settings.data;
  if (settings.command != Command::invert || data.files.empty() ||
      (data.reference.empty() && data.files.size() > 1)) {
    throw InputError(folder, "dates can be added only to the inversion of a series or of one file");
  }
  if (data.reference.empty()) {
    data.reference = std::exchange(data.files, {})[0];
  }
  std::set known{sha256_of(data.reference)};
  known.insert_range(data.files | std::views::transform(sha256_of));
  for (const std::string& file : files) {
    if (const std::string sum = sha256_of(file); !sum.empty() && !known.insert(sum).second) {
      throw InputError(file, "the series has these readings already");
    }
    data.files.push_back(file);
  }
  settings.directory = folder;
  settings.adds_steps = settings.resumes = settings.output.overwrite = true;
  return settings;
}

}  // namespace ohmlens
