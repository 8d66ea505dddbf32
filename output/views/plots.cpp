#include "ohmlens/output/views/plots.h"

#include <format>
#include <ranges>
#include <set>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/base/plug_in.h"
#include "ohmlens/base/text.h"
#include "ohmlens/output/explorer/explorer.h"
#include "ohmlens/output/figures/animation.h"
#include "ohmlens/output/figures/data_figures.h"
#include "ohmlens/output/figures/layer_figures.h"
#include "ohmlens/output/figures/pseudosection.h"
#include "ohmlens/output/files/report.h"
#include "ohmlens/output/views/extracts.h"
#include "ohmlens/output/views/overlays.h"
#include "ohmlens/output/views/spatial_plots.h"

namespace ohmlens {
namespace {

/// The sections of one result, with a field on them for each of its steps.
struct Exhibit {
  const Model* model;
  Sections sections;
  Painting painting;

  PanelRows panels() const { return panels_of(*model, sections, painting); }
};

std::string fit_text(const OpenedResult& result) {
  if (result.verdict.empty() || result.predicted.size() == 0) {
    return result.verdict.empty() ? "" : std::format("Verdict: {}.", result.verdict);
  }
  return std::format("{}RMS misfit {:.2g}%, χ² {:.2f}. Verdict: {}.",
                     result.reference.size() > 0 ? "Last step: " : "", result.rms_percent(),
                     result.chi2(), result.verdict);
}

Exhibit exhibit_of(const OpenedResult& result, const PlotRequest& request) {
  const Field field(result, request.field.name);
  Exhibit exhibit{&result.model,
                  sections_in_view(result, request.options, request.remarks),
                  {.label = field.label,
                   .scale = field.scale,
                   .fades = field.name != "coverage",
                   .shows_cells = request.options.style == CellStyle::cells}};
  const std::size_t last = result.steps.size() - 1;
  const std::size_t first = !field.changes()        ? last
                            : field.name == "ratio" ? std::min<std::size_t>(1, last)
                                                    : 0;
  for (const DatedModel& step : result.steps | std::views::drop(first)) {
    std::string caption = last > 0 || !request.options.step.empty() ? step.caption() : "";
    if (request.results.size() > 1) {
      caption = std::format("{}{}{} ({})", result.name, caption.empty() ? "" : ", ", caption,
                            result.verdict.empty() ? "simulated" : result.verdict);
    }
    exhibit.painting.panels.emplace_back(caption, field.of(result, step));
  }
  if (request.options.interface && exhibit.painting.panels.size() > 1) {
    throw InputError("an interface is of one model; choose a step of the series");
  }
  return exhibit;
}

/// With the key to what is drawn over the sections.
Lettering lettering_for(const PanelRows& rows, Lettering lettering) {
  std::set<std::string> said;
  for (const Panel& panel : rows | std::views::join) {
    for (const std::string& line : panel.section->key) {
      lettering.footnote += said.insert(line).second ? " " + line : "";
    }
  }
  return lettering;
}

std::string plate_for(const PanelRows& rows, const PlotRequest& request) {
  return plate_of(rows, request.colours_for(values_in(rows)),
                  lettering_for(rows, request.lettering), request.format);
}

std::vector<Exhibit> exhibits_of(const PlotRequest& request) {
  std::vector<Exhibit> exhibits;
  for (const OpenedResult& result : request.results) {
    exhibits.push_back(exhibit_of(result, request));
  }
  return exhibits;
}

PanelRows all_panels(const std::vector<Exhibit>& exhibits) {
  return {std::from_range, exhibits | std::views::transform(&Exhibit::panels) | std::views::join};
}

/// Its curve and its model, or another field against depth.
std::string sounding_plot(const PlotRequest& request, const std::string& extension) {
  const OpenedResult& result = request.results[0];
  const ViewOptions& options = request.options;
  if (request.results.size() > 1 || !result.has_model() || extension == ".gif" ||
      extension == ".html" || options.shown > Shown::readings || options.interface ||
      options.depth || !options.range.empty() || !options.logs.empty() ||
      !options.known_interfaces.empty()) {
    throw InputError(result.name,
                     "a sounding is drawn alone and after its inversion, as .png, .svg or .pdf, "
                     "with at most a title, a step and a field");
  }
  const std::string& title = request.lettering.title;
  if (request.field.name == "resistivity" && result.geometric_factors.size() > 0) {
    return sounding_figure(result, nullptr, title + ":  " + fit_text(result), request.format);
  }
  return depth_figure(
      result.model, {{{"", request.last_values(result)}}, request.field.label, request.field.scale},
      title, request.format);
}

std::string fit_plot(const PlotRequest& request) {
  const OpenedResult& result = request.results[0];
  if (!has_pseudosection(result.model) || result.geometric_factors.size() == 0 ||
      request.field.name != "resistivity") {
    throw InputError(result.name,
                     "the three panels are of a line's resistivity; show the readings instead");
  }
  const Sections sections = sections_in_view(result, request.options, request.remarks);
  const Section readings = pseudosection_of(result, sections[0][0]);
  const Vector measured = sizes_shown(result, result.data.values);
  const Vector calculated = sizes_shown(result, result.predicted);
  const Vector model = result.model.resistivity();
  return plate_for({{{&readings, &measured, "Measured apparent resistivity"}},
                    {{&readings, &calculated, "Calculated apparent resistivity"}},
                    {{sections[0].data(), &model, "Model", &result.model,
                      request.options.style == CellStyle::cells}}},
                   request);
}

std::string animation_of(const PlotRequest& request) {
  constexpr double seconds_of_a_frame = 0.8;
  const std::vector<Exhibit> exhibits = exhibits_of(request);
  const ColourBar colours = request.colours_for(values_in(all_panels(exhibits)));
  std::vector<std::pair<const Exhibit*, Painting>> shots;
  for (const Exhibit& exhibit : exhibits) {
    Painting empty = exhibit.painting;
    empty.panels.clear();
    for (const auto& panel : exhibit.painting.panels) {
      shots.emplace_back(&exhibit, empty).second.panels = {panel};
    }
  }
  std::vector<std::string> frames(shots.size());
  parallel_for(std::ssize(shots), [&](Index i) {
    const auto& [exhibit, painting] = shots[i];
    const PanelRows rows = panels_of(*exhibit->model, exhibit->sections, painting);
    frames[i] =
        plate_of(rows, colours, lettering_for(rows, request.lettering), Figure::Format::png);
  });
  return plug_in<GifPlugIn>().animation(frames, seconds_of_a_frame);
}

void require_one(std::span<const OpenedResult> results, bool with_readings) {
  if (results.size() > 1) {
    throw InputError("this plot is of one result or survey at a time");
  }
  if (with_readings && (results[0].data.values.size() == 0 || !results[0].model.site)) {
    throw InputError(
        results[0].name,
        "its readings cannot be drawn: it is a closed body, or not the last step of its series");
  }
}

}  // namespace

Figure::Format figure_format(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  if (extension != ".png" && extension != ".svg" && extension != ".pdf") {
    throw InputError(file, "a figure's name must end in .png, .svg or .pdf");
  }
  return extension == ".svg"   ? Figure::Format::svg
         : extension == ".pdf" ? Figure::Format::pdf
                               : Figure::Format::fine_png;
}

std::string check_figure(const FeatureCheck& check, Figure::Format format) {
  Painting both{{}, "Resistivity (Ω m)"};
  for (const auto& [name, fit] :
       {std::pair("With", &check.with), std::pair("Without", &check.without)}) {
    both.panels.emplace_back(std::format("{} it: χ² {:.2f}", name, fit->chi2()),
                             fit->model.resistivity());
  }
  both.marks = check.is_inside;
  const Sections sections = sections_of(check.with.model);
  const Vector& values = both.panels[0].second;
  return plate_of(panels_of(check.with.model, sections, both),
                  {{std::from_range, values}, both.scale, both.label},
                  {check.do_readings_object() ? "The readings demand the feature"
                                              : "The readings do not demand the feature",
                   "White dots: the region."},
                  format);
}

std::string plot(std::span<const OpenedResult> results, const ViewOptions& options,
                 const std::filesystem::path& file, Remarks& remarks) {
  const std::string extension = lower_case(file.extension().string());
  const Figure::Format format =
      extension == ".gif" || extension == ".html" ? Figure::Format::png : figure_format(file);
  if (const NumberList& range = options.range;
      !range.empty() && (range.size() != 2 || range[0] >= range[1])) {
    throw InputError("range takes two numbers, the lower one first");
  }
  const OpenedResult& first = results[0];
  const bool has_models = std::ranges::all_of(results, &OpenedResult::has_model);
  const std::string title = options.title.value_or(results.size() == 1 ? first.name : "");
  const bool is_of_time = !options.points.empty() || !options.region.empty();
  if (!is_of_time && std::ranges::any_of(results, [](const OpenedResult& result) {
        return result.model.site && result.model.site->is_layered();
      })) {
    return sounding_plot({results, options, Field(first, options.field), {title}, format, remarks},
                         extension);
  }
  if (extension == ".html") {
    require_one(results, false);
    return page_html(title, explorer_html(first, first.steps));
  }
  const Shown shown = options.shown.value_or(has_models ? Shown::model : Shown::readings);
  if (!has_models && (shown != Shown::readings || is_of_time)) {
    throw InputError("a survey has only readings to show; invert it for a model");
  }
  if (extension == ".gif" &&
      (shown != Shown::model || is_of_time || !options.isosurfaces.empty())) {
    throw InputError(file, "an animation shows the sections of a series");
  }
  if (is_of_time) {
    return time_figure(time_curves(results, options, options.field), title, format);
  }
  const PlotRequest request{results,
                            options,
                            Field(first, options.field),
                            {title,
                             (results.size() == 1 ? fit_text(first) : "") +
                                 (first.verdict.empty() ? "" : " Pale: the readings say little."),
                             options.exaggeration},
                            format,
                            remarks};
  switch (shown) {
    case Shown::readings:
      require_one(results, true);
      request.colours_for({});  // checks the range
      return readings_figure(first, format, {title, options.range, options.palette});
    case Shown::fit:
      require_one(results, true);
      return fit_plot(request);
    case Shown::fence:
      return fence_plot(request);
    case Shown::map:
      return map_plot(request);
    default:
      return !options.isosurfaces.empty() ? isosurface_plot(request)
             : extension == ".gif"        ? animation_of(request)
                                          : plate_for(all_panels(exhibits_of(request)), request);
  }
}

}  // namespace ohmlens
