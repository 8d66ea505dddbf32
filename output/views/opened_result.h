#pragma once

#include "ohmlens/base/dates.h"
#include "ohmlens/output/views/petrophysics.h"
#include "ohmlens/output/views/view_options.h"
#include "ohmlens/study/inversion.h"

namespace ohmlens {

/// One of a series, or the only one.
struct DatedModel {
  std::string name;
  std::optional<Date> date;
  Vector resistivity;

  /// The date, or else the name.
  std::string caption() const { return date ? date_text(*date) : name; }
};

std::vector<DatedModel> dated_models_of(const Inversion& inversion);

/// A result as its files give it back. A survey on its own has neither cells nor predictions.
struct OpenedResult : Result {
  std::string name;
  std::string verdict;            // empty for a simulation
  std::vector<DatedModel> steps;  // all of a series, unless one was chosen; `model` is the last
  Vector reference;               // the resistivity that a ratio refers to, if any
  std::string polarization_unit;
  std::optional<Soil> soil;
  bool is_at_25_degrees = false;

  bool has_model() const { return model.mesh.n_cells() > 0; }
  /// Throws an InputError unless the model is one of open ground.
  const Site& ground() const;
};

/// Whether it is a line that lies on the x axis, as any does that was given no position.
bool is_unplaced(const OpenedResult& result);

/// Throws an InputError if their coordinate systems differ.
void require_one_map(std::span<const OpenedResult> results);

/// Placed on the map, corrected and cut down to one step, as the options ask.
OpenedResult open_result(const std::filesystem::path& folder, const ViewOptions& options,
                         Remarks& remarks);

/// Screened as for an inversion.
OpenedResult open_survey(Survey survey, const ProblemOptions& options, Remarks& remarks);

/// A field as it is shown.
struct Field {
  /// Without a name, the water content if the soil is known, and else the resistivity.
  Field(const OpenedResult& result, const std::string& wanted);

  /// Whether each step has its own.
  bool changes() const {
    return name == "resistivity" || name == "ratio" || name == "water_content";
  }
  bool is_logarithmic() const {
    return scale == ColourScale::logarithmic || scale == ColourScale::about_one;
  }
  Vector of(const OpenedResult& result, const DatedModel& step) const;

  std::string name;
  std::string label;
  ColourScale scale = ColourScale::logarithmic;
};

/// In the mesh's coordinates, from the user's x and y or from a profile's distance alone.
Position place_in_plan(const OpenedResult& result, std::span<const double> numbers);

}  // namespace ohmlens
