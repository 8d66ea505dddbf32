#pragma once

#include <filesystem>
#include <mutex>

#include "ohmlens/output/files/result_folder.h"
#include "ohmlens/study/inversion.h"
#include "ohmlens/study/simulation.h"
#include "ohmlens/study/training.h"

namespace ohmlens {

struct OutputOptions {
  bool writes_report = true;
  bool writes_svg = false;
  double grid_step = 0;
  int segmentation = 0;
  bool overwrite = false;
  int n_pieces = 1;         // of model.pvtu, which is written for several
  double voltage_unit = 1;  // of simulated.txt, in V
  Files further_files;      // that belong to the result
  std::vector<InputFile> inputs;

  void declare(OptionList& list) {
    list.flag("Output/Report", writes_report,
              "Whether report.html and the figures other than model.png are written.");
    list.flag("Output/SVG", writes_svg, "Whether the figures are also written as SVG.");
    list.number("Output/Grid step", grid_step, 0, 1e6,
                "Of a regular grid for GIS, in m; 0 writes none.");
    list.number("Output/Segmentation", segmentation, 0, 4096,
                "The pixels along each side of segmentation.csv; 0 writes none.");
    list.flag("Output/Overwrite", overwrite, "Whether an earlier result may be replaced.");
  }
};

/// All files of a result, each as it is made, and summary.json last.
void make_files(const Inversion& inversion, const OutputOptions& options, const FileSink& sink);
void make_files(const Simulation& simulation, const OutputOptions& options, const FileSink& sink);
void make_files(const Training& training, const OutputOptions& options, const FileSink& sink);

/// The same in memory.
template <class AnyResult>
Files files_of(const AnyResult& result, const OutputOptions& options = {}) {
  Files files;
  std::mutex mutex;
  make_files(result, options, [&](const std::string& name, const std::string& contents) {
    const std::scoped_lock lock(mutex);
    files[name] = contents;
  });
  return files;
}

/// Writes them into a folder, whole or not at all.
template <class AnyResult>
void save(const AnyResult& result, const std::filesystem::path& folder,
          const OutputOptions& options = {}) {
  ResultFolder(folder, options.overwrite, false).write([&](const FileSink& sink) {
    make_files(result, options, sink);
  });
}

}  // namespace ohmlens
