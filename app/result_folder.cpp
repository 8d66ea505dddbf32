#include "ohmlens/app/result_folder.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "ohmlens/base/input_error.h"

namespace ohmlens {
namespace {

namespace fs = std::filesystem;

constexpr auto summary = "summary.json";
/// Not simulated.ohm: it is the input of later runs, so an inversion in the same folder keeps it.
constexpr std::array result_files{
    summary,        "model.vtu",      "model.csv",        "model.png",        "predicted.csv",
    "apparent.csv", "history.csv",    "weights.csv",      "convergence.png",  "set_aside.csv",
    "model.pvtu",   "parameters.prm", "segmentation.csv", "steps.pvd",        "iterations.pvd",
    "report.html",  "electrodes.vtu", "show.py",          "predicted_ip.csv", "grid.csv"};

/// As PNG and SVG. These names are common, so only an earlier result makes such files ours.
constexpr std::array figures{"model",      "ratio",       "chargeability", "phase", "doi",
                             "resolution", "uncertainty", "readings",      "fit"};

/// Files with a number between two texts, and the file that tells that they are a result's.
struct Family {
  const char* index;
  const char* before;
  const char* after;
  int first;
};

constexpr std::array families{
    Family{"model.pvtu", "model.", ".vtu", 0}, Family{"steps.pvd", "step.", ".vtu", 0},
    Family{"steps.pvd", "predicted.", ".csv", 1}, Family{"iterations.pvd", "iteration.", ".vtu", 0},
    Family{"grid.csv", "grid.", ".asc", 0}};

void write_file(const fs::path& path, const std::string& contents) {
  std::ofstream stream(path, std::ios::binary);
  stream << contents;
  stream.close();
  if (!stream) {
    throw std::runtime_error(
        fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  }
}

}  // namespace

ResultFolder::ResultFolder(fs::path folder, bool overwrite, bool resumes)
    : folder_(std::move(folder)), overwrite_(overwrite) {
  fs::path existing = fs::absolute(folder_);
  for (std::error_code error; !fs::exists(existing, error); existing = existing.parent_path()) {
    if (error) {
      throw InputError(folder_, "cannot hold the output: " + error.message());
    }
  }
  if (!fs::is_directory(existing)) {
    throw InputError(existing, "this is a file, so it cannot hold the output");
  }
  if (access(existing.c_str(), W_OK | X_OK) != 0) {
    throw InputError(existing,
                     fmt::format("cannot write the output here: {}", std::strerror(errno)));
  }
  const bool has_checkpoint = fs::exists(folder_ / checkpoint_file);
  if (has_checkpoint && !overwrite && !resumes && !fs::exists(folder_ / summary)) {
    throw InputError(
        folder_, "holds an unfinished run; go on with --resume, or replace it with --overwrite");
  }
  overwrite_ = overwrite || (resumes && has_checkpoint);
  for (const char* name : result_files) {
    refuse_to_replace(name);
  }
  if (fs::exists(folder_ / "parameters.prm") && !fs::exists(folder_ / summary) && !has_checkpoint) {
    throw InputError(folder_,
                     "its parameters.prm is not part of a result, and would be replaced; choose "
                     "another folder with -o");
  }
}

void ResultFolder::refuse_to_replace(const std::string& name) const {
  if (fs::is_directory(folder_ / name)) {
    throw InputError(folder_ / name, "this folder has the name of a result file");
  }
  if (!overwrite_ && fs::exists(folder_ / name)) {
    throw InputError(folder_,
                     fmt::format("holds an earlier result ({}); choose another folder with "
                                 "-o, or replace it with --overwrite",
                                 name));
  }
}

void ResultFolder::write(const std::map<std::string, std::string>& files) const {
  for (const auto& [name, contents] : files) {
    refuse_to_replace(name);
  }
  // The summary goes first and comes last, so a folder that has one holds one whole result.
  std::vector<std::string> outdated(result_files.begin(), result_files.end());
  if (files.contains("simulated.ohm")) {
    outdated.emplace_back("simulated.ohm.electrodes.csv");
  }
  if (files.contains("simulated.ohm") || files.contains("simulated.txt") ||
      files.contains("weights.csv")) {  // it would not go with them
    outdated.emplace_back(checkpoint_file);
  }
  for (const std::string figure : figures) {
    if (fs::exists(folder_ / summary)) {
      outdated.insert(outdated.end(), {figure + ".png", figure + ".svg"});
    }
  }
  for (const auto& [index, before, after, first] : families) {
    for (int number = first; fs::exists(folder_ / index) &&
                             fs::exists(folder_ / fmt::format("{}{}{}", before, number, after));
         ++number) {
      outdated.push_back(fmt::format("{}{}{}", before, number, after));
    }
  }
  replace_files(folder_, files, outdated, summary);
}

void replace_files(const fs::path& folder, const std::map<std::string, std::string>& files,
                   const std::vector<std::string>& outdated, const std::string& last) {
  const fs::path staging = folder / fmt::format(".partial-{}", getpid());
  fs::create_directories(staging);
  try {
    for (const auto& [name, contents] : files) {
      write_file(staging / name, contents);
    }
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(staging, ignored);
    throw;
  }
  for (const std::string& name : outdated) {
    fs::remove(folder / name);
  }
  for (const auto& [name, contents] : files) {
    if (name != last) {
      fs::rename(staging / name, folder / name);
    }
  }
  fs::rename(staging / last, folder / last);
  fs::remove(staging);
}

}  // namespace ohmlens
