#include "ohmlens/output/figures/pictures.h"

#include <format>
#include <ranges>

#include "ohmlens/base/text.h"
#include "ohmlens/output/figures/data_figures.h"
#include "ohmlens/output/figures/layer_figures.h"

namespace ohmlens {
namespace {

constexpr std::size_t max_steps_shown = 6;

bool is_layered(const Model& model) { return model.site && model.site->is_layered(); }

Painting resistivity_of(const Model& model) {
  Painting painting{{{"", model.conductivity.cwiseInverse()}}, "Resistivity (Ω m)"};
  if (model.true_conductivity) {
    painting.starts_with_truth = true;
    painting.panels[0].first = "Recovered";
    painting.panels.insert(painting.panels.begin(),
                           {"True", model.true_conductivity->cwiseInverse()});
  }
  return painting;
}

/// Evenly chosen steps, with the last among them.
Painting ratios_of(const Inversion& result) {
  const std::size_t count = result.steps.size() - 1;
  const std::size_t n_shown =
      std::min(count, result.model.mesh.dimension == 3 ? 2 : max_steps_shown);
  Painting painting{{}, "Resistivity over that of the reference", ColourScale::about_one};
  for (std::size_t i = 1; i <= n_shown; ++i) {
    const std::size_t step = i * count / n_shown;
    painting.panels.emplace_back(
        result.dates.empty() ? std::format("Step {}", step) : date_text(result.dates.at(step)),
        result.steps[0].conductivity.cwiseQuotient(result.steps[step].conductivity));
  }
  return painting;
}

/// Paints values on the sections of one model, which are cut only once.
class Painter {
 public:
  Painter(const Model& model, std::string title, bool shows_cells, const Cuts& cuts = {})
      : model_(model),
        shows_cells_(shows_cells),
        title_(std::move(title)),
        sections_(std::make_shared<Sections>(is_layered(model) ? Sections()
                                                               : sections_of(model, cuts))) {}

  Picture operator()(Picture picture, Painting painting, const std::string& subject) const {
    painting.shows_cells = shows_cells_;
    picture.draw = [*this, painting, subject](Figure::Format format) {
      return is_layered(model_)
                 ? depth_figure(model_, painting, title_ + ":  " + subject, format)
                 : model_figure(model_, *sections_, painting, title_ + ":  " + subject, format);
    };
    return picture;
  }

