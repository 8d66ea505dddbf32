#include <CLI/CLI.hpp>

#include <csignal>
#include <format>
#include <print>
#include <thread>

#include "ohmlens/app/commands/commands.h"
#include "ohmlens/app/parameters/parameter_file.h"
#include "ohmlens/app/parameters/scopes.h"
#include "ohmlens/app/parameters/settings.h"
#include "ohmlens/app/run/address_limit.h"
#include "ohmlens/app/run/inputs.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/base/text.h"
#include "ohmlens/survey/io/formats/writers.h"

namespace ohmlens {
namespace {

struct Arguments {
  std::vector<std::string> data_files;
  std::string parameter_file;
  std::vector<std::string> assignments;
  std::string output_directory;
  std::string reference;
  std::string electrodes;
  std::string topography;
  std::string exclusions;
  std::string format;
  std::string seed;
  std::string threads;
  std::string device;
  std::string method;
  std::string ridge;
  std::string l1;
  bool overwrite = false;
  bool resumes = false;
  bool quiet = false;
  bool json = false;
  ViewRequest view;
  FeatureRequest feature;
};

/// Those that say how a survey is read.
void add_input_options(CLI::App& app, Arguments& arguments) {
  app.add_option("-p,--parameters", arguments.parameter_file, "Read settings from a parameter file")
      ->type_name("FILE.prm");
  const auto append = [&](const std::vector<std::string>& more) {
    arguments.assignments.insert(arguments.assignments.end(), more.begin(), more.end());
  };
  app.add_option_function<std::vector<std::string>>(
         "--set", append, "Set one parameter; repeatable, and beats the file")
      ->type_name("'Section/Key=value'")
      ->allow_extra_args(false);
  app.add_option("--electrodes", arguments.electrodes, "A table of the electrodes' positions")
      ->type_name("FILE");
  app.add_option("--topography", arguments.topography, "A table of terrain points")
      ->type_name("FILE");
  app.add_option("--exclude", arguments.exclusions,
                 "Readings to set aside, as the report saves them")
      ->type_name("FILE");
}

void add_options(CLI::App& app, Arguments& arguments) {
  add_input_options(app, arguments);
  app.add_option("-o,--output", arguments.output_directory, "Output folder (default: NAME-result)")
      ->type_name("DIR");
  app.add_option("--reference", arguments.reference,
                 "An earlier survey or the uniform tank; the data are then time steps")
      ->type_name("FILE");
  app.add_option("--method", arguments.method,
                 "The method, or several to compare, between commas (default: auto)")
      ->type_name("NAME");
  app.add_option("--seed", arguments.seed, "Seed of noise and sampling")->type_name("N");
  app.add_option("--threads", arguments.threads, "Number of threads (default: every core)")
      ->type_name("N");
  app.add_option("--device", arguments.device, "cpu (the default), or cuda for an NVIDIA GPU")
      ->type_name("NAME");
  app.add_flag("--overwrite", arguments.overwrite, "Replace an earlier result");
  app.add_flag("--resume", arguments.resumes, "Go on from the checkpoint in the output folder");
  app.add_flag("--quiet", arguments.quiet, "Print only warnings and errors");
}

/// For a command that writes one file.
void add_file_options(CLI::App& command, Arguments& arguments, const std::string& kinds,
                      bool is_required) {
  command.add_option("-o,--output", arguments.view.output, kinds)
      ->type_name("FILE")
      ->required(is_required);
  command.add_flag("--overwrite", arguments.overwrite, "Replace that file");
  command.add_flag("--quiet", arguments.quiet, "Print only warnings and errors");
}

CLI::App& add_view_command(CLI::App& app, Arguments& arguments, ViewCommand kind, const char* name,
                           const char* description, const std::string& kinds) {
  CLI::App& command = *app.add_subcommand(name, description);
  command
      .add_option("RESULT", arguments.view.inputs, "Folders that invert or simulate has written")
      ->required();
  add_file_options(command, arguments, kinds, kind != ViewCommand::extract);
  for (const OptionList list = arguments.view.options.list(kind);
       const Option& option : list.options()) {
    const auto assign = [list, key = option.key](const std::vector<std::string>& values) {
      list.set(key, joined(values, ","));
    };
    const bool is_choice = option.allowed.contains('|');
    CLI::Option& flag = *command
                             .add_option_function<std::vector<std::string>>(
                                 "--" + option.key + (option.key == "colours" ? ",--colors" : ""),
                                 assign, option.meaning)
                             ->type_name(is_choice ? option.allowed : "")
                             ->allow_extra_args(false);
    if (option.key == "range") {
      flag.expected(2)->delimiter(',');
    }
  }
  return command;
}

void add_client_commands(CLI::App& app, Arguments& arguments) {
  add_input_options(add_view_command(app, arguments, ViewCommand::plot, "plot",
                                     "A figure of results, or of a survey's readings",
                                     "The figure: .png, .svg, .pdf, .gif or .html"),
                    arguments);
  add_view_command(app, arguments, ViewCommand::extract, "extract",
                   "A borehole, an interface, a grid, a volume or a time curve, as a table",
                   "The table (default: printed)");
  add_view_command(app, arguments, ViewCommand::export_map, "export", "Results for a GIS or CAD",
                   "The map: .tif, .gpkg, .kml or .dxf");
  CLI::App& check =
      *app.add_subcommand("check", "Whether the readings demand a feature, or a plan would see it");
  check.add_option("RESULT", arguments.data_files,
                   "A result's folder or a survey; none for a plan");
  check
      .add_option("--region", arguments.feature.region,
                  "A condition in x, y and z that holds round the feature")
      ->required();
  check
      .add_option("--resistivity", arguments.feature.resistivity,
                  "Of the region without it (default: that of its surroundings)")
      ->check(CLI::Range(1e-9, 1e12));
  add_file_options(check, arguments, "A figure of both models: .png, .svg or .pdf", false);
  add_input_options(check, arguments);
}

/// Those that the command line sets.
std::vector<GivenKey> keys_in(const Arguments& arguments, bool fits) {
  std::vector<GivenKey> keys;
  for (const std::string& assignment : arguments.assignments) {
    const std::string key = trimmed(assignment.substr(0, assignment.find('=')));
    keys.push_back({key, key});
  }
  for (const auto& [key, spelling, is_given] :
       {std::tuple("Output/Directory", "--output", !arguments.output_directory.empty()),
        {"Data/Reference", "--reference", !arguments.reference.empty()},
        {"Data/Electrodes", "--electrodes", !arguments.electrodes.empty()},
        {"Data/Topography", "--topography", !arguments.topography.empty()},
        {"Data/Exclude file", "--exclude", !arguments.exclusions.empty()},
        {fits ? "Fit/Method" : "Inversion/Method", "--method", !arguments.method.empty()},
        {"Device", "--device", !arguments.device.empty()},
        {"Output/Overwrite", "--overwrite", arguments.overwrite},
        {"Output/Resume", "--resume", arguments.resumes}}) {
    if (is_given) {
      keys.push_back({key, spelling});
    }
  }
  return keys;
}

Settings settings_of(const std::string& command, const Arguments& arguments,
                     const std::string& run_file) {
  Settings settings;
  for (const std::string& file : {run_file, arguments.parameter_file}) {
    if (!file.empty()) {
      const std::filesystem::path folder = std::filesystem::path(file).parent_path();
      read_parameter_file(file, settings.list(folder));
      for (const std::string& warning : find_inputs_of_result(settings, folder)) {
        settings.remarks.emplace_back(Level::warning, warning);
      }
    }
  }
  const bool fits = command == "run" ? settings.command == Command::fit : command == "fit";
  std::vector<std::string> assignments = arguments.assignments;
  for (const auto& [key, value] :
       {std::pair("Seed=", arguments.seed), std::pair("Threads=", arguments.threads),
        std::pair("Device=", arguments.device),
        std::pair(fits ? "Fit/Method=" : "Inversion/Method=", arguments.method),
        std::pair("Fit/Ridge=", arguments.ridge), std::pair("Fit/L1=", arguments.l1)}) {
    if (!value.empty()) {
      assignments.push_back(key + value);
    }
  }
  for (const std::string& assignment : assignments) {
    set_parameter(assignment, settings.list());
  }
  if (!arguments.data_files.empty()) {
    settings.data.files = arguments.data_files;
  }
  if (fits && settings.data.files.size() > 1) {
    throw InputError("fit takes one data file at a time");
  }
  for (const auto& [path, value] : {std::pair(&settings.directory, arguments.output_directory),
                                    std::pair(&settings.data.reference, arguments.reference),
                                    std::pair(&settings.data.electrodes, arguments.electrodes),
                                    std::pair(&settings.data.exclusions, arguments.exclusions),
                                    std::pair(&settings.data.topography, arguments.topography)}) {
    *path = value.empty() ? *path : value;
  }
  settings.output.overwrite = settings.output.overwrite || arguments.overwrite;
  settings.resumes = settings.resumes || arguments.resumes;
  settings.quiet = settings.quiet || arguments.quiet;
  return settings;
}

/// A result's own parameters.prm has the same name in every result, so its folder names the repeat.
std::string default_folder(const std::filesystem::path& source) {
  if (source.empty()) {
    return "ohmlens-result";
  }
  return source.filename() == "parameters.prm"
             ? std::filesystem::weakly_canonical(source).parent_path().filename().string() +
                   "-again"
             : source.stem().string() + "-result";
}

void write_result(Settings settings, const std::filesystem::path& source) {
  if (settings.directory.empty()) {
    settings.directory = default_folder(source);
  }
  std::signal(SIGPIPE, SIG_IGN);  // a closed log must not end the run
  constexpr std::array commands{invert_command, simulate_command, fit_command};
  commands.at(std::to_underlying(settings.command))(settings);
}

/// For a command that goes on from a result: it takes the settings of that result's run.
std::string take_result(Arguments& arguments) {
  const std::filesystem::path folder = arguments.data_files.at(0);
  if (!std::filesystem::exists(folder / "parameters.prm")) {
    throw InputError(folder, "this is no result; name the folder that `invert` has written");
  }
  arguments.data_files.clear();
  return folder / "parameters.prm";
}

using ClientWork = std::function<void(const Settings&)>;

/// Of the commands that run on one rank; empty for any other.
ClientWork client_work(const std::string& command, const Arguments& arguments) {
  std::map<std::string, ClientWork> commands{
      {"plot", std::bind_back(view_command, ViewCommand::plot, arguments.view)},
      {"extract", std::bind_back(view_command, ViewCommand::extract, arguments.view)},
      {"export", std::bind_back(view_command, ViewCommand::export_map, arguments.view)},
      {"check", std::bind_back(check_command, arguments.feature, arguments.view.output)},
      {"add", std::bind_back(add_command, arguments.data_files)},
      {"campaign", campaign_command}};
  return commands[command];
}

void execute_for_client(const std::string& command, Arguments arguments, const ClientWork& work) {
  const std::vector<std::string>& inputs = arguments.data_files;
  const bool has_result = command == "add" || (command == "check" && !inputs.empty() &&
                                               std::filesystem::is_directory(inputs[0]));
  const std::string run_file = has_result ? take_result(arguments) : "";
  Settings settings = settings_of(command, arguments, run_file);
  settings.quiet = has_result ? arguments.quiet : settings.quiet;
  run_on_threads(threads_within_address_limit(settings.context.threads), [&] { work(settings); });
}

void execute(const std::string& command, const Arguments& arguments, const std::string& run_file,
             const Communicator& ranks) {
  Settings settings = settings_of(command, arguments, run_file);
  const bool has_result =
      command == "invert" || command == "simulate" || command == "fit" || command == "run";
  if (has_result && command != "run") {
    set_parameter("Command=" + command, settings.list());
  }
  if (has_result && settings.command != Command::fit) {
    settings.context.ranks = ranks;
  } else if (ranks.rank() > 0) {
    return;
  }
  if (command == "convert") {
    settings.data.files.pop_back();
  }
  if (command != "parameters") {
    const bool fits = has_result && settings.command == Command::fit;
    if (const std::optional note = check_scopes(command, settings, keys_in(arguments, fits))) {
      settings.remarks.emplace_back(Level::note, *note);
    }
    settings.resumes = settings.resumes && settings.command == Command::invert;
  }
  if (!has_result && !settings.quiet) {
    for (const auto& [level, line] : settings.remarks) {
      std::println(stderr, "{}", line);
    }
  }

  run_on_threads(has_result ? threads_within_address_limit(settings.context.threads)
                            : settings.context.threads,
                 [&] {
                   if (command == "parameters") {
                     std::print("{}", format_parameters(settings.list()));
                   } else if (command == "info") {
                     info_command(settings, arguments.json);
                   } else if (command == "convert") {
                     convert_command(settings, arguments.data_files.back(), arguments.format);
                   } else {
                     write_result(settings, command == "run"              ? run_file
                                            : settings.data.files.empty() ? arguments.parameter_file
                                                                          : settings.data.first());
                   }
                 });
}

int parse_and_execute(int argc, const char* const* argv, const Communicator& ranks) {
  CLI::App app("Recovers the conductivity of the ground from electrode measurements.", "ohmlens");
  app.set_version_flag("--version", "ohmlens " OHMLENS_VERSION);
  app.require_subcommand(0, 1);
  Arguments arguments;
  std::string run_file;
  add_options(app, arguments);
  const auto add_job = [&](const char* name, const char* description) {
    CLI::App* command = app.add_subcommand(name, description);
    add_options(*command, arguments);
    return command;
  };
  add_job("invert", "From a survey file to a model")
      ->add_option("DATA", arguments.data_files,
                   "The survey in any known format; several files are merged");
  add_job("campaign", "Every survey of a folder, with a table of verdicts and a map")
      ->add_option("FOLDER", arguments.data_files, "The folder, or its files")
      ->required();
  add_job("add", "Further dates for a finished series, without fitting the old ones again")
      ->add_option("FILES", arguments.data_files, "The result's folder, then the new surveys")
      ->required()
      ->expected(2, -1);
  add_client_commands(app, arguments);
  add_job("simulate", "Readings for Model/Layers or Model/Conductivity")
      ->add_option("SURVEY", arguments.data_files, "The survey; it needs only the columns a b m n");
  CLI::App* fit = add_job("fit", "An optimizer on a LIBSVM file: by default, logistic regression");
  fit->add_option("DATA", arguments.data_files, "Lines of a label and index:value pairs");
  fit->footer(std::format("Methods: {}", joined(method_names(), ", ")));
  fit->add_option("--ridge", arguments.ridge, "Adds (L/2) |x|^2 (default: 1/rows, or 0 with --l1)")
      ->type_name("L");
  fit->add_option("--l1", arguments.l1, "Adds L |x|_1")->type_name("L");
  add_job("run", "Whatever a parameter file says")
      ->add_option("FILE", run_file, "A .prm file; paths in it are relative to it")
      ->required();
  CLI::App* info = add_job("info", "What a file holds, and what is suspect in it");
  info->add_option("DATA", arguments.data_files, "The survey")->required();
  info->add_flag("--json", arguments.json, "Print JSON");
  CLI::App* convert = add_job("convert", "A survey into another format");
  convert->add_option("FILES", arguments.data_files, "One or more inputs, then the output")
      ->required()
      ->expected(2, -1);
  convert
      ->add_option("--format", arguments.format,
                   "Of the output (default: .ohm unified, .dat res2dinv, protocol.dat r2, .obs "
                   "ubc, .srv e4d, .csv csv)")
      ->transform(CLI::IsMember(writable_formats(), CLI::ignore_case));
  add_job("parameters", "Every parameter with its default and meaning, as a .prm file");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (app.get_subcommands().empty()) {
    std::print(stderr, "{}", app.help());
    return 2;
  }
  const std::string command = app.get_subcommands()[0]->get_name();
  if (const auto work = client_work(command, arguments); !work) {
    execute(command, arguments, run_file, ranks);
  } else if (ranks.rank() == 0) {
    execute_for_client(command, arguments, work);
  }
  return 0;
}

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  restart_within_address_limit(argv);
  Communicator ranks;
  // Every rank meets the same faults in the input, so one reports them.
  const auto fail = [&ranks](const char* cause, int status) {
    if (status != 2 || ranks.rank() == 0) {
      std::cerr << "ohmlens: " << cause << '\n';
    }
    ranks.abort(status);
    return status;
  };
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file sizes then gives an error, as a full disk does
  try {
    ranks = Communicator::of_launcher();
    const int status = parse_and_execute(argc, argv, ranks);
    if (std::fflush(stdout) != 0) {
      return fail("cannot write to standard output", 1);
    }
    return status;
  } catch (const InputError& error) {
    if (ranks.rank() > 0) {  // rank 0 ends the run, unless the fault is this rank's own
      std::this_thread::sleep_for(std::chrono::seconds(20));
      std::cerr << "ohmlens, rank " << ranks.rank() << ": " << error.what() << '\n';
    }
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory; for a survey, lower Solver/Max memory or raise Mesh/Cell size", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}

}  // namespace ohmlens
