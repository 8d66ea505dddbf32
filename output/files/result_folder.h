#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "ohmlens/output/files/files.h"

namespace ohmlens {

inline constexpr auto summary_file = "summary.json";
inline constexpr auto checkpoint_file = "checkpoint.json";
/// Of a run that is to replace the folder's result, which keeps its own checkpoint until then.
inline constexpr auto next_checkpoint_file = "checkpoint.next.json";

/// The output folder of a run, which no other run can take while this lives. An earlier result
/// stays whole until all of the new one is on disk. If a run is killed while the files change
/// places, the next one to take the folder finishes that.
class ResultFolder {
 public:
  /// Fails at once if the folder cannot be written, or holds a result that may not be replaced.
  /// A run that `resumes` from a checkpoint may replace the result that goes with it.
  ResultFolder(std::filesystem::path folder, bool overwrite, bool resumes,
               const std::vector<std::string>& inputs = {});
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;
  ~ResultFolder();

  /// `make` hands over all files, summary.json among them. The checkpoints go, and so does what an
  /// earlier summary lists as its `files`.
  void write(const std::function<void(const FileSink&)>& make) const;

 private:
  class Lock;

  void refuse_to_replace(const std::string& name) const;

  std::filesystem::path folder_;
  bool overwrite_;
  std::unique_ptr<Lock> lock_;
};

/// Throws an InputError if something of that name exists and may not be replaced.
void require_replaceable(const std::filesystem::path& file, bool overwrite);

/// Throws if not all of it could be written.
void write_file(const std::filesystem::path& path, std::string_view contents,
                std::ios::openmode mode = std::ios::trunc);

/// Writes all the files aside, then removes the outdated ones and moves the new ones in, `last`
/// last.
void replace_files(const std::filesystem::path& folder, const Files& files,
                   const std::vector<std::string>& outdated, const std::string& last);

}  // namespace ohmlens
