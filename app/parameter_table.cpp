#include "ohmlens/app/parameter_table.h"

#include <limits>

namespace ohmlens {

std::vector<Parameter> parameter_table(Settings& settings) {
  using Number = Parameter::Bounded<double>;
  using Integer = Parameter::Bounded<int>;
  using Text = Parameter::Text;
  return {
      {"Command", Text{&settings.command, "invert|simulate"}, "What `ohmlens run` does."},
      {"Seed", Integer{&settings.seed, 0, std::numeric_limits<int>::max()},
       "Of simulated noise and of sampled sources."},
      {"Threads", Integer{&settings.threads, 0, 4096}, "0 uses every core."},

      {"Data/File", Text{&settings.data_file}, "The survey, in the unified format."},
      {"Data/Relative error", Number{&settings.relative_error, 0, 1},
       "A fraction that replaces the file's errors. With 0 the file's errors hold, and without "
       "those 3%, plus 100 microvolts where the current is known."},

      {"Model/Layers", Text{&settings.layers},
       "The true model of a synthetic run, as resistivity:thickness in ohm m and m from the top, "
       "the last layer without a thickness, as in `100:4, 10`. Layers follow the terrain."},
      {"Model/Conductivity", Text{&settings.conductivity},
       "Instead of layers: the conductivity in S/m as an expression in x, y and z, as in "
       "`if(z < -5 && x > 20, 0.1, 0.01)`."},
      {"Model/Noise", Number{&settings.noise, 0, 0.4},
       "The relative standard deviation of the Gaussian noise on a survey's simulated readings."},

      {"Reference case/Name", Text{&settings.reference_case, "none|square"},
       "Inverts a generated survey of Model/Conductivity instead of a file."},
      {"Reference case/Cells", Integer{&settings.reference_cells, 4, 256},
       "Along each side of the grid; an even number."},
      {"Reference case/Noise", Number{&settings.reference_noise, 1e-6, 1},
       "The standard deviation of the noise over the root mean square of the data."},
      {"Reference case/Lower bound", Number{&settings.lower_bound, 1e-6, 1e3},
       "Of the conductivity, in S/m."},
      {"Reference case/Upper bound", Number{&settings.upper_bound, 1e-6, 1e3},
       "Of the conductivity, in S/m. The inversion starts midway between the bounds."},

      {"Mesh/Depth", Number{&settings.mesh.depth, 0, 1e6},
       "Of the model below the terrain, in m; it is kept between half an electrode spacing and ten "
       "line lengths. With 0 it follows from the longest array."},
      {"Mesh/Cell size", Number{&settings.mesh.cell_size, 0.2, 5},
       "Scales the edges of the parameter cells; 0.5 gives about four times as many."},
      {"Mesh/Refinement", Number{&settings.mesh.refinement, 0.25, 8},
       "Divides the edges of the finite elements; raise it to check the accuracy of a result."},

      {"Inversion/Method", Text{&settings.method, "auto|gauss-newton|subsampled-gauss-newton"},
       "auto is gauss-newton."},
      {"Inversion/Target chi2", Number{&settings.stopping.target_chi2, 1e-6, 1e6},
       "gauss-newton ends within 5% of it, and subsampled-gauss-newton at or below it."},
      {"Inversion/Max iterations", Integer{&settings.stopping.max_iterations, 0, 100'000},
       "The run then ends with the status `budget`."},
      {"Inversion/Set aside outliers", &settings.set_aside_outliers,
       "Whether gauss-newton leaves out the readings that lie more than five times the common "
       "scatter from a robust fit."},

      {"Sampling/Sources", Text{&settings.sampling, "subset|hutchinson|gaussian"},
       "How subsampled-gauss-newton samples: some of the sources, or mixtures of all of them with "
       "random signs or Gaussian weights. Mixtures are refused where they would be biased."},
      {"Sampling/CG iterations", Integer{&settings.sampled_cg_iterations, 1, 10'000},
       "The most in one step of subsampled-gauss-newton; fewer give a smoother model."},

      {"Output/Directory", Text{&settings.output_directory},
       "If empty, NAME-result in the current folder, after the data file or, for `run`, the "
       "parameter file."},
      {"Output/Overwrite", &settings.overwrite, "Whether an earlier result may be replaced."},
      {"Output/Quiet", &settings.quiet, "Prints only warnings and errors."},
  };
}

}  // namespace ohmlens
