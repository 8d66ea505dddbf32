#include "ohmlens/output/save.h"

#include <format>
#include <ranges>
#include <set>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/base/stopwatch.h"
#include "ohmlens/output/explorer/explorer.h"
#include "ohmlens/output/figures/convergence_png.h"
#include "ohmlens/output/files/history_table.h"
#include "ohmlens/output/files/model_files.h"
#include "ohmlens/output/files/model_grid.h"
#include "ohmlens/output/files/report.h"
#include "ohmlens/output/files/summary.h"
#include "ohmlens/output/files/tables.h"
#include "ohmlens/survey/io/formats/layouts.h"
#include "ohmlens/survey/io/formats/writers.h"
#include "ohmlens/survey/io/load.h"

namespace ohmlens {
namespace {

/// Gathers the files of one result, and makes them side by side. Only small ones stay in memory.
class FileSet {
 public:
  explicit FileSet(const OutputOptions& options)
      : options_(options), files_(options.further_files) {
    check_options(options);
  }

  void add(const std::string& name, std::function<std::string()> make) {
    makers_.emplace_back(name, std::move(make));
  }
  void add(Files more) { files_.merge(more); }
  void add_series(const Model& model, const std::vector<const Vector*>& conductivities,
                  const std::string& name) {
    for (const auto& [i, conductivity] : std::views::enumerate(conductivities)) {
      add(std::format("{}.{}.vtu", name, i), [&model, conductivity, first = conductivities[0]] {
        return series_vtu(model, *conductivity, *first);
      });
    }
    files_[name + "s.pvd"] = series_pvd(name, conductivities.size());
  }

  void add_pictures(std::vector<Picture> pictures, std::function<std::string()> explorer) {
    make_explorer_ = std::move(explorer);
    pictures_ = std::move(pictures);
    std::erase_if(pictures_, [&](const Picture& picture) {
      return !options_.writes_report && !picture.name.starts_with("model");
    });
    for (const Picture& picture : pictures_) {
      add(picture.name + ".png", std::bind_front(picture.draw, Figure::Format::png));
      if (options_.writes_svg) {
        add(picture.name + ".svg", std::bind_front(picture.draw, Figure::Format::svg));
      }
    }
  }

  void add_model_and_readings(const Result& result) {
    const Model& model = result.model;
    add("model.vtu", [&] { return model_vtu(model); });
    add("model.csv", [&] { return model_csv(model); });
    add("predicted.csv", [&] { return predicted_csv(result); });
    add("electrodes.vtu", [&] { return electrodes_vtu(model); });
    add("show.py", show_script);
    if (result.data.n_used() < result.data.values.size()) {
      add("set_aside.csv", [&] { return set_aside_csv(result); });
    }
    if (result.geometric_factors.size() > 0) {
      add("apparent.csv", [&] { return apparent_csv(result); });
    }
    if (options_.n_pieces > 1) {
      add(model_pvtu(model, options_.n_pieces));
    }
    if (options_.grid_step > 0) {
      add(model_grid(model, options_.grid_step));
    }
  }

