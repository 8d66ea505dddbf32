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
                      {"unchecked", judgement.unchecked}};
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

}  // namespace

std::string fingerprint_of(const Problem& problem, const std::string& settings) {
  boost::crc_32_type checksum;
  const auto add = [&](double value) {
    const auto rounded = static_cast<float>(value);  // builds may differ in the last bits
    checksum.process_bytes(&rounded, sizeof(rounded));
  };
  const Problem::Parts& parts = problem.parts();
  const Observations& data = parts.series.reference.fitted.data;
  for (Index i = 0; i < data.values.size(); ++i) {
    add(data.used(i) ? data.values[i] : 0);
    add(data.used(i) ? data.errors[i] : 0);
  }
  for (const Reading& reading : problem.survey().readings) {
    std::ranges::for_each(reading.electrodes.all(), add);
  }
  for (const Position& vertex : parts.domain.forward_mesh.vertices) {
    std::ranges::for_each(vertex, add);
  }
  std::ranges::for_each(parts.prior.reference, add);
  std::ranges::for_each(parts.prior.first_guess, add);
  checksum.process_bytes(settings.data(), settings.size());
  return std::format("{:08x}", checksum.checksum());
}

void save_checkpoint(const Checkpoint& checkpoint, const std::string& fingerprint,
                     const std::filesystem::path& folder) {
  const nlohmann::json json{
      {"format_version", format_version},
      {"fingerprint", fingerprint},
      {"state", checkpoint.state ? json_of(*checkpoint.state) : nlohmann::json()},
      {"pde_solves", checkpoint.cost.solves},
      {"factorizations", checkpoint.cost.factorizations},
      {"history", checkpoint.state ? history_csv(checkpoint.history) : ""}};
  replace_files(folder, {{checkpoint_file, json.dump()}}, {}, checkpoint_file);
}

std::optional<Checkpoint> load_checkpoint(const std::string& fingerprint,
                                          const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / checkpoint_file;
  if (!std::filesystem::exists(path)) {
    return std::nullopt;
  }
  try {
    const auto json = nlohmann::json::parse(std::ifstream(path));
    const int version = json.at("format_version");
    if (version < 1 || version > format_version) {
      throw InputError(path, "the checkpoint is of another version of ohmlens");
    }
    if (json.at("fingerprint").get<std::string>() != fingerprint) {
      throw InputError(path,
                       "the checkpoint is of other data, another mesh or other settings; resume "
                       "with the same ones, or start again with --overwrite");
    }
    return Checkpoint{json.at("state").is_null()
                          ? std::nullopt
                          : std::optional(state_in(json.at("state"), version)),
                      {json.at("pde_solves"), json.at("factorizations")},
                      parse_history(path, json.at("history"))};
  } catch (const nlohmann::json::exception& error) {
    throw InputError(
        path,
        std::format("the checkpoint is damaged ({}); start again with --overwrite", error.what()));
  }
}

}  // namespace ohmlens
