#include "ohmlens/output/load.h"

#include <nlohmann/json.hpp>

#include <format>
#include <set>

#include "ohmlens/base/input_error.h"
#include "ohmlens/output/files/history_table.h"
#include "ohmlens/output/stored_site.h"
#include "ohmlens/survey/io/formats/text_table.h"

namespace ohmlens {
namespace {

ColumnTable read_columns(const std::filesystem::path& file) {
  const std::string text = read_text(file);
  TextTable rows(file, text);
  rows.next_row();
  const std::vector<std::string> names(rows.fields().begin(), rows.fields().end());
  std::vector<double> entries;
  Index n_rows = 0;
  for (; rows.next_row(); ++n_rows) {
    if (rows.fields().size() != names.size()) {
      rows.fail("this row does not have the columns of the header");
    }
    for (std::size_t field = 0; field < names.size(); ++field) {
      entries.push_back(rows.number(field));
    }
  }
  if (n_rows == 0) {
    throw InputError(file, "the table has no rows");
  }
  const Eigen::Map<const RowMatrix> table(entries.data(), n_rows, std::ssize(names));
  ColumnTable columns;
  for (Index column = 0; column < table.cols(); ++column) {
    columns[names[column]] = table.col(column);
  }
  return columns;
}

StoredResult result_in(const std::filesystem::path& folder, const std::string& text) {
  const auto summary = nlohmann::json::parse(text);
  if (summary.at("command") == "fit") {
    throw InputError(folder, "a result of `fit` has no model; its weights are in weights.csv");
  }
  const std::set<std::string> files = summary.at("files");
  StoredResult result{text,
                      summary.at("command"),
                      summary.at("status"),
                      summary.at("chi2").is_null() ? missing : summary.at("chi2").get<double>(),
                      summary.at("notes"),
                      read_vtu(folder / "model.vtu"),
                      read_vtu(folder / "electrodes.vtu"),
                      read_columns(folder / "predicted.csv")};
  if (files.contains("apparent.csv")) {
    result.geometric_factors = read_columns(folder / "apparent.csv")["factor"];
  }
  if (files.contains("history.csv")) {
    result.history = parse_history(folder / "history.csv", read_text(folder / "history.csv"));
  }
  for (int step = 0; files.contains(std::format("step.{}.vtu", step)); ++step) {
    result.steps.push_back(read_vtu(folder / std::format("step.{}.vtu", step)));
    if (const std::string name = std::format("predicted.{}.csv", step); files.contains(name)) {
      result.predicted_steps.push_back(read_columns(folder / name));
    }
  }
  const Index n_factors = result.geometric_factors.size();
  if (!std::ranges::all_of(std::array{"a", "b", "m", "n", "observed", "predicted", "error", "used"},
                           [&](const char* name) { return result.predicted.contains(name); }) ||
      (n_factors > 0 && n_factors != result.predicted["a"].size()) ||
      std::ranges::any_of(result.steps, [&](const Grid& step) {
        return step.mesh.corners != result.model.mesh.corners;
      })) {
    throw InputError(folder, "its files are damaged, or not of one result");
  }
  return result;
}

}  // namespace

Model model_of(const StoredResult& stored) {
  const Grid& grid = stored.model;
  Model model{
      .mesh = grid.mesh,
      .conductivity = grid.values("conductivity"),
      .coverage = grid.values("coverage"),
      .electrodes = surveyed_electrodes(stored),
      .site = stored_site(stored),
      .fields = {grid.data.begin(), grid.data.end()},
      .coverage_threshold = nlohmann::json::parse(stored.summary).value("coverage_threshold", 0.0)};
  for (const char* name : {"resistivity", "conductivity", "coverage"}) {
    model.fields.erase(name);
  }
  if (model.site) {
    for (Position& vertex : model.mesh.vertices) {
      vertex = model.site->from_user(vertex);
      vertex.z() = model.mesh.dimension == 2 ? 0 : vertex.z();
    }
  }
  return model;
}

StoredResult load_result(const std::filesystem::path& folder) {
  const std::filesystem::path summary = folder / "summary.json";
  try {
    return result_in(folder, read_text(summary));
  } catch (const nlohmann::json::exception& error) {
    throw InputError(summary, std::string("the summary is damaged: ") + error.what());
  }
}

}  // namespace ohmlens
