#include <ranges>

#include "bindings.h"
#include "ohmlens/app/commands/commands.h"
#include "ohmlens/app/input/input.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"
#include "ohmlens/survey/geometry/site_factors.h"
#include "ohmlens/survey/io/conversion.h"

namespace ohmlens::python {
namespace {

using Indices =
    Eigen::Ref<const Eigen::Matrix<std::int64_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

constexpr std::array<std::pair<const char*, double Reading::*>, 8> quantities{
    {{"resistance", &Reading::resistance},
     {"apparent_resistivity", &Reading::apparent_resistivity},
     {"geometric_factor", &Reading::geometric_factor},
     {"current", &Reading::current},
     {"relative_error", &Reading::relative_error},
     {"absolute_error", &Reading::absolute_error},
     {"polarization", &Reading::polarization},
     {"polarization_error", &Reading::polarization_error}}};

std::vector<Position> positions_in(const Table& table) {
  std::vector<Position> points(table.rows());
  for (auto&& [row, point] : std::views::enumerate(points)) {
    point = table.row(row);
  }
  return points;
}

/// The tables have three, four and three columns.
Survey survey_from(const Table& electrodes, const Indices& abmn, const Table& topography,
                   const std::vector<bool>& buried) {
  if (electrodes.rows() > max_electrodes || abmn.rows() > max_readings) {
    throw InputError(std::format("the survey passes the limit of {} electrodes or {} readings",
                                 max_electrodes, max_readings));
  }
  Survey survey{.format = "arrays",
                .electrodes = positions_in(electrodes),
                .buried = buried,
                .numbers_electrodes = true,
                .topography = positions_in(topography)};
  survey.readings.reserve(abmn.rows());
  for (const auto& row : abmn.rowwise()) {
    const Eigen::Array4i four = row.array().max(-max_readings).min(max_readings).cast<int>();
    survey.readings.push_back({.electrodes = {four[0], four[1], four[2], four[3]}});
  }
  require_consistent(survey);
  return survey;
}

/// A column that is None is emptied.
Survey with_columns(Survey survey, const nb::dict& columns,
                    const std::optional<std::string>& unit) {
  for (const auto& [name, member] : quantities) {
    if (!columns.contains(name)) {
      continue;
    }
    const Vector values = columns[name].is_none()
                              ? Vector::Constant(std::ssize(survey.readings), missing)
                              : nb::cast<Vector>(columns[name]);
    require_length(values.size(), std::ssize(survey.readings), name, "reading");
    for (auto&& [reading, value] : std::views::zip(survey.readings, values)) {
      reading.*member = value;
    }
  }
  survey.polarization_unit = unit.value_or(survey.polarization_unit);
  return survey;
}

Survey with_rows(const Survey& survey, const std::vector<std::size_t>& rows) {
  Survey part = survey;
  part.readings = {std::from_range, rows | std::views::transform([&](std::size_t row) {
                                      return survey.readings.at(row);
                                    })};
  require_consistent(part);
  return part;
}

nb::dict arrays_of_survey(nb::handle self) {
  const auto& survey = nb::cast<const Survey&>(self);
  const Reading& first = survey.readings.at(0);
  const std::size_t count = survey.readings.size();
  nb::dict arrays;
  arrays["electrodes"] =
      survey.has_positions() && !survey.electrodes.empty()
          ? view(self, survey.electrodes[0].data(), {survey.electrodes.size(), 3})
          : array_of(RowMatrix(RowMatrix::Constant(std::ssize(survey.electrodes), 3, missing)));
  arrays["abmn"] = view(self, &first.electrodes.a, {count, 4}, {sizeof(Reading) / sizeof(int), 1});
  for (const auto& [name, member] : quantities) {
    if (survey.has(member)) {
      arrays[name] = view(self, &(first.*member), {count}, {sizeof(Reading) / sizeof(double)});
    }
  }
  return arrays;
}

/// The resistances that the other columns imply, and the factors of a half-space.
std::pair<Vector, Vector> implied_values(Survey survey) {
  const Site site = settle_site(survey);
  const Vector factors = half_space_factors(survey, site);
  adopt_factors(survey, site, factors);
  return {survey.has_values() ? observations_of(survey, factors).values
                              : Vector::Constant(factors.size(), missing),
          factors};
}

Survey filtered_survey(const Settings& settings) {
  Survey survey = survey_of(settings);
  if (!survey.sites.empty()) {
    throw InputError(survey.file, "the table holds several soundings; choose one with site=: " +
                                      joined(survey.sites, ", "));
  }
  supply_factors(survey, settings.problem.geometry);
  apply_screening(survey, settings.problem.data);
  return survey;
}

}  // namespace

void bind_surveys(nb::module_& module) {
  nb::class_<Survey>(module, "Survey")
      .def_static("of_arrays", survey_from)
      .def_static("of_settings",
                  [](const Settings& settings) {
                    return released(settings.context.threads,
                                    [&] { return filtered_survey(settings); });
                  })
      .def("with_columns", with_columns, nb::arg("columns"), nb::arg("unit").none())
      .def("with_rows", with_rows)
      .def("arrays", arrays_of_survey)
      .def("implied", implied_values)
      .def("facts", [](const Survey& survey) {
        return nb::make_tuple(str_of(survey.file), survey.format, str_of(survey.polarization_unit),
                              list_of(survey.notes), list_of(survey.warnings));
      });
  module.def("convert", [](const Settings& settings, const std::filesystem::path& file,
                           const std::string& format) {
    return list_of(released(0, [&] { return convert(settings, file, format); }).written.losses);
  });
}

}  // namespace ohmlens::python
