#include "ohmlens/output/views/opened_result.h"

#include <nlohmann/json.hpp>

#include <format>
#include <numbers>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/output/files/model_files.h"
#include "ohmlens/output/load.h"
#include "ohmlens/output/views/ground_probe.h"
#include "ohmlens/study/bodies.h"
#include "ohmlens/survey/geometry/projection.h"
#include "ohmlens/survey/geometry/site_factors.h"
#include "ohmlens/survey/geometry/site_points.h"
#include "ohmlens/survey/io/formats/text_table.h"
#include "ohmlens/survey/spectra.h"

namespace ohmlens {
namespace {

void put_on_map(StoredResult& stored, const ViewOptions& options) {
  const NumberList& origin = options.origin;
  if (origin.size() != 2 && origin.size() != 3) {
    throw InputError("origin takes EAST,NORTH[,HEIGHT], and a bearing needs it");
  }
  const Eigen::Affine3d placement =
      Eigen::Translation3d(origin[0], origin[1], origin.size() > 2 ? origin[2] : 0) *
      Eigen::AngleAxisd((90 - options.bearing) * std::numbers::pi / 180, Position::UnitZ());
  for (Grid* grid : {&stored.model, &stored.electrodes}) {
    std::ranges::for_each(grid->mesh.vertices, [&](Position& point) { point = placement * point; });
  }
  std::map<std::string, Vector> fields(stored.electrodes.data.begin(),
                                       stored.electrodes.data.end());
  for (Index i = 0; fields.contains(surveyed_fields[0]) && i < fields[surveyed_fields[0]].size();
       ++i) {
    const auto entry = [&](int axis) -> double& { return fields.at(surveyed_fields.at(axis))[i]; };
    const Position point = placement * Position(entry(0), entry(1), entry(2));
    std::tie(entry(0), entry(1), entry(2)) = std::tuple(point.x(), point.y(), point.z());
  }
  stored.electrodes.data.assign(fields.begin(), fields.end());
}

void take_readings(OpenedResult& result, Survey& survey, const ColumnTable& table) {
  result.data = {table.at("observed"), table.at("error")};
  result.predicted = table.at("predicted");
  for (const auto [a, b, m, n, used] : std::views::zip(table.at("a"), table.at("b"), table.at("m"),
                                                       table.at("n"), table.at("used"))) {
    const auto electrode = [&](double number) {
      if (!(number >= 0 && number <= std::ssize(survey.electrodes))) {
        throw InputError("predicted.csv names an electrode that the result lacks");
      }
      return static_cast<int>(number) - 1;
    };
    survey.readings.push_back({{electrode(a), electrode(b), electrode(m), electrode(n)}});
    result.data.flaws.push_back(used != 0 ? Flaw::none : Flaw::outlier);
  }
}

/// So that a new choice in the report starts from the last one.
void mark_exclusions(Observations& data, const std::filesystem::path& file) {
  const std::string text = std::filesystem::exists(file) ? read_text(file) : "";
  for (TextTable rows(file, text); rows.next_numbers();) {
    if (rows.fields().back().starts_with("excluded_")) {
      data.flaws.at(rows.whole_number(0, std::ssize(data.flaws), "the reading") - 1) =
          Flaw::excluded_reading;
    }
  }
}

std::vector<DatedModel> dated_models_in(const StoredResult& stored, const nlohmann::json& summary,
                                        const std::string& name) {
  std::vector<DatedModel> steps;
  std::vector<SpelledDate> spelled;
  for (std::size_t i = 0; i < std::max<std::size_t>(stored.steps.size(), 1); ++i) {
    const auto text_at = [&](const std::string& path, const std::string& otherwise) {
      return summary.value(nlohmann::json::json_pointer(path), otherwise);
    };
    const std::string own = stored.steps.empty() ? name
                            : i == 0 ? text_at("/reference/name", "Reference")
                                     : text_at(std::format("/steps/{}/name", i - 1), "");
    steps.push_back(
        {std::filesystem::path(own).filename(),
         {},
         (stored.steps.empty() ? stored.model : stored.steps[i]).values("resistivity")});
    spelled.push_back(find_date(text_at(std::format("/dates/{}", i), steps.back().name)));
  }
  for (auto [step, date] : std::views::zip(steps, settled_dates(spelled))) {
    step.date = date;
  }
  return steps;
}

std::size_t chosen_step(const std::vector<DatedModel>& steps, const std::string& wanted) {
  std::vector<std::string> captions;
  for (const auto& [i, step] : std::views::enumerate(steps)) {
    const std::optional<Date> date = find_date(wanted).day_first;
    if (wanted == std::to_string(i) || wanted == step.name ||
        (date && step.date && date_text(*step.date).starts_with(date_text(*date)))) {
      return i;
    }
    captions.push_back(step.caption());
  }
  throw InputError(std::format("the step must be a number from 0 to {}, or one of {}",
                               steps.size() - 1, joined(captions, ", ")));
}

void correct_temperatures(OpenedResult& result, const ViewOptions& options) {
  if (!options.seasons.empty() && !options.temperatures.empty()) {
    throw InputError("give either temperature or seasons");
  }
  const Temperature temperature = options.seasons.empty() ? read_temperatures(options.temperatures)
                                                          : seasonal_temperature(options.seasons);
  const Vector depths = at_cell_centres(result.model.mesh, result.ground().depth_of);
  Vector factors;
  for (DatedModel& step : result.steps) {
    if (!step.date) {
      throw InputError(step.name, "its date is unknown; invert it with Data/Dates");
    }
    factors = depths.unaryExpr(
        [&](double depth) { return to_25_degrees(temperature(step.date.value(), depth)); });
    step.resistivity.array() *= factors.array();
  }
  for (auto& [name, values] : result.model.fields) {
    values = Model::is_a_resistivity(name) ? values.cwiseProduct(factors).eval() : values;
  }
  result.is_at_25_degrees = true;
}

std::string name_in(const nlohmann::json& summary, const std::filesystem::path& folder) {
  const std::string own = std::filesystem::weakly_canonical(folder).filename();
  const std::string input = summary.value(nlohmann::json::json_pointer("/inputs/0/path"), own);
  return summary.contains("steps") ? own : std::filesystem::path(input).filename().string();
}

OpenedResult opened_from(const std::filesystem::path& folder, const ViewOptions& options,
                         Remarks& remarks) {
  StoredResult stored = load_result(folder);
  const auto summary = nlohmann::json::parse(stored.summary);
  Survey survey{.coordinate_system = summary.value("coordinate_system", "")};
  const std::string system = system_named(options.coordinate_system);
  const bool is_placed = !options.origin.empty() || options.bearing != ViewOptions().bearing;
  if (!survey.coordinate_system.empty() &&
      (is_placed || (!system.empty() && system != survey.coordinate_system))) {
    throw InputError(folder, std::format("the result is on a map already, that of {}; for another, "
                                         "invert it with Data/Coordinate system",
                                         survey.coordinate_system));
  }
  if (!system.empty()) {
    check_coordinate_system(survey.coordinate_system = system);
  }
  if (is_placed) {
    put_on_map(stored, options);
  }
  OpenedResult result;
  result.model = model_of(stored);
  result.model.fields.erase("ratio");
  result.name = name_in(summary, folder);
  // Version 0.1.0 has only a status.
  const std::string of_status = stored.status == "converged" ? "not judged" : "unfinished fit";
  result.verdict = stored.command == "invert" ? summary.value("verdict", of_status) : "";
  if (stored.status != "converged" || summary.value("verdict", "good") != "good") {
    remarks.warn(std::format("The verdict on {} is: {}. Its report says why.", folder.string(),
                             result.verdict));
  }
  if (summary.contains("sites")) {
    remarks.warn(
        std::format("This is only the first sounding of {}; invert another alone with Data/Site.",
                    folder.string()));
  }
  result.polarization_unit = summary.value(nlohmann::json::json_pointer("/ip/unit"), "");
  result.steps = dated_models_in(stored, summary, result.name);
  if (!options.seasons.empty() || !options.temperatures.empty()) {
    correct_temperatures(result, options);
  }
  result.reference = result.steps.size() > 1 ? result.steps[0].resistivity : Vector();
  const std::size_t last = result.steps.size() - 1;
  const std::size_t step = options.step.empty() ? last : chosen_step(result.steps, options.step);
  survey.electrodes = result.model.electrodes;
  if (step == last) {
    take_readings(result, survey, stored.predicted);
    result.geometric_factors = stored.geometric_factors;
    mark_exclusions(result.data, folder / "set_aside.csv");
  } else {
    result.model.fields.clear();  // they are of the last step
  }
  if (!options.step.empty()) {
    result.steps = {result.steps[step]};
  }
  result.model.conductivity = result.steps.back().resistivity.cwiseInverse();
  result.survey = std::make_shared<Survey>(std::move(survey));
  return result;
}

}  // namespace

std::vector<DatedModel> dated_models_of(const Inversion& inversion) {
  std::vector<DatedModel> steps;
  steps.reserve(inversion.steps.size());
  for (const StepResult& step : inversion.steps) {
    steps.push_back(
        {std::filesystem::path(step.name).filename(), {}, step.conductivity.cwiseInverse()});
  }
  if (steps.empty()) {
    steps.push_back({"", {}, inversion.model.resistivity()});
  }
  for (auto [step, date] : std::views::zip(steps, inversion.dates)) {
    step.date = date;
  }
  return steps;
}

const Site& OpenedResult::ground() const {
  if (!has_model() || !is_open_ground(model)) {
    throw InputError(name, "this needs a model of open ground, with depths below a surface");
  }
  return model.site.value();
}

bool is_unplaced(const OpenedResult& result) {
  const Site& site = result.ground();
  return site.profile && site.axes(0, 0) == 1 && site.origin.y() == 0;
}

void require_one_map(std::span<const OpenedResult> results) {
  for (const OpenedResult& result : results) {
    if (result.survey->coordinate_system != results[0].survey->coordinate_system) {
      throw InputError(result.name, std::format("its coordinate system differs from that of {}; "
                                                "invert both with one Data/Coordinate system",
                                                results[0].name));
    }
  }
}

OpenedResult open_result(const std::filesystem::path& folder, const ViewOptions& options,
                         Remarks& remarks) {
  if (!std::filesystem::exists(folder / "summary.json")) {
    throw InputError(folder, "this is no result; name the folder that `invert` has written");
  }
  try {
    OpenedResult result = opened_from(folder, options, remarks);
    result.soil = options.water.empty() ? std::nullopt : std::optional(Soil(options.water));
    return result;
  } catch (const nlohmann::json::exception& error) {
    throw InputError(folder / "summary.json",
                     std::string("the summary is damaged: ") + error.what());
  } catch (const std::out_of_range&) {
    throw InputError(folder, "the result is damaged: a table lacks a column or a row");
  }
}

OpenedResult open_survey(Survey survey, const ProblemOptions& options, Remarks& remarks) {
  if (!survey.has_values()) {
    throw InputError(survey.file, "the readings have no values to show");
  }
  OpenedResult result;
  result.name = std::filesystem::path(survey.file).filename();
  const Site& site = result.model.site.emplace(settled_site(survey, options, remarks));
  const Vector factors = half_space_factors(survey, site);
  adopt_factors(survey, site, factors);
  result.data = observations_of(survey, factors, options.data);
  result.geometric_factors = site.is_closed() ? Vector() : factors;
  result.model.electrodes = survey.electrodes;
  result.survey = std::make_shared<Survey>(std::move(survey));
  conclude(result, false, remarks);
  return result;
}

Field::Field(const OpenedResult& result, const std::string& wanted)
    : name(!wanted.empty() ? lower_case(wanted)
           : result.soil   ? "water_content"
                           : "resistivity") {
  const std::string corrected = result.is_at_25_degrees ? " at 25 °C" : "";
  std::map<std::string, std::pair<std::string, ColourScale>> known{
      {"resistivity", {"Resistivity" + corrected + " (Ω m)", ColourScale::logarithmic}},
      {"coverage", {"Coverage", ColourScale::logarithmic}}};
  for (std::string other : result.model.fields | std::views::keys) {
    auto& [its_label, its_scale] = known[other];
    const bool is_resistivity = Model::is_a_resistivity(other);
    other[0] = static_cast<char>(std::toupper(other[0]));
    its_label = is_resistivity ? std::format("{} resistivity{} (Ω m)", other, corrected) : other;
    if ((other == "Chargeability" || other == "Phase") && !result.polarization_unit.empty()) {
      its_label += " (" + result.polarization_unit + ")";
    }
    its_scale =
        is_resistivity || other == "Resolution" ? ColourScale::logarithmic : ColourScale::linear;
  }
  if (result.reference.size() > 0) {
    known["ratio"] = {"Resistivity" + corrected + " over that of the reference",
                      ColourScale::about_one};
  }
  if (result.soil) {
    known["water_content"] = {"Water content (m³/m³)", ColourScale::linear};
  }
  if (!known.contains(name)) {
    throw InputError(result.name, std::format("it has no field {:?}, but {}", name,
                                              joined(known | std::views::keys, ", ")));
  }
  std::tie(label, scale) = known.at(name);
}

Vector Field::of(const OpenedResult& result, const DatedModel& step) const {
  if (name == "water_content") {
    return step.resistivity.unaryExpr(
        [&](double value) { return result.soil.value().water_content(value); });
  }
  return name == "resistivity" ? step.resistivity
         : name == "ratio"     ? step.resistivity.cwiseQuotient(result.reference)
         : name == "coverage"  ? result.model.coverage.cwiseMax(1e-30)
                               : result.model.fields.at(name);
}

Position place_in_plan(const OpenedResult& result, std::span<const double> numbers) {
  const Site& site = result.ground();
  if (site.is_layered()) {
    return result.model.mesh.centre(0);
  }
  if (numbers.size() != 2 && !(numbers.size() == 1 && site.profile)) {
    throw InputError(site.profile ? "a place on a profile is its distance, or x,y"
                                  : "a place over a volume is x,y");
  }
  const SiteTable::Row row{{numbers[0], numbers.size() > 1 ? numbers[1] : missing, missing}, 0};
  return points_in({"the place " + joined(numbers, ","), {row}}, site, false).points[0];
}

}  // namespace ohmlens
