#include "ohmlens/app/parameters/settings.h"

namespace ohmlens {

OptionList Settings::list(const std::filesystem::path& folder) {
  OptionList all(folder);
  all.choice("Command", command, "invert|simulate|fit", "What `ohmlens run` does.");
  context.declare(all);
  data.declare(all);
  reading.declare(all);
  plan.declare(all);
  patterns.declare(all);
  problem.declare(all);
  model_files.declare(all);
  inversion.declare(all);
  training.declare(all);
  all.path("Output/Directory", directory,
           "If empty, NAME-result in the current folder, after the data file or, for `run`, the "
           "parameter file.");
  output.declare(all);
  all.flag("Output/Resume", resumes,
           "Whether to go on from the checkpoint in the folder, if there is one.");
  all.flag("Output/Quiet", quiet, "Prints only warnings and errors.");
  return all;
}

}  // namespace ohmlens
