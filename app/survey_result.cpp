#include "ohmlens/app/survey_result.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "ohmlens/app/tables.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/ranks.h"
#include "ohmlens/survey/findings.h"

namespace ohmlens {

void finish(Run& run, SurveyResult result, const nlohmann::ordered_json& further_figures) {
  if (rank() > 0) {
    return;
  }
  for (const std::string& note : set_aside_notes(result.data, result.survey)) {
    run.warn(note);
  }
  const bool is_inversion = run.settings().command == "invert";
  nlohmann::ordered_json set_aside = nlohmann::ordered_json::object();
  for (const auto& [flaw, count] : count_flaws(result.data)) {
    set_aside[name_of(flaw)] = count;
  }
  std::vector<int> suspects;
  for (const SuspectElectrode& suspect :
       suspect_electrodes(result.data, result.survey, is_inversion ? result.predicted : Vector())) {
    run.warn(describe(suspect, result.survey));
    suspects.push_back(suspect.electrode + 1);
  }
  const double chi2 = result.data.chi2(result.predicted);
  const char* status = name_of(result.outcome.status);
  const std::string name = valid_utf8(std::filesystem::path(result.survey.file).filename());
  const std::string title = is_inversion ? fmt::format("{}:  χ² = {:.2f}, {}", name, chi2, status)
                                         : fmt::format("{}:  the simulated model", name);
  auto& files = result.files;
  std::string picture;
  parallel_for(2, [&](Index task) {
    if (task == 0) {
      picture = model_png(result.model, title);
      return;
    }
    files["model.vtu"] = model_vtu(result.model);
    files["model.csv"] = model_csv(result.model);
    files["predicted.csv"] = predicted_csv(result.survey, result.data, result.predicted);
    if (!set_aside.empty()) {
      files["set_aside.csv"] = set_aside_csv(result.survey, result.data);
    }
    if (result.geometric_factors.size() > 0) {
      files["apparent.csv"] =
          apparent_csv(result.survey, result.data, result.predicted, result.geometric_factors);
    }
  });
  files["model.png"] = picture;
  if (n_ranks() > 1) {
    files.merge(model_pvtu(result.model, n_ranks()));
  }

  nlohmann::ordered_json figures{{"chi2", chi2},
                                 {"iterations", result.iterations},
                                 {"pde_solves", result.cost.solves},
                                 {"factorizations", result.cost.factorizations},
                                 {"coverage_solves", result.coverage_solves},
                                 {"readings", result.predicted.size()},
                                 {"readings_used", result.data.n_used()},
                                 {"set_aside", set_aside},
                                 {"suspect_electrodes", suspects},
                                 {"parameters", result.model.mesh.n_cells()}};
  std::string report = is_inversion ? fmt::format("Status {}: chi2 {:.3f} after {} iterations",
                                                  status, chi2, result.iterations)
                                    : fmt::format("Simulated {} readings", result.predicted.size());
  if (result.model_error) {
    figures["model_error"] = *result.model_error;
    report += std::isnan(*result.model_error)
                  ? ""
                  : fmt::format(", model error {:.3f}", *result.model_error);
  }
  report += fmt::format(".\n{} PDE solves and {} factorizations", result.cost.solves,
                        result.cost.factorizations);
  figures.update(further_figures);
  run.finish(result.outcome, figures, std::move(files), report);
}

}  // namespace ohmlens