  /// A result with pictures gets a report of them.
  void finish(const FileSink& sink, nlohmann::ordered_json summary, const std::string& title = "",
              const FitStopping& stopping = {}) {
    std::set names(std::from_range, makers_ | std::views::keys);
    for (const Picture& picture : pictures_) {
      files_[picture.name + ".png"];
    }
    const bool has_report = options_.writes_report && !pictures_.empty();
    std::string explorer;
    parallel_for(std::ssize(makers_) + 1, [&](Index i) {
      if (i == 0) {
        explorer = has_report ? make_explorer_() : "";
        return;
      }
      const auto& [name, make] = makers_[i - 1];
      if (const auto kept = files_.find(name); kept != files_.end()) {
        kept->second = make();
      } else {
        sink(name, make());
      }
    });
    if (has_report) {
      files_["report.html"] = report_html(title, summary, stopping, pictures_, files_, explorer);
    }
    for (const auto& [name, contents] : files_) {
      sink(*names.insert(name).first, contents);
    }
    summary["wall_seconds"] = summary["wall_seconds"].get<double>() + clock_.seconds();
    summary["inputs"] = nlohmann::ordered_json::array();
    for (const auto& [path, absolute_path, sha256] : options_.inputs) {
      summary["inputs"].push_back(
          {{"path", path}, {"absolute_path", absolute_path}, {"sha256", sha256}});
    }
    summary["files"] = names;
    sink(summary_file,
         summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  }

 private:
  const OutputOptions& options_;
  Files files_;
  std::vector<std::pair<std::string, std::function<std::string()>>> makers_;
  std::vector<Picture> pictures_;
  std::function<std::string()> make_explorer_;
  Stopwatch clock_;
};

std::string title_of(const Result& result) {
  return std::filesystem::path(result.survey->file).filename();
}

std::string comparison_png(const Inversion& inversion) {
  std::vector<Curve> curves;
  for (const Attempt& attempt : inversion.attempts) {
    Curve& curve = curves.emplace_back(attempt.method);
    for (const auto& [iteration, cost, seconds] : attempt.history) {
      curve.history.push_back({.index = iteration.index,
                               .value = iteration.chi2,
                               .work = static_cast<double>(cost.solves),
                               .seconds = seconds});
    }
  }
  return convergence_png(curves, 0, {title_of(inversion), "χ²", "PDE solves"});
}

std::string comparison_png(const Training& training) {
  std::vector<Curve> curves;
  double lowest = infinity;
  for (const OptimizerRun& run : training.runs) {
    curves.push_back({run.method, run.history});
    lowest = std::min(lowest, run.last().value);
  }
  const bool is_plain = training.has_floor_of_zero;
  return convergence_png(
      curves, is_plain ? 0 : lowest,
      {training.title, is_plain ? "Objective" : "Objective less the lowest found",
       "Passes over the data"});
}

void add_steps(FileSet& files, const Inversion& inversion) {
  std::vector<const Vector*> conductivities;
  for (const StepResult& step : inversion.steps) {
    if (!conductivities.empty() && !inversion.tank) {
      files.add(std::format("predicted.{}.csv", conductivities.size()),
                [&step] { return predicted_csv(step); });
    }
    conductivities.push_back(&step.conductivity);
  }
  files.add_series(inversion.model, conductivities, "step");
}

/// Those of a further site have its number in their names.
void add_layers(FileSet& files, const Inversion& inversion) {
  if (inversion.few_layers) {
    files.add("layers.csv", [&few = *inversion.few_layers] { return layers_csv(few); });
  }
  for (const auto& [place, site] : std::views::enumerate(inversion.further_sites)) {
    const auto name = [&](const char* stem) {
      return std::format("{}.site{}.csv", stem, place + 2);
    };
    files.add(name("model"), [&site] { return model_csv(site.model); });
    files.add(name("predicted"), [&site] { return predicted_csv(site); });
    if (site.few_layers) {
      files.add(name("layers"), [&few = *site.few_layers] { return layers_csv(few); });
    }
  }
}

void require_result(bool is_there) {
  if (!is_there) {
    throw InputError("the result is empty");
  }
}

}  // namespace

void make_files(const Inversion& inversion, const OutputOptions& options, const FileSink& sink) {
  require_result(inversion.survey != nullptr);
  FileSet files(options);
  files.add_pictures(pictures_of(inversion, title_of(inversion)),
                     [&] { return explorer_html(inversion, dated_models_of(inversion)); });
  files.add_model_and_readings(inversion);
  files.add("history.csv", [&] { return history_csv(inversion); });
  add_layers(files, inversion);
  if (inversion.is_comparison && !inversion.is_series) {
    files.add("convergence.png", [&] { return comparison_png(inversion); });
  }
  if (!inversion.steps.empty()) {
    add_steps(files, inversion);
  }
  if (!inversion.iterated_conductivities.empty()) {
    files.add_series(
        inversion.model,
        {std::from_range, inversion.iterated_conductivities |
                              std::views::transform([](const Vector& each) { return &each; })},
        "iteration");
  }
  if (options.segmentation > 0) {
    files.add("segmentation.csv",
              [&] { return segmentation_csv(segmentation_of(inversion, options.segmentation)); });
  }
  if (const std::optional<PolarizationFit>& ip = inversion.ip) {
    files.add("predicted_ip.csv", [rows = Prediction{inversion.survey, ip->rows, ip->predicted}] {
      return predicted_csv(rows);
    });
  }
  files.finish(sink, summary_of(inversion), title_of(inversion), inversion.stopping);
}

void make_files(const Simulation& simulation, const OutputOptions& options, const FileSink& sink) {
  require_result(simulation.survey != nullptr);
  FileSet files(options);
  files.add_pictures(pictures_of(simulation, title_of(simulation)), [&] {
    return explorer_html(simulation, {{"", {}, simulation.model.resistivity()}});
  });
  files.add_model_and_readings(simulation);
  if (simulation.noisy_survey) {
    files.add("simulated.ohm",
              [&survey = *simulation.noisy_survey] { return format_unified(survey); });
  } else {
    files.add("simulated.txt", [&] {
      std::string text;
      for (const double voltage : simulation.noisy_voltages) {
        text += std::format("{:.10g}\n", voltage / options.voltage_unit);
      }
      return text;
    });
  }
  if (simulation.survey->has_buried_electrodes()) {
    files.add(std::string("simulated.ohm") + electrodes_suffix,
              [&] { return format_electrodes(*simulation.survey, false); });
  }
  files.finish(sink, summary_of(simulation), title_of(simulation));
}

void make_files(const Training& training, const OutputOptions& options, const FileSink& sink) {
  require_result(!training.runs.empty());
  FileSet files(options);
  files.add("convergence.png", [&] { return comparison_png(training); });
  files.add("weights.csv", [&] { return weights_csv(training); });
  files.add("history.csv", [&] { return history_csv(training); });
  files.finish(sink, summary_of(training));
}

}  // namespace ohmlens
