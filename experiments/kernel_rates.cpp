// Prints the rates of the main kernels on one thread. Usage: kernel_rates SURVEY...

#include <chrono>
#include <print>

#include "ohmlens/base/memory.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/elements/patch_pattern.h"
#include "ohmlens/forward/linear/symbolic.h"
#include "ohmlens/forward/sensitivity/block_jacobian.h"
#include "ohmlens/forward/sensitivity/jacobian_tiles.h"
#include "ohmlens/forward/sensitivity/tree_jacobian.h"
#include "ohmlens/forward/site_forward.h"
#include "ohmlens/forward/superposition.h"
#include "ohmlens/forward/system.h"
#include "ohmlens/inverse/prior/smoothness.h"
#include "ohmlens/meshes/site_domain.h"
#include "ohmlens/solver/compact_matrix.h"
#include "ohmlens/survey/io/load.h"

namespace ohmlens {
namespace {

/// In billions a second, from the fastest of three runs.
double rate(double amount, const std::function<void()>& work) {
  double least = infinity;
  for (int run = 0; run < 3; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    least = std::min(
        least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return 1e-9 * amount / least;
}

/// Those of an iteration on the coarse model.
void print_coarse_rates(const ForwardModel& model, const Protocol& protocol, const Mesh& cells) {
  const Discretization& patches = model.discretization();
  const Vector ones = Vector::Ones(patches.n_parameters());
  const SparseMatrix sources = unit_currents(protocol.currents, electrodes_in(protocol)).sources;
  const Fields fields = System(model, ones).fields(sources);
  std::optional<TreeJacobian> jacobian;
  const double forming = rate(static_cast<double>(std::ssize(protocol.readings) * ones.size()),
                              [&] { jacobian.emplace(model, ones, protocol, sources, fields); });
  const Vector weights = Vector::Ones(std::ssize(protocol.readings));
  const double multiplying =
      rate(2 * jacobian.value().bytes(), [&] { jacobian.value().normal_times(weights, ones); });
  const Smoothness prior(cells);
  std::print(" {:.1f} | {:.0f} | {:.1f} |\n", forming, multiplying,
             1e-6 / rate(1, [&] { prior.solve(ones); }));
}

void print_rates(const std::string& file) {
  Survey survey = load_survey(file);
  const Site site = settle_site(survey);
  const Protocol protocol = protocol_of(survey);
  const Domain domain = domain_of(site, survey);
  const ForwardModel model(discretize_site(domain, site, survey));
  const Discretization& patches = model.discretization();
  const auto n_wavenumbers = static_cast<double>(patches.n_wavenumbers());
  const Vector ones = Vector::Ones(patches.n_parameters());
  const System system(model, ones);
  const SparseMatrix sources = unit_currents(protocol.currents, electrodes_in(protocol)).sources;
  const Fields fields = system.fields(sources);
  const Tiling tiling = tiling_of(protocol, sources);

  // Operations: the squared heights of the factor's columns; two for each entry and source on the
  // way up, the way down being mostly zeros; and two for each entry of a tile and row of a patch.
  const FactorPattern pattern = factor_pattern(pattern_of(patches).lower);
  double squares = 0;
  for (const Panel& panel : pattern.panels.value().all()) {
    for (int column = 0; column < panel.width; ++column) {
      squares += std::pow(panel.height - column, 2);
    }
  }
  const double factorizing =
      rate(n_wavenumbers * squares, [&] { const System again(model, ones); });
  const double solving =
      rate(2 * n_wavenumbers * pattern.n_entries * sources.cols(), [&] { system.fields(sources); });
  const double forming =
      rate(2 * n_wavenumbers *
               (patches.row_unknown.size() * tiling.readings.cols() +
                patches.entry_row.size() * sources.cols()),
           [&] {
             for (Index run = 0; run * BlockJacobian::run_length < ones.size(); ++run) {
               form_run(patches, run, fields, tiling);
             }
           });
  CompactMatrix::Storage entries(tiling.readings.rows(), ones.size());
  prefer_huge_pages(entries);
  const CompactMatrix jacobian(std::move(entries.setOnes()));
  const Vector weights = Vector::Ones(jacobian.n_rows());
  const double multiplying =
      rate(4.0 * weights.size() * ones.size(), [&] { jacobian.normal_times(weights, ones); });
  std::print("| {} | {:.0f} | {:.0f} | {:.0f} | {:.0f} |", file, factorizing, solving, forming,
             multiplying);
  print_coarse_rates(*with_coarse_model(model, domain, site, survey).coarse(), protocol,
                     domain.parameter_mesh);
}

void print_limits() {
  const Matrix square = Matrix::Ones(1500, 1500);
  Matrix product = square;
  const Vector stream = Vector::Ones(50'000'000);
  double sum = 0;
  const double multiplying =
      rate(2 * std::pow(1500, 3), [&] { product.noalias() = square * square; });
  const double reading = rate(8.0 * stream.size(), [&] { sum += stream.sum(); });
  std::print("Limits: {:.0f} GFLOP/s in dgemm, and {:.0f} GB/s in a sum of {:g} numbers.\n\n",
             multiplying, reading, sum / 3);
}

}  // namespace
}  // namespace ohmlens

int main(int argc, char** argv) try {
  ohmlens::run_on_threads(1, [&] {
    ohmlens::print_limits();
    std::print(
        "| Survey | Factorization, GFLOP/s | Solves | Jacobian | Its products, GB/s | "
        "Coarse Jacobian, entries/ns | Its products, GB/s | A solve with the prior, ms |\n");
    std::print("|---|---|---|---|---|---|---|---|\n");
    for (int i = 1; i < argc; ++i) {
      ohmlens::print_rates(argv[i]);
    }
  });
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
