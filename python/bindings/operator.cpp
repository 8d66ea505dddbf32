#include <mutex>

#include "ohmlens/app/input/input.h"
#include "ohmlens/study/problem_parts.h"
#include "watcher.h"

namespace ohmlens::python {
namespace {

struct Operator {
  Problem problem;
  int threads;
};

/// Its products remember fields, so threads take turns.
struct SharedLinearized {
  Linearized linearized;
  int threads;
  std::unique_ptr<std::mutex> mutex = std::make_unique<std::mutex>();

  template <class Work>
  auto locked(const Work& work) {
    return released(threads, [&] {
      const std::scoped_lock lock(*mutex);
      return work();
    });
  }
};

Operator operator_of(Settings settings, const nb::object& log, bool has_no_values) {
  settings.directory.clear();
  if (TrueModel& truth = settings.problem.model; has_no_values && !truth.is_given()) {
    truth.conductivity = "1";
  }
  Watcher watcher(log, nb::none());
  Problem problem = released(settings.context.threads, [&] {
    Run run(settings, watcher.log());
    return problem_of(settings, run.context(), run.remarks());
  });
  watcher.rethrow(false);
  return {std::move(problem), settings.context.threads};
}

nb::dict parts_of_operator(nb::handle self) {
  const Problem& problem = nb::cast<const Operator&>(self).problem;
  const Observations& data = problem.data();
  const Problem::Parts& parts = problem.parts();
  const Mesh& mesh = parts.domain.parameter_mesh;
  const std::vector<Roughness::Link>& links = parts.prior.roughness.links;
  nb::dict arrays;
  arrays["observed"] = view(self, data.values);
  arrays["error"] = view(self, data.errors);
  arrays["used"] = array_of<Eigen::VectorX<bool>>(
      Eigen::VectorX<bool>::NullaryExpr(data.values.size(), [&](Index i) { return data.used(i); }));
  arrays["start"] = array_of(problem.reference_conductivity());
  arrays["n_model_cells"] = problem.layout().n_model_cells;
  arrays["centres"] = points_of(mesh.n_cells(), [&](int cell) {
    return parts.site ? parts.site->to_user(mesh.centre(cell)) : mesh.centre(cell);
  });
  const Roughness::Link none{};
  const Roughness::Link& first = links.empty() ? none : links[0];
  arrays["neighbours"] =
      view(self, &first.first, {links.size(), 2}, {sizeof(first) / sizeof(int), 1});
  arrays["neighbour_weights"] =
      view(self, &first.weight, {links.size()}, {sizeof(first) / sizeof(double)});
  return arrays;
}

}  // namespace

void bind_operator(nb::module_& module) {
  nb::class_<SharedLinearized>(module, "Linearized")
      .def("readings",
           [](nb::handle self) {
             return view(self, nb::cast<const SharedLinearized&>(self).linearized.readings());
           })
      .def("times",
           [](SharedLinearized& own, const Numbers& change) {
             return own.locked([&] { return own.linearized.times(change); });
           })
      .def("transpose_times",
           [](SharedLinearized& own, const Numbers& weights) {
             return own.locked([&] { return own.linearized.transpose_times(weights); });
           })
      .def("jacobian", [](SharedLinearized& own) {
        return own.locked([&] { return own.linearized.jacobian(); });
      });
  nb::class_<Operator>(module, "Operator")
      .def_static("of_settings", operator_of)
      .def("parts", parts_of_operator)
      .def("predict",
           [](const Operator& own, const Numbers& conductivity) {
             return released(own.threads, [&] { return own.problem.predict(conductivity); });
           })
      .def("linearize",
           [](const Operator& own, const Numbers& conductivity) {
             return released(own.threads, [&] {
               return SharedLinearized{own.problem.linearize(conductivity), own.threads};
             });
           })
      .def("model", [](const Operator& own, const Numbers& conductivity) {
        return own.problem.model(conductivity);
      });
}

}  // namespace ohmlens::python