 private:
  const Model& model_;
  bool shows_cells_;
  std::string title_;
  std::shared_ptr<const Sections> sections_;
};

void add_field_pictures(std::vector<Picture>& pictures, const Result& result,
                        const Painter& paint) {
  const std::string& stated_unit = result.survey->polarization_unit;
  const std::string unit = stated_unit.empty() ? "the file's unit" : stated_unit;
  const std::vector<std::pair<Picture, Painting>> kinds{
      {{"chargeability", "Chargeability", "Fitted to the IP values, over the model above."},
       {{}, "Chargeability (" + unit + ")", ColourScale::linear}},
      {{"phase", "Phase", "Fitted to the IP values, over the model above."},
       {{}, "Phase (" + unit + ")", ColourScale::linear}},
      {{"doi", "Depth of investigation",
        "Above about 0.2 the model follows its reference more than is safe to interpret."},
       {{}, "Share of the reference model", ColourScale::linear, false}},
      {{"resolution", "Resolution",
        "The share of a change in one cell that the fit gives back to that cell."},
       {{}, "Resolution", ColourScale::logarithmic, false}},
      {{"uncertainty", "Uncertainty",
        "The standard deviation of the natural log of the resistivity, if the ground is as smooth "
        "as assumed."},
       {{}, "Standard deviation of ln ρ", ColourScale::linear, false}}};
  for (auto [picture, painting] : kinds) {
    if (result.model.fields.contains(picture.name)) {
      painting.panels.emplace_back("", result.model.fields.at(picture.name));
      pictures.push_back(paint(picture, painting, lower_case(picture.heading)));
    }
  }
}

void add_range_pictures(std::vector<Picture>& pictures, const Inversion& inversion,
                        const Painter& paint) {
  constexpr double marked_ratio = 1.5;
  const Model& model = inversion.model;
  if (!model.fields.contains("lower")) {
    return;
  }
  const std::string label = resistivity_of(model).label;
  if (model.fields.contains("untrained")) {
    const Vector& untrained = model.fields.at("untrained");
    Painting both{{{"With training", model.resistivity()}, {"Without", untrained}}, label};
    both.marks =
        untrained.cwiseProduct(model.conductivity).array().log().abs() > std::log(marked_ratio);
    pictures.push_back(paint({"untrained", "With and without training",
                              "White dots mark where the two differ by over 1.5 times. The "
                              "readings do not demand what you see there."},
                             both, "priors"));
  }
  Painting range{
      {{"Lower (5%)", model.fields.at("lower")}, {"Upper (95%)", model.fields.at("upper")}}, label};
  for (const auto& [i, other] : std::views::enumerate(inversion.other_conductivities)) {
    if (model.mesh.dimension == 2) {
      range.panels.emplace_back(std::format("Other model {}", i + 1), other.cwiseInverse());
    }
  }
  pictures.push_back(
      paint({"range", "What else the ground could be",
             "Expect the true resistivity between the lower and the upper value at nine places in "
             "ten, but not where the colours fade. Any other models are random draws that fit as "
             "well, to first order."},
            range, "range"));
}

Picture picture_of_readings(const Result& result) {
  return {"readings", "Readings",
          "Residuals that form a pattern mean that the model misses something.",
          [&result](Figure::Format format) { return readings_figure(result, format); }};
}

std::string fit_of(const Inversion& inversion) {
  return std::format("χ² = {:.2f}, {}", inversion.chi2(), name_of(inversion.verdict.grade));
}

/// One for each site.
std::vector<Picture> pictures_of_soundings(const Inversion& first, const std::string& title) {
  std::vector<Picture> pictures;
  for (std::size_t i = 0; i <= first.further_sites.size(); ++i) {
    const Inversion& site = i == 0 ? first : first.further_sites[i - 1];
    const std::string name = first.further_sites.empty() ? "" : first.survey->sites.at(i);
    pictures.push_back(
        {i == 0 ? "model" : std::format("model.site{}", i + 1), name.empty() ? "Model" : name,
         "The curve is that of the smooth model. The pale layers fit about as well as the dark "
         "ones.",
         [&site, heading = std::format("{}{}:  {}", title, name.empty() ? "" : ", " + name,
                                       fit_of(site))](Figure::Format format) {
           return sounding_figure(site, site.few_layers ? &*site.few_layers : nullptr, heading,
                                  format);
         }});
  }
  return pictures;
}

}  // namespace

std::vector<Picture> pictures_of(const Inversion& inversion, const std::string& title) {
  const bool has_edges = inversion.has_known_edges || inversion.prior == PriorKind::blocky ||
                         inversion.prior == PriorKind::level_set;
  // An appraisal is about what lies below the readings' reach too.
  const Painter paint(inversion.model, title, has_edges,
                      {inversion.appraisal ? std::optional(max_coordinate) : std::nullopt});
  std::vector pictures = is_layered(inversion.model)
                             ? pictures_of_soundings(inversion, title)
                             : std::vector{paint({"model", "Model",
                                                  "Dots are electrodes. The colours fade where the "
                                                  "readings say little about the model."},
                                                 resistivity_of(inversion.model),
                                                 std::format("χ² = {:.2f}, {}", inversion.chi2(),
                                                             name_of(inversion.outcome.status)))};
  if (inversion.steps.size() > 1) {
    pictures.push_back(paint({"ratio", "Change since the reference",
                              "Blue has become more conductive, and red more resistive."},
                             ratios_of(inversion), "change"));
  }
  add_field_pictures(pictures, inversion, paint);
  if (is_layered(inversion.model)) {
    return pictures;
  }
  add_range_pictures(pictures, inversion, paint);
  pictures.push_back(picture_of_readings(inversion));
  pictures.push_back(
      {"fit", "Fit",
       "The dashed lines are the residuals that the errors lead one to expect, and the target.",
       [&inversion](Figure::Format format) { return fit_figure(inversion, format); }});
  return pictures;
}

std::vector<Picture> pictures_of(const Simulation& simulation, const std::string& title) {
  if (is_layered(simulation.model)) {
    return {{"model", "Model", "The readings, and the layers that give them.",
             [&simulation, title](Figure::Format format) {
               return sounding_figure(simulation, nullptr, title, format);
             }}};
  }
  return {Painter(simulation.model, title, true)({"model", "Model", "Dots are electrodes."},
                                                 resistivity_of(simulation.model),
                                                 "the simulated model"),
          picture_of_readings(simulation)};
}

}  // namespace ohmlens
