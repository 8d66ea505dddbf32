#include "ohmlens/app/run/client_jobs.h"

#include "watcher.h"

namespace ohmlens::python {
namespace {

using Paths = std::vector<std::filesystem::path>;

template <class Job>
auto logged(const Settings& settings, const nb::object& log, const Job& job) {
  Watcher watcher(log, nb::none());
  auto result = released(settings.context.threads, [&] { return job(watcher); });
  watcher.rethrow(false);
  return result;
}

nb::bytes viewed(const Settings& settings, const nb::object& log, int command, const Paths& inputs,
                 const std::filesystem::path& output,
                 const std::vector<std::pair<std::string, nb::bytes>>& options) {
  const auto kind = static_cast<ViewCommand>(command);
  ViewRequest request{{inputs.begin(), inputs.end()}, output};
  for (const OptionList list = request.options.list(kind); const auto& [key, text] : options) {
    list.set(key, {text.c_str(), text.size()});
  }
  const std::string contents = logged(settings, log, [&](Watcher& watcher) {
    return view_job(settings, kind, request, watcher.log());
  });
  return nb::bytes(contents.data(), contents.size());
}

nb::dict checked_feature(const Settings& settings, const nb::object& log, const std::string& region,
                         std::optional<double> resistivity, const std::filesystem::path& figure) {
  const FeatureCheck check = logged(settings, log, [&](Watcher& watcher) {
    return check_job(settings, {region, resistivity}, figure, watcher.log());
  });
  nb::dict answer;
  answer["objects"] = check.do_readings_object();
  answer["rise"] = check.rise;
  answer["limit"] = check.limit;
  answer["background"] = check.background;
  answer["chi2_with"] = check.with.chi2();
  answer["chi2_without"] = check.without.chi2();
  return answer;
}

}  // namespace

void bind_client_jobs(nb::module_& module) {
  module.def("view", viewed);
  module.def("check", checked_feature, nb::arg("settings"), nb::arg("log"), nb::arg("region"),
             nb::arg("resistivity").none(), nb::arg("figure"));
  module.def("with_further_steps",
             [](const Settings& settings, const std::filesystem::path& folder, const Paths& files) {
               return with_further_steps(settings, folder, {files.begin(), files.end()});
             });
  module.def("campaign", [](const Settings& settings, const nb::object& log) {
    return str_of(logged(settings, log, [&](Watcher& watcher) {
      return campaign_job(settings, watcher.watch(), watcher.log());
    }));
  });
}

}  // namespace ohmlens::python
