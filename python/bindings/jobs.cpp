#include <algorithm>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/output/files/summary.h"
#include "ohmlens/output/load.h"
#include "watcher.h"

namespace ohmlens::python {
namespace {

/// A result, with what it takes to write it later.
template <class AnyResult>
struct Finished {
  Settings settings;
  AnyResult result;
};

template <class Job>
auto watched(const Settings& settings, const nb::object& log, const nb::object& callback,
             bool keeps_model, const Job& job) {
  Watcher watcher(log, callback);
  auto result = released(settings.context.threads, [&] {
    Run run(settings, watcher.log());
    return job(run, watcher.watch());
  });
  watcher.rethrow(keeps_model);
  return result;
}

Settings without_data(Settings settings) {
  settings.given = {};
  settings.remarks.clear();
  settings.output.overwrite = settings.resumes = false;
  return settings;
}

template <class AnyResult>
nb::class_<Finished<AnyResult>> bind_finished(nb::module_& module, const char* name) {
  using Own = Finished<AnyResult>;
  nb::class_<Own> bound(module, name);
  bound.def("settings", [](const Own& own) { return own.settings; })
      .def("summary",
           [](const Own& own) {
             return summary_of(own.result)
                 .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
           })
      .def("save", [](const Own& own, const Settings& settings) {
        released(settings.context.threads, [&] {
          Run(settings, [](Level, const std::string&) {}).write(own.result);
          return true;
        });
      });
  if constexpr (std::derived_from<AnyResult, Result>) {
    bound.def_prop_ro("model", [](const Own& own) -> const Model& { return own.result.model; });
  }
  return bound;
}

/// The columns of predicted.csv, but with electrodes that count from 0.
nb::dict readings_of(nb::handle owner, const Prediction& rows) {
  const Index count = rows.predicted.size();
  nb::dict columns;
  columns["abmn"] = view(owner, &rows.survey->readings.at(0).electrodes.a,
                         {static_cast<std::size_t>(count), 4}, {sizeof(Reading) / sizeof(int), 1});
  columns["observed"] = view(owner, rows.data.values);
  columns["predicted"] =
      std::ranges::contains(rows.data.flaws, Flaw::not_measurable)
          ? array_of<Vector>(Vector::NullaryExpr(count,
                                                 [&](Index i) {
                                                   return rows.data.flaws[i] == Flaw::not_measurable
                                                              ? missing
                                                              : rows.predicted[i];
                                                 }))
          : view(owner, rows.predicted);
  columns["error"] = view(owner, rows.data.errors);
  columns["used"] = array_of<Eigen::VectorX<bool>>(
      Eigen::VectorX<bool>::NullaryExpr(count, [&](Index i) { return rows.data.used(i); }));
  return columns;
}

nb::dict parts_of_inversion(nb::handle self) {
  const Inversion& result = nb::cast<const Finished<Inversion>&>(self).result;
  nb::list history;
  for (const Attempt& attempt : result.attempts) {
    std::ranges::for_each(attempt.history,
                          [&](const HistoryRow& row) { history.append(row_of(row)); });
  }
  nb::list steps;
  for (const StepResult& step : result.steps) {
    steps.append(array_of<Vector>(step.conductivity.cwiseInverse()));
  }
  nb::dict parts = readings_of(self, result);
  parts["history"] = history;
  parts["steps"] = steps;
  return parts;
}

nb::dict parts_of_simulation(nb::handle self) {
  const Simulation& result = nb::cast<const Finished<Simulation>&>(self).result;
  nb::dict parts = readings_of(self, result);
  if (result.noisy_survey) {
    parts["survey"] = nb::cast(*result.noisy_survey, nb::rv_policy::reference_internal, self);
  } else {
    parts["voltages"] = view(self, result.noisy_voltages);
  }
  return parts;
}

nb::tuple stored_result(const std::filesystem::path& folder) {
  StoredResult stored = released(0, [&] { return load_result(folder); });
  Model model = model_of(stored);
  nb::dict parts;
  for (auto& [name, values] : stored.predicted) {
    parts[str_of(name)] = array_of(std::move(values));
  }
  nb::list history;
  std::ranges::for_each(stored.history,
                        [&](const HistoryRow& row) { history.append(row_of(row)); });
  nb::list steps;
  for (const Grid& step : stored.steps) {
    steps.append(array_of(step.values("resistivity")));
  }
  parts["history"] = history;
  parts["steps"] = steps;
  return nb::make_tuple(std::move(model), str_of(stored.summary), parts);
}

/// With a last column of `constant`, unless that is 0.
DataMatrix dense_features(const Table& rows, double constant) {
  const Index width = rows.cols() + (constant != 0 ? 1 : 0);
  std::vector<double> values(rows.rows() * width, constant);
  Eigen::Map<RowMatrix>(values.data(), rows.rows(), width).leftCols(rows.cols()) = rows;
  return {width, std::move(values)};
}

/// From compressed rows with rising columns.
DataMatrix sparse_features(int n_columns,
                           const Eigen::Ref<const Eigen::VectorX<std::int64_t>>& starts,
                           const Eigen::Ref<const Eigen::VectorXi>& columns, const Numbers& values,
                           double constant) {
  DataMatrix::Sparse entries;
  entries.columns.reserve(columns.size() + starts.size());
  entries.values.reserve(entries.columns.capacity());
  entries.starts.reserve(starts.size());
  for (const auto [begin, end] : std::span(starts.data(), starts.size()) | std::views::pairwise) {
    entries.columns.append_range(std::span(columns.data() + begin, end - begin));
    entries.values.append_range(std::span(values.data() + begin, end - begin));
    if (constant != 0) {
      entries.columns.push_back(n_columns);
      entries.values.push_back(constant);
    }
    entries.starts.push_back(std::ssize(entries.values));
  }
  return {n_columns + (constant != 0 ? 1 : 0), std::move(entries)};
}

/// It takes the features over.
Finished<Training> trained(const Settings& settings, const nb::object& log, DataMatrix* features,
                           const Vector& labels) {
  return {without_data(settings),
          watched(settings, log, nb::none(), true, [&](Run& run, const Watch& watch) {
            return features != nullptr
                       ? training_job(run, watch, NamedDataset{"", {std::move(*features), labels}})
                       : training_job(run, watch);
          })};
}

}  // namespace

void bind_jobs(nb::module_& module) {
  bind_finished<Inversion>(module, "Inversion").def("parts", parts_of_inversion);
  bind_finished<Simulation>(module, "Simulation").def("parts", parts_of_simulation);
  bind_finished<Training>(module, "Training").def("parts", [](nb::handle self) {
    const Training& result = nb::cast<const Finished<Training>&>(self).result;
    const auto width = static_cast<std::size_t>(result.n_outputs);
    return nb::make_tuple(view(self, result.weights.data(), {result.weights.size() / width, width}),
                          result.classes);
  });
  nb::class_<DataMatrix>(module, "Features")
      .def_static("dense", dense_features)
      .def_static("sparse", sparse_features);
  module.def(
      "invert",
      [](const Settings& settings, const nb::object& log, const nb::object& callback) {
        return watched(settings, log, callback, true, inversion_job)
            .transform([&](Inversion result) {
              return Finished{without_data(settings), std::move(result)};
            });
      },
      nb::arg("settings"), nb::arg("log"), nb::arg("callback").none());
  module.def("simulate", [](const Settings& settings, const nb::object& log) {
    return Finished{without_data(settings),
                    watched(settings, log, nb::none(), false,
                            [](Run& run, const Watch&) { return simulation_job(run); })};
  });
  module.def("fit", trained, nb::arg("settings"), nb::arg("log"), nb::arg("features").none(),
             nb::arg("labels"));
  module.def("load", stored_result);
}

}  // namespace ohmlens::python
