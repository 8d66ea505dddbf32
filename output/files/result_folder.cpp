#include "ohmlens/output/files/result_folder.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <format>
#include <fstream>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"

namespace ohmlens {
namespace {

namespace fs = std::filesystem;

// A result is written into the first folder. Renaming that to the second makes it the folder's.
constexpr auto staging_folder = ".partial";
constexpr auto complete_folder = ".complete";
constexpr auto outdated_list = ".outdated";

/// What a result may hold, but for numbered files. Not simulated.ohm: it is the input of later
/// runs, so an inversion in the same folder keeps it.
std::vector<std::string> result_files() {
  std::vector<std::string> names{
      summary_file,   "layers.csv",     "model.vtu",        "model.csv",        "predicted.csv",
      "apparent.csv", "history.csv",    "weights.csv",      "convergence.png",  "set_aside.csv",
      "model.pvtu",   "parameters.prm", "segmentation.csv", "steps.pvd",        "iterations.pvd",
      "report.html",  "electrodes.vtu", "show.py",          "predicted_ip.csv", "grid.csv"};
  for (const std::string figure : {"model", "ratio", "chargeability", "phase", "doi", "resolution",
                                   "uncertainty", "untrained", "range", "readings", "fit"}) {
    names.insert(names.end(), {figure + ".png", figure + ".svg"});
  }
  return names;
}

/// Those that the folder's summary lists, with itself first.
std::vector<std::string> earlier_files(const fs::path& folder) {
  std::vector<std::string> names{summary_file};
  const auto earlier = nlohmann::json::parse(std::ifstream(folder / summary_file), nullptr, false);
  for (const auto& name : earlier.contains("files") ? earlier["files"] : nlohmann::json::array()) {
    if (name.is_string() &&
        fs::is_regular_file(folder / fs::path(name.get<std::string>()).filename())) {
      names.push_back(fs::path(name.get<std::string>()).filename());
    }
  }
  return names;
}

/// Moves a complete result into place. It may be cut off at any point, and be called again.
void finish_replacing(const fs::path& folder) {
  const fs::path complete = folder / complete_folder;
  if (!fs::exists(complete)) {
    return;
  }
  // The summary goes first and comes last, so a folder that has one holds one whole result.
  std::ifstream outdated(complete / outdated_list);
  for (std::string name; std::getline(outdated, name, '\0');) {
    fs::remove(folder / fs::path(name).filename());
  }
  fs::remove(complete / outdated_list);
  std::vector<fs::path> files(std::from_range, fs::directory_iterator(complete));
  std::ranges::partition(files,
                         [](const fs::path& file) { return file.filename() != summary_file; });
  for (const fs::path& file : files) {
    fs::rename(file, folder / file.filename());
  }
  fs::remove(complete);
}

void remove_unfinished_files(const fs::path& folder) {
  for (const fs::path& entry :
       std::vector<fs::path>(std::from_range, fs::directory_iterator(folder))) {
    const std::string name = entry.filename();
    if (name == staging_folder || name.starts_with(std::string(staging_folder) + '-')) {
      fs::remove_all(entry);
    }
  }
}

}  // namespace

/// On the folder itself, so that the system lifts it however the run ends. Folders that were made
/// for it go again if they stay empty.
class ResultFolder::Lock {
 public:
  Lock(const fs::path& folder, fs::path existing)
      : folder_(fs::absolute(folder)), existing_(std::move(existing)) {
    // The last holder may remove it meanwhile.
    for (struct stat status{};
         handle_ < 0 || fstat(handle_, &status) != 0 || status.st_nlink == 0;) {
      close(handle_);
      fs::create_directories(folder);
      handle_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
      if (handle_ < 0 && errno != ENOENT) {
        throw InputError(folder, std::format("cannot open the folder: {}", std::strerror(errno)));
      }
      if (flock(handle_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(handle_);
        throw InputError(
            folder, "another run is using this folder; wait for it, or choose another with -o");
      }
    }
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() {
    fs::path made = folder_.has_filename() ? folder_ : folder_.parent_path();
    while (made.native().size() > existing_.native().size() && rmdir(made.c_str()) == 0) {
      made = made.parent_path();
    }
    close(handle_);
  }

 private:
  fs::path folder_;
  fs::path existing_;
  int handle_ = -1;
};

ResultFolder::ResultFolder(fs::path folder, bool overwrite, bool resumes,
                           const std::vector<std::string>& inputs)
    : folder_(std::move(folder)), overwrite_(overwrite) {
  if (folder_.empty()) {
    throw InputError("the output folder has no name");
  }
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
                     std::format("cannot write the output here: {}", std::strerror(errno)));
  }
  lock_ = std::make_unique<Lock>(folder_, existing);
  finish_replacing(folder_);
  remove_unfinished_files(folder_);
  const bool has_checkpoint =
      fs::exists(folder_ / checkpoint_file) || fs::exists(folder_ / next_checkpoint_file);
  if (has_checkpoint && !overwrite && !resumes && !fs::exists(folder_ / summary_file)) {
    throw InputError(
        folder_, "holds an unfinished run; go on with --resume, or replace it with --overwrite");
  }
  overwrite_ = overwrite || (resumes && has_checkpoint);
  for (const std::string& name : result_files()) {
    for (const std::string& input :
         fs::exists(folder_ / name) ? inputs : std::vector<std::string>()) {
      if (std::error_code ignored; fs::equivalent(input, folder_ / name, ignored)) {
        throw InputError(input,
                         "the result might replace this input; choose another folder with -o");
      }
    }
    refuse_to_replace(name);
  }
  if (fs::exists(folder_ / "parameters.prm") && !fs::exists(folder_ / summary_file) &&
      !has_checkpoint) {
    throw InputError(folder_,
                     "its parameters.prm is not part of a result, and would be replaced; choose "
                     "another folder with -o");
  }
}

ResultFolder::~ResultFolder() = default;

void ResultFolder::refuse_to_replace(const std::string& name) const {
  if (fs::is_directory(folder_ / name)) {
    throw InputError(folder_ / name, "this folder has the name of a result file");
  }
  if (!overwrite_ && name != checkpoint_file && fs::exists(folder_ / name)) {
    throw InputError(folder_,
                     std::format("holds an earlier result ({}); choose another folder with "
                                 "-o, or replace it with --overwrite",
                                 name));
  }
}

void ResultFolder::write(const std::function<void(const FileSink&)>& make) const {
  const fs::path staging = folder_ / staging_folder;
  fs::create_directory(staging);
  try {
    make([&](const std::string& name, const std::string& contents) {
      refuse_to_replace(name);
      write_file(staging / name, contents);
    });
    std::vector<std::string> outdated = earlier_files(folder_);
    outdated.insert(outdated.end(), {checkpoint_file, next_checkpoint_file});
    if (fs::exists(staging / "simulated.ohm")) {
      outdated.emplace_back("simulated.ohm.electrodes.csv");
    } else {
      std::erase_if(outdated,
                    [](const std::string& name) { return name.starts_with("simulated."); });
    }
    write_file(staging / outdated_list, joined(outdated, std::string_view("\0", 1)));
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(staging, ignored);
    throw;
  }
  fs::rename(staging, folder_ / complete_folder);
  finish_replacing(folder_);
}

void require_replaceable(const fs::path& file, bool overwrite) {
  std::error_code ignored;
  if (fs::exists(file, ignored) && !fs::is_regular_file(file, ignored)) {
    throw InputError(file, "this is not a plain file, so it cannot be replaced");
  }
  if (!overwrite && fs::exists(file, ignored)) {
    throw InputError(file, "the file exists; choose another name, or replace it with --overwrite");
  }
}

void write_file(const fs::path& path, std::string_view contents, std::ios::openmode mode) {
  std::ofstream stream(path, std::ios::binary | mode);
  stream << contents;
  stream.close();
  if (!stream) {
    throw std::runtime_error(
        std::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  }
}

void replace_files(const fs::path& folder, const Files& files,
                   const std::vector<std::string>& outdated, const std::string& last) {
  std::string pattern = folder / (std::string(staging_folder) + "-XXXXXX");
  if (std::error_code error;
      (!fs::create_directories(folder, error) && error) || mkdtemp(pattern.data()) == nullptr) {
    throw std::runtime_error(
        std::format("cannot write in {}: {}", folder.string(), std::strerror(errno)));
  }
  const fs::path staging = pattern;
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
