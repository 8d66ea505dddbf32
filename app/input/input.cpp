#include "ohmlens/app/input/input.h"

#include <format>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/meshes/tank_domain.h"
#include "ohmlens/survey/io/exclusions.h"
#include "ohmlens/survey/io/file_dates.h"
#include "ohmlens/survey/io/formats/mat_file.h"
#include "ohmlens/survey/io/load.h"
#include "ohmlens/survey/io/site_tables.h"
#include "ohmlens/survey/tanks/frames.h"
#include "ohmlens/survey/tanks/patterns.h"

namespace ohmlens {
namespace {

bool has_patterns(const Settings& settings) {
  const PatternSource& currents = settings.patterns.currents;
  return currents.name != "auto" || !currents.file.empty() || currents.given.size() > 0;
}

int stated_electrodes(const Settings& settings, const ProblemOptions& options) {
  if (options.tank.n_electrodes > 0) {
    return options.tank.n_electrodes;
  }
  const bool are_named =
      named_patterns(settings.patterns.currents.name, max_tank_electrodes).has_value();
  return options.mesh.file && are_named ? tagged_domain(options.mesh).contacts.size()
                                        : static_cast<int>(options.tank.centres.size());
}

RecordingOptions patterns_of(const Settings& settings, const ProblemOptions& options) {
  RecordingOptions patterns = settings.patterns;
  patterns.n_electrodes = stated_electrodes(settings, options);
  patterns.n_rings = std::max(1, static_cast<int>(options.tank.rings.size()));
  return patterns;
}

void add_prior_tables(PriorOptions& prior, const ModelFiles& files) {
  if (!files.reference.empty()) {
    prior.reference_table = read_site_table(files.reference, true);
  }
  if (!files.start.empty()) {
    prior.start_table = read_site_table(files.start, true);
  }
  for (const std::string& file : files.interfaces) {
    prior.interfaces.push_back(read_site_table(file, false));
  }
  for (const std::string& file : files.logs) {
    prior.logs.push_back(read_site_table(file, true));
  }
}

Problem tank_problem(const Settings& settings, const ProblemOptions& options,
                     const Context& context, Remarks& remarks) {
  const RecordingOptions& patterns = settings.patterns;
  std::vector<Recording> parts;
  parts.reserve(settings.data.files.size());
  for (const std::string& file : settings.data.files) {
    parts.push_back(recording_in(file, patterns.voltages, settings, options));
  }
  const GivenData& given = settings.given;
  if (given.voltages) {
    parts.push_back(recording_of(*given.voltages, patterns_of(settings, options)));
  }
  for (const std::shared_ptr<const Survey>& survey :
       given.surveys | std::views::drop(given.starts_with_reference ? 1 : 0)) {
    parts.push_back(recording_of(*survey));
  }
  Recording recording = parts.empty() ? recording_in("", "", settings, options)
                                      : joined_frames(std::move(parts), remarks);
  const std::string& file = settings.data.reference;
  const bool is_named = patterns.reference_voltages != "auto";
  std::optional<Recording> reference;
  if (given.reference_voltages) {
    reference = recording_of(*given.reference_voltages, patterns_of(settings, options));
  } else if (given.starts_with_reference) {
    reference = recording_of(*given.surveys.at(0));
  } else if (!file.empty() || (is_named && !recording.file.empty())) {
    reference =
        recording_in(file.empty() ? recording.file : file,
                     is_named ? patterns.reference_voltages : patterns.voltages, settings, options);
  }
  return Problem::of_tank(std::move(recording), std::move(reference), options, context);
}

}  // namespace

bool is_tank(const Settings& settings) {
  const TankOptions& tank = settings.problem.tank;
  return has_patterns(settings) || tank.radius > 0 || tank.electrode_width > 0 ||
         !settings.model_files.outline.empty() || settings.given.voltages ||
         is_mat_file(settings.data.first());
}

ProblemOptions with_geometry_files(const Settings& settings) {
  ProblemOptions options = settings.problem;
  const ModelFiles& files = settings.model_files;
  if (!settings.data.exclusions.empty()) {
    read_exclusions(settings.data.exclusions, options.data);
  }
  if (!files.mesh.empty()) {
    options.mesh.file = std::make_shared<MeshFile>(read_gmsh(files.mesh));
  } else if (!files.outline.empty()) {
    options.tank.outline = read_tank_points(files.outline);
  }
  if (!settings.data.electrodes.empty() && is_tank(settings)) {
    options.tank.centres = read_tank_points(settings.data.electrodes);
  }
  return options;
}

Survey survey_of(const Settings& settings, const std::string& reference) {
  const DataFiles& data = settings.data;
  SurveySource source{data.files, data.electrodes, data.topography,
                      data.are_horizontal.transform(std::logical_not())};
  source.reading = settings.reading;
  source.reading.needs_errors = settings.problem.data.relative_error == 0;
  if (!reference.empty()) {
    if (data.files.empty()) {
      throw InputError("a reference needs one or more later surveys");
    }
    source.files.insert(source.files.begin(), reference);
    source.are_time_steps = true;
  }
  for (const std::shared_ptr<const Survey>& survey : settings.given.surveys) {
    source.given.push_back(*survey);
    if (survey->file.empty() && settings.given.surveys.size() > 1) {
      source.given.back().file = std::format("survey {}", source.given.size() - 1);
    }
  }
  source.are_time_steps = source.are_time_steps || settings.given.starts_with_reference;
  if (settings.plan.array) {
    if (!data.files.empty() || !source.given.empty()) {
      throw InputError("Plan/Array makes a survey, so it takes no data file");
    }
    source.given.push_back(planned_survey(settings.plan));
  }
  return load_survey(std::move(source));
}

Survey announced_survey(const Settings& settings, const Remarks& remarks,
                        const std::string& reference) {
  Survey survey = survey_of(settings, reference);
  remarks.say(std::format(
      "{}{} electrodes, {} readings{}.",
      survey.file.empty() ? "" : std::format("{}: {} format, ", survey.file, survey.format),
      survey.electrodes.size(), survey.readings.size(),
      survey.parts.empty() ? "" : std::format(" in {} files", survey.parts.size())));
  return survey;
}

Recording recording_in(const std::string& file, const std::string& variable,
                       const Settings& settings, const ProblemOptions& options) {
  if (!has_patterns(settings) && !file.empty() && !is_mat_file(file)) {
    try {
      return recording_of(load_survey(SurveySource{
          .files = {file}, .reading = {.needs_errors = options.data.relative_error == 0}}));
    } catch (const InputError& error) {
      throw InputError(std::format("{}. If it is a plain matrix of voltages, set Patterns/Currents",
                                   error.what()));
    }
  }
  RecordingOptions patterns = patterns_of(settings, options);
  patterns.voltages = variable;
  return load_recording(file, patterns);
}

std::vector<Date> dates_of(const Settings& settings, Remarks& remarks) {
  const DataFiles& data = settings.data;
  const bool is_series = settings.has_reference();
  const std::size_t count = !is_series ? 1
                                       : data.files.size() + settings.given.surveys.size() +
                                             (data.reference.empty() ? 0 : 1);
  std::vector<SpelledDate> spelled;
  for (const auto text : data.dates | std::views::split(',')) {
    spelled.push_back(find_date(std::string(std::from_range, text | std::views::take(100))));
  }
  if (data.dates.empty() && !data.files.empty()) {
    spelled.push_back(date_of_file(is_series ? data.reference : data.first()));
    spelled.append_range(data.files | std::views::take(count - 1) |
                         std::views::transform(date_of_file));
  }
  const std::vector<Date> dates = settled_dates(spelled);
  if (!data.dates.empty() && dates.size() != count) {
    throw InputError(std::format("Data/Dates needs {} between commas, as in 2008-05-09", count));
  }
  if (is_series && dates.empty() && std::ranges::any_of(spelled, &SpelledDate::operator bool)) {
    remarks.note(
        "Some files have no date, or the order of day and month is in doubt; Data/Dates gives "
        "them.");
  }
  if (!std::ranges::is_sorted(dates | std::views::drop(1))) {
    remarks.warn("The time steps are not in the order of their dates.");
  }
  return dates;
}

Problem problem_of(const Settings& settings, const Context& context, Remarks& remarks) {
  if (settings.problem.reference_case.name) {
    if (!settings.data.files.empty() || !settings.given.surveys.empty()) {
      throw InputError("a reference case needs Model/Conductivity, and takes no data file");
    }
    return Problem::of_reference_case(settings.problem, context);
  }
  ProblemOptions options = with_geometry_files(settings);
  add_prior_tables(options.prior, settings.model_files);
  if (is_tank(settings)) {
    return tank_problem(settings, options, context, remarks);
  }
  return (settings.has_reference() ? Problem::of_time_steps : Problem::of_ground)(
      announced_survey(settings, remarks, settings.data.reference), options, context);
}

}  // namespace ohmlens
