#include "ohmlens/output/files/checkpoint.h"

#include <boost/crc.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>
#include <fstream>

#include "ohmlens/base/input_error.h"
#include "ohmlens/output/files/history_table.h"
#include "ohmlens/output/files/result_folder.h"
#include "ohmlens/study/problem_parts.h"

namespace ohmlens {
namespace {

constexpr int format_version = 2;

std::vector<double> list_of(const Vector& values) { return {values.begin(), values.end()}; }

Vector vector_in(const nlohmann::json& list) {
  const auto values = list.get<std::vector<double>>();
  return Eigen::Map<const Vector>(values.data(), std::ssize(values));
}

/// JSON has no infinity, and writes null.
double number_in(const nlohmann::json& json) {
  return json.is_null() ? infinity : json.get<double>();
}

nlohmann::json json_of(const Calibration& calibration) {
  return {{"coarse", list_of(calibration.coarse)},  {"exact", list_of(calibration.exact)},
          {"is_present", calibration.is_present},   {"checks", calibration.n_checks},
          {"is_given_up", calibration.is_given_up}, {"anchor", list_of(calibration.anchor)}};
}

Calibration calibration_in(const nlohmann::json& state) {
  if (!state.contains("calibration")) {  // a fit that began with exact steps goes on with them
    return {.is_given_up = true};
  }
  const nlohmann::json& json = state["calibration"];
  return {vector_in(json.at("coarse")), vector_in(json.at("exact")),
          json.at("is_present"),        json.at("checks"),
          json.at("is_given_up"),       vector_in(json.value("anchor", nlohmann::json::array()))};
}

nlohmann::json json_of(const DescentState& state) {
  const Judgement& judgement = state.judgement;
  nlohmann::json json{{"stage", static_cast<int>(state.stage)},
                      {"steps", state.n_steps},
                      {"iterations", state.iterations},
                      {"are_all_sound", state.are_all_sound},
                      {"least_weight", state.least_weight},
                      {"at_noise_level", state.at_noise_level},
                      {"x", list_of(state.x)},
                      {"confidence", list_of(judgement.confidence)},
                      {"noise_misfit", judgement.noise_misfit},
                      {"is_settled", judgement.is_settled},
                      {"unchecked", judgement.unchecked},
                      {"calibration", json_of(state.calibration)}};
  for (const auto& [reading, value, error, looseness] : judgement.stand_ins) {
    json["stand_ins"].push_back({reading, value, error, looseness});
  }
  if (judgement.error_parts) {
    json["error_parts"] = {judgement.error_parts->relative, judgement.error_parts->absolute};
  }
  return json;
}

DescentState state_in(const nlohmann::json& json, int version) {
  DescentState state;
  Judgement& judgement = state.judgement;
  // Version 1 had three phases before the sharpening, and kept no judgement that still serves.
  const int stage = version == 1 ? json.at("phase").get<int>() - 2 : json.at("stage").get<int>();
  state.stage = static_cast<DescentState::Stage>(std::clamp(stage, 0, 2));
  json.at("iterations").get_to(state.iterations);
  json.at("least_weight").get_to(state.least_weight);
  json.at("at_noise_level").get_to(state.at_noise_level);
  state.x = vector_in(json.at("x"));
  state.calibration = calibration_in(json);
  if (version > 1) {
    json.at("steps").get_to(state.n_steps);
    json.at("are_all_sound").get_to(state.are_all_sound);
    judgement.confidence = vector_in(json.at("confidence"));
    judgement.noise_misfit = number_in(json.at("noise_misfit"));
    json.at("is_settled").get_to(judgement.is_settled);
    json.at("unchecked").get_to(judgement.unchecked);
  }
  for (const nlohmann::json& row : json.value("stand_ins", nlohmann::json::array())) {
    judgement.stand_ins.push_back({row.at(0), row.at(1), row.at(2), row.at(3)});
  }
  if (json.contains("error_parts")) {
    judgement.error_parts = {json["error_parts"].at(0), json["error_parts"].at(1)};
  }
  return state;
}

nlohmann::json json_of(const Outcome& outcome) { return {name_of(outcome.status), outcome.reason}; }

Outcome outcome_in(const nlohmann::json& json) {
  auto status = Status::converged;
  while (status < Status::budget && json.at(0) != name_of(status)) {
    status = static_cast<Status>(std::to_underlying(status) + 1);
  }
  return {status, json.at(1)};
}

std::string line_of(const FinishedFit& step) {
  const Fit& fit = step.fit;
  nlohmann::json json{{"outcome", json_of(fit.outcome)},
                      {"iterations", fit.iterations},
                      {"x", list_of(fit.x)},
                      {"outliers", fit.outliers},
                      {"level_set", list_of(fit.level_set)},
                      {"errors", list_of(fit.errors)},
                      {"unchecked", fit.unchecked},
                      {"widest_gap", fit.widest_gap},
                      {"predicted", list_of(step.predicted)},
                      {"best", step.best}};
  if (fit.error_parts) {
    json["error_parts"] = {fit.error_parts->relative, fit.error_parts->absolute};
  }
  if (fit.refit_prior) {
    json["is_learned"] = fit.refit_prior == PriorKind::learned;
  }
  for (const Attempt& attempt : step.attempts) {
    json["attempts"].push_back({{"method", attempt.method},
                                {"name", attempt.name},
                                {"history", history_csv(attempt.history)},
                                {"outcome", json_of(attempt.outcome)},
                                {"chi2", attempt.chi2},
                                {"iterations", attempt.iterations},
                                {"cost", {attempt.cost.solves, attempt.cost.factorizations}},
                                {"seconds", attempt.seconds}});
    if (attempt.model_error) {
      json["attempts"].back()["model_error"] = *attempt.model_error;
    }
  }
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

FinishedFit step_in(const nlohmann::json& json, const std::string& file) {
  FinishedFit step{{.outcome = outcome_in(json.at("outcome")),
                    .iterations = json.at("iterations"),
                    .x = vector_in(json.at("x")),
                    .outliers = json.at("outliers"),
                    .level_set = vector_in(json.at("level_set")),
                    .errors = vector_in(json.at("errors")),
                    .unchecked = json.at("unchecked"),
                    .widest_gap = number_in(json.at("widest_gap"))},
                   vector_in(json.at("predicted")),
                   {},
                   json.at("best")};
  if (json.contains("error_parts")) {
    step.fit.error_parts = {json["error_parts"].at(0), json["error_parts"].at(1)};
  }
  if (json.contains("is_learned")) {
    step.fit.refit_prior = json["is_learned"] ? PriorKind::learned : PriorKind::evidence;
  }
  for (const nlohmann::json& each : json.at("attempts")) {
    step.attempts.push_back({each.at("method"),
                             std::nullopt,
                             each.at("name"),
                             parse_history(file, each.at("history")),
                             outcome_in(each.at("outcome")),
                             number_in(each.at("chi2")),
                             each.at("iterations"),
                             {each.at("cost").at(0), each.at("cost").at(1)},
                             each.at("seconds")});
    if (each.contains("model_error")) {
      step.attempts.back().model_error = number_in(each["model_error"]);
    }
  }
  return step;
}

/// None if it is of another run.
std::optional<Checkpoint> checkpoint_in(const std::filesystem::path& path, const Fingerprint& own) {
  std::ifstream lines(path);
  nlohmann::json json;
  lines >> json >> std::ws;
  const int version = json.at("format_version");
  if (version < 1 || version > format_version) {
    throw InputError(path, "the checkpoint is of another version of ohmlens");
  }
  if (json.at("fingerprint") != own.of_fit ||
      !std::ranges::contains(own.of_steps, json.value("fingerprint_of_all", own.of_steps.back()))) {
    return std::nullopt;
  }
  Checkpoint checkpoint{json.at("state").is_null()
                            ? std::nullopt
                            : std::optional(state_in(json.at("state"), version)),
                        {json.at("pde_solves"), json.at("factorizations")},
                        parse_history(path, json.at("history"))};
  if (json.contains("refit")) {
    const nlohmann::json& refit = json["refit"];
    checkpoint.refit = {refit.at("belief"), refit.at("steps"), refit.at("iterations"),
                        vector_in(refit.at("x")), calibration_in(refit)};
  }
  // A line without its end was cut off.
  for (std::string line; std::getline(lines, line).good();) {
    checkpoint.steps.push_back(step_in(nlohmann::json::parse(line), path));
  }
  return checkpoint;
}

}  // namespace

Fingerprint::Fingerprint(const Problem& problem, const std::string& settings,
                         const std::string& further_settings) {
  boost::crc_32_type checksum;
  const auto add = [&](double value) {
    // Builds may differ in the last bits.
    const auto rounded = static_cast<float>(std::isnan(value) ? 0 : value);
    checksum.process_bytes(&rounded, sizeof(rounded));
  };
  const auto add_readings = [&](const Readings& readings) {
    const Observations& data = readings.fitted.data;
    for (Index i = 0; i < data.values.size(); ++i) {
      add(data.used(i) ? data.values[i] : 0);
      add(data.used(i) ? data.errors[i] : 0);
    }
    for (const Reading& reading : readings.survey->readings) {
      std::ranges::for_each(reading.electrodes.all(), add);
    }
  };
  const Problem::Parts& parts = problem.parts();
  add_readings(parts.series.reference);
  for (const Position& vertex : parts.domain.forward_mesh.vertices) {
    std::ranges::for_each(vertex, add);
  }
  std::ranges::for_each(parts.prior.reference, add);
  std::ranges::for_each(parts.prior.first_guess, add);
  checksum.process_bytes(settings.data(), settings.size());
  of_fit = std::format("{:08x}", checksum.checksum());

  std::vector<double> closing;
  for (const Reading& reading : problem.survey().readings) {
    closing.insert(closing.end(), {reading.polarization, reading.polarization_error});
  }
  const Protocol& protocol = *parts.series.reference.protocol;
  for (const SparseMatrix& terms :
       {protocol.currents, protocol.measurements, parts.prior.roughness.matrix()}) {
    for (Index column = 0; column < terms.cols(); ++column) {
      // By few digits, since these come from long calculations.
      closing.insert(closing.end(), {std::round(std::log(terms.col(column).cwiseAbs().sum()) * 16),
                                     static_cast<double>(terms.col(column).nonZeros())});
    }
  }
  const auto close = [&] {
    const boost::crc_32_type open = checksum;
    std::ranges::for_each(closing, add);
    checksum.process_bytes(further_settings.data(), further_settings.size());
    of_steps.push_back(std::format("{:08x}", std::exchange(checksum, open).checksum()));
  };
  close();
  for (const TimeStep& step : parts.series.steps) {
    add_readings(step.readings);
    close();
  }
}

CheckpointFile::CheckpointFile(std::filesystem::path folder, Fingerprint fingerprint)
    : folder_(std::move(folder)), fingerprint_(std::move(fingerprint)) {}

std::filesystem::path CheckpointFile::own_path() const {
  return folder_ /
         (std::filesystem::exists(folder_ / summary_file) ? next_checkpoint_file : checkpoint_file);
}

std::optional<CheckpointFile::Found> CheckpointFile::load(bool must_match) const {
  std::optional<std::filesystem::path> of_another;
  for (const std::filesystem::path& path :
       {folder_ / next_checkpoint_file, folder_ / checkpoint_file}) {
    if (!std::filesystem::exists(path)) {
      continue;
    }
    try {
      if (std::optional checkpoint = checkpoint_in(path, fingerprint_)) {
        return Found{std::move(*checkpoint), path != own_path()};
      }
    } catch (const nlohmann::json::exception& error) {
      throw InputError(path,
                       std::format("the checkpoint is damaged ({}); start again with --overwrite",
                                   error.what()));
    }
    of_another = path;
  }
  if (of_another && must_match) {
    throw InputError(*of_another,
                     "the checkpoint is of other data, another mesh or other settings; resume "
                     "with the same ones, or start again with --overwrite");
  }
  return std::nullopt;
}

void CheckpointFile::keep(const Checkpoint& checkpoint) const {
  nlohmann::json json{{"format_version", format_version},
                      {"fingerprint", fingerprint_.of_fit},
                      {"fingerprint_of_all", fingerprint_.of_steps.back()},
                      {"state", checkpoint.state ? json_of(*checkpoint.state) : nlohmann::json()},
                      {"pde_solves", checkpoint.cost.solves},
                      {"factorizations", checkpoint.cost.factorizations},
                      {"history", checkpoint.state ? history_csv(checkpoint.history) : ""}};
  if (const std::optional<RefitState>& refit = checkpoint.refit) {
    json["refit"] = {{"belief", refit->belief},
                     {"steps", refit->n_steps},
                     {"iterations", refit->iterations},
                     {"x", list_of(refit->x)},
                     {"calibration", json_of(refit->calibration)}};
  }
  const std::string name = own_path().filename();
  Files files{{name, json.dump() + '\n'}};
  std::ranges::for_each(checkpoint.steps,
                        [&](const FinishedFit& step) { files[name] += line_of(step); });
  replace_files(folder_, files, {}, name);
}

void CheckpointFile::keep_step(const FinishedFit& step) const {
  write_file(own_path(), line_of(step), std::ios::app);
}

std::string CheckpointFile::text() const {
  std::ifstream stream(own_path());
  std::string text;
  std::getline(stream, text, '\0');
  return text;
}

}  // namespace ohmlens
