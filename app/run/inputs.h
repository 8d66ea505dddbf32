#pragma once

#include "ohmlens/app/parameters/settings.h"

namespace ohmlens {

/// They point into the settings. The output folder is not among them.
std::vector<std::string*> input_paths(Settings& settings);

/// In hexadecimal; empty unless it is a plain file.
std::string sha256_of(const std::string& file);

/// The path by which a file is reached from a folder.
std::string path_from(const std::filesystem::path& folder, const std::string& file);

/// Each file once, as summary.json in `folder` lists it.
std::vector<InputFile> described_inputs(const std::vector<std::string>& files,
                                        const std::filesystem::path& folder);

/// Those that the summary of a folder lists; none without one.
std::vector<InputFile> recorded_inputs(const std::filesystem::path& folder);

/// For the settings of a result's parameters.prm. An input that is no longer beside the folder is
/// taken from where it was. Returns a warning for each that has changed.
std::vector<std::string> find_inputs_of_result(Settings& settings,
                                               const std::filesystem::path& folder);

}  // namespace ohmlens
