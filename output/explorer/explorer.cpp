#include "ohmlens/output/explorer/explorer.h"

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include <ranges>

#include "ohmlens/output/explorer/page_parts.h"
#include "ohmlens/output/figures/pseudosection.h"
#include "ohmlens/output/files/files.h"
#include "ohmlens/output/views/ground_probe.h"

namespace ohmlens {
namespace {

using PageData = nlohmann::json;

// They keep the page under 15 MB.
constexpr double most_samples = 1.5e6;
constexpr Index most_readings = 150'000;

template <class Scalar>
std::string packed(const Eigen::ArrayX<Scalar>& values) {
  return in_base64({reinterpret_cast<const char*>(values.data()), sizeof(Scalar) * values.size()});
}

PageData scale_data(const ColourBar& colours) {
  PageData stops;
  for (int stop = 0; stop <= 8; ++stop) {
    stops.push_back(css_of(colours.at_fraction(stop / 8.0)));
  }
  return {{"label", colours.label()}, {"range", colours.range()}, {"colours", stops}};
}

/// Natural logarithms in steps of 1/1000, on every `stride`-th point; -32768 outside the model.
std::string packed_image(const SectionImage& image, const Vector& logs, int stride) {
  const Vector values = image.of(logs);
  const auto [n_columns, n_rows, n_layers] = image.raster().counts;
  std::vector<std::int16_t> samples;
  for (Index row = 0; row < n_rows; row += stride) {
    for (Index point = row * n_columns; point < (row + 1) * n_columns; point += stride) {
      samples.push_back(
          static_cast<std::int16_t>(image.is_inside(point) && std::isfinite(values[point])
                                        ? std::lround(1000 * std::clamp(values[point], -32.0, 32.0))
                                        : -32768));
    }
  }
  return packed<std::int16_t>(
      Eigen::Map<Eigen::ArrayX<std::int16_t>>(samples.data(), std::ssize(samples)));
}

PageData view_data(const Model& model, const Section& section, const std::vector<DatedModel>& steps,
                   int stride) {
  const SectionImage& image = *section.image;
  const Raster& raster = image.raster();
  PageData view{{"name", section.caption.empty() ? "Section" : section.caption},
                {"labels", {section.horizontal_label, section.vertical_label}},
                {"first", {raster.first.x(), raster.first.y()}},
                {"step", {stride * raster.step.x(), stride * raster.step.y()}},
                {"width", (raster.counts[0] + stride - 1) / stride},
                {"upright", section.is_upright},
                {"seen", packed_image(image, visibility_of(model), stride)},
                {"electrodes", PageData::array()}};
  for (const Pixel& place : section.electrodes) {
    view["electrodes"].push_back({place.x(), place.y()});
  }
  for (const DatedModel& step : steps) {
    view["steps"].push_back(packed_image(image, step.resistivity.array().log(), stride));
  }
  for (const char* end : {"lower", "upper"}) {
    if (model.fields.contains(end)) {
      view[end] = packed_image(image, model.fields.at(end).array().log(), stride);
    }
  }
  return view;
}

PageData model_data(const Model& model, const std::vector<DatedModel>& steps) {
  Cuts cuts;
  if (model.site && model.mesh.dimension == 3) {
    cuts.slices = slice_depths(model, 7);
    cuts.uprights = {usual_upright(model)};
  }
  const std::vector sections(std::from_range, sections_of(model, cuts) | std::views::join);
  double n_samples = 0;
  for (const Section& section : sections) {
    n_samples += static_cast<double>(section.image->raster().size() * (std::ssize(steps) + 3));
  }
  const int stride = std::ceil(std::sqrt(n_samples / most_samples));
  std::vector<double> values;
  std::vector<double> ratios;
  PageData data;
  for (const DatedModel& step : steps) {
    data["steps"].push_back(step.caption());
    values.append_range(step.resistivity);
    ratios.append_range(Vector(step.resistivity.cwiseQuotient(steps[0].resistivity)));
  }
  data["resistivity"] = scale_data({values, ColourScale::logarithmic, "Resistivity (Ω m)"});
  data["ratio"] = scale_data({ratios, ColourScale::about_one, "Ratio to the reference"});
  for (const Section& section : sections) {
    data["views"].push_back(view_data(model, section, steps, stride));
  }
  return data;
}

PageData electrode_data(const Site& site) {
  PageData electrodes;
  for (const int electrode : site.spread) {
    const Position& place = site.electrodes[electrode];
    const Position user = site.to_user(place);
    electrodes.push_back({electrode + 1, site.profile ? site.shown_distance(place.x()) : user.x(),
                          site.profile ? user.z() : user.y()});
  }
  return electrodes;
}

PageData readings_data(const Result& result) {
  const Observations& data = result.data;
  const std::vector readings(std::from_range, std::views::iota(Index{0}, data.values.size()) |
                                                  std::views::filter([&](Index i) {
                                                    return data.flaws[i] != Flaw::not_measurable;
                                                  }));
  const bool is_pseudosection = has_pseudosection(result.model);
  const std::vector<Pixel> places =
      is_pseudosection
          ? places_of(result, readings)
          : std::vector(std::from_range,
                        readings | std::views::transform([](Index i) { return Pixel(i + 1, 0); }));
  const Vector measured = sizes_shown(result, data.values);
  const bool has_model = result.predicted.size() > 0;
  const Vector predicted = has_model ? sizes_shown(result, result.predicted) : Vector();
  constexpr Index width = 10;
  Eigen::ArrayXf rows(width * std::ssize(readings));
  std::vector<double> used;
  for (const auto [row, i] : std::views::enumerate(readings)) {
    const auto [a, b, m, n] = result.survey->readings[i].electrodes;
    const bool is_excluded =
        data.flaws[i] == Flaw::excluded_reading || data.flaws[i] == Flaw::excluded_electrode;
    rows.segment<width>(width * row) =
        Eigen::Array<double, width, 1>(
            a + 1, b + 1, m + 1, n + 1, places[row].x(), places[row].y(), measured[i],
            has_model ? predicted[i] : missing,
            has_model ? (result.predicted[i] - data.values[i]) / data.errors[i] : missing,
            data.used(i)  ? 0
            : is_excluded ? 2
                          : 1)
            .cast<float>();
    used.push_back(data.used(i) ? measured[i] : missing);
  }
  const Site& site = result.model.site.value();
  return {{"rows", packed(rows)},
          {"labels", axes_of_readings(result.model)},
          {"is_pseudosection", is_pseudosection},
          {"has_model", has_model},
          {"measured", scale_data({used, ColourScale::logarithmic, name_of_sizes(result)})},
          {"residual",
           scale_data({{-4, -4, 4, 4}, ColourScale::about_zero, "(predicted − measured) / error"})},
          {"electrodes", electrode_data(site)},
          {"electrode_labels",
           site.profile ? std::array{"Distance (m)", "z (m)"} : std::array{"x (m)", "y (m)"}}};
}

}  // namespace

std::string explorer_html(const Result& result, const std::vector<DatedModel>& steps) {
  const Model& model = result.model;
  PageData data = PageData::object();
  if (model.mesh.n_cells() > 0) {
    if (model.site && model.site->is_layered()) {
      return "";
    }
    data["model"] = model_data(model, steps);
  }
  if (const Index count = result.data.values.size();
      model.site && count > 0 && count <= most_readings) {
    data["readings"] = readings_data(result);
  }
  // Without a <, no name can end the script.
  const std::string text = boost::replace_all_copy(
      data.dump(-1, ' ', false, PageData::error_handler_t::replace), "<", "\\u003c");
  std::string html(explorer_markup());
  for (const std::string_view part : std::initializer_list<std::string_view>{
           R"(<script type="application/json" id="explorer-data">)", text, "</script>\n<script>",
           plotly_script(), "</script>\n<script>", explorer_script(), "</script>\n"}) {
    html += part;
  }
  return html;
}

}  // namespace ohmlens
