#include "bindings.h"
#include "ohmlens/app/parameters/parameter_file.h"
#include "ohmlens/app/parameters/scopes.h"
#include "ohmlens/app/run/inputs.h"
#include "ohmlens/base/input_error.h"

namespace ohmlens::python {
namespace {

using Path = std::filesystem::path;

nb::list all_parameters() {
  Settings defaults;
  nb::list rows;
  for (const OptionList list = defaults.list(); const Option& option : list.options()) {
    rows.append(nb::make_tuple(option.key, option.text(), option.allowed, option.meaning,
                               option.paths != nullptr));
  }
  return rows;
}

void read_settings(Settings& settings, const Path& file) {
  read_parameter_file(file, settings.list(file.parent_path()));
  for (const std::string& warning : find_inputs_of_result(settings, file.parent_path())) {
    settings.remarks.emplace_back(Level::warning, warning);
  }
}

void set_all(Settings& settings, const std::vector<std::pair<std::string, nb::bytes>>& values) {
  const OptionList list = settings.list();
  for (const auto& [key, text] : values) {
    list.set(key, {text.c_str(), text.size()});
  }
}

/// The data take the place of any that a parameter file has named.
void give_files(Settings& settings, const std::vector<Path>& files) {
  settings.data.files = {files.begin(), files.end()};
}

void give_surveys(Settings& settings, const std::vector<std::shared_ptr<Survey>>& surveys,
                  bool starts_with_reference) {
  settings.data.files.clear();
  settings.given.surveys = {surveys.begin(), surveys.end()};
  settings.given.starts_with_reference = starts_with_reference;
  if (starts_with_reference) {
    settings.data.reference.clear();
  }
}

/// Frames are rows in Python, and columns here.
void give_voltages(Settings& settings, const Table& frames, bool is_reference) {
  (is_reference ? settings.given.reference_voltages : settings.given.voltages) =
      std::make_shared<Matrix>(frames.transpose());
  if (is_reference) {
    settings.data.reference.clear();
  } else {
    settings.data.files.clear();
  }
}

void give_patterns(Settings& settings, const Table& patterns, bool are_currents) {
  (are_currents ? settings.patterns.currents : settings.patterns.measurements) = {.given =
                                                                                      patterns};
}

void check_keys(Settings& settings, const std::string& command,
                const std::vector<std::pair<std::string, std::string>>& keys_and_keywords) {
  OptionList of_reading;
  settings.reading.declare(of_reading);
  std::vector<GivenKey> given;
  given.reserve(keys_and_keywords.size());
  for (const auto& [key, keyword] : keys_and_keywords) {
    if (!settings.given.surveys.empty() && of_reading.has(key)) {
      throw InputError(keyword + " applies to a file; give it to `read`");
    }
    given.push_back({key, keyword});
  }
  if (const std::optional note = check_scopes(command, settings, given)) {
    settings.remarks.emplace_back(Level::note, *note);
  }
}

}  // namespace

void bind_settings(nb::module_& module) {
  module.def("parameters", all_parameters);
  nb::class_<Settings>(module, "Settings")
      .def(nb::init())
      .def("read", read_settings)
      .def("set", set_all)
      .def("give_files", give_files)
      .def("give_surveys", give_surveys)
      .def("give_voltages", give_voltages)
      .def("give_patterns", give_patterns)
      .def("check", check_keys)
      .def_prop_ro("directory", [](const Settings& settings) { return Path(settings.directory); });
}

}  // namespace ohmlens::python
