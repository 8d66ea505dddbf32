#include "ohmlens/app/run/inputs.h"

#include <nettle/sha2.h>
#include <nlohmann/json.hpp>

#include <array>
#include <format>
#include <fstream>
#include <map>
#include <ranges>
#include <set>

namespace ohmlens {

namespace fs = std::filesystem;

std::vector<std::string*> input_paths(Settings& settings) {
  std::vector<std::string*> paths;
  for (const OptionList list = settings.list(); const Option& option : list.options()) {
    for (std::string& path : option.paths ? option.paths() : std::span<std::string>()) {
      if (!path.empty() && &path != &settings.directory) {
        paths.push_back(&path);
      }
    }
  }
  return paths;
}

std::string sha256_of(const std::string& file) {
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) {
    return "";
  }
  sha256_ctx state{};
  sha256_init(&state);
  std::ifstream stream(file, std::ios::binary);
  for (std::vector<char> piece(1 << 16); stream;) {
    sha256_update(&state, stream.read(piece.data(), std::ssize(piece)).gcount(),
                  reinterpret_cast<const std::uint8_t*>(piece.data()));
  }
  std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_digest(&state, digest.size(), digest.data());
  std::string text;
  std::ranges::for_each(digest, [&](std::uint8_t byte) { text += std::format("{:02x}", byte); });
  return text;
}

std::string path_from(const fs::path& folder, const std::string& file) {
  // A link keeps its name, since side tables are sought beside it.
  const fs::path path = fs::absolute(file);
  return (fs::weakly_canonical(path.parent_path()) / path.filename())
      .lexically_relative(fs::weakly_canonical(fs::absolute(folder)));
}

std::vector<InputFile> described_inputs(const std::vector<std::string>& files,
                                        const fs::path& folder) {
  std::vector<InputFile> inputs;
  for (std::set<std::string> seen; const std::string& file : files) {
    if (seen.insert(file).second) {
      inputs.push_back({path_from(folder, file), fs::absolute(file), sha256_of(file)});
    }
  }
  return inputs;
}

std::vector<InputFile> recorded_inputs(const fs::path& folder) {
  std::vector<InputFile> inputs;
  try {
    for (const auto summary = nlohmann::json::parse(std::ifstream(folder / summary_file));
         const auto& input : summary.at("inputs")) {
      inputs.push_back({input.at("path"), input.at("absolute_path"), input.at("sha256")});
    }
  } catch (const nlohmann::json::exception&) {
    return {};  // as in a result of version 0.1.0
  }
  return inputs;
}

std::vector<std::string> find_inputs_of_result(Settings& settings, const fs::path& folder) {
  std::map<std::string, InputFile> recorded;
  for (const InputFile& input : recorded_inputs(folder)) {
    recorded[folder / input.path] = input;
  }
  std::vector<std::string> warnings;
  for (std::string* path : input_paths(settings)) {
    if (const auto found = recorded.find(*path); found != recorded.end()) {
      const InputFile& input = found->second;
      std::error_code ignored;
      if (!fs::exists(*path, ignored) && fs::exists(input.absolute_path, ignored)) {
        *path = input.absolute_path;
      }
      if (const std::string sum = sha256_of(*path); !sum.empty() && sum != input.sha256) {
        warnings.push_back(std::format("{} is not the file that the result was made from.", *path));
      }
    }
  }
  return warnings;
}

}  // namespace ohmlens
