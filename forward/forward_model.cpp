#include "ohmlens/forward/forward_model.h"

#include <algorithm>

#include "ohmlens/forward/communicator.h"
#include "ohmlens/forward/device_model.h"
#include "ohmlens/forward/elements/patch_pattern.h"
#include "ohmlens/forward/layers/layered_model.h"
#include "ohmlens/forward/linear/cholesky.h"
#include "ohmlens/forward/linear/petsc_solver.h"

namespace ohmlens {

struct ForwardModel::Analysis {
  Analysis(Discretization patches, const Device* device) : discretization(std::move(patches)) {
    if (device != nullptr) {
      on_device =
          std::make_unique<DeviceModel>(*device, discretization, pattern, cholesky.panels());
    }
  }

  Discretization discretization;
  PatchPattern pattern = pattern_of(discretization);
  CholeskyAnalysis cholesky{pattern.lower, discretization.interface};
  std::unique_ptr<DeviceModel> on_device;
};

ForwardModel::ForwardModel(Discretization discretization, const SolverChoice& choice)
    : analysis_(std::make_shared<Analysis>(std::move(discretization), choice.device)),
      ranks_(analysis_->discretization.interface.ranks) {
  using enum SolverKind;
  const auto fits = [&](SolverKind kind) { return bytes_of(kind) < choice.max_bytes; };
  kind_ = choice.kind.value_or(fits(direct) || bytes_of(direct) < bytes_of(hypre) ? direct
                               : ranks_.size() > 1 && fits(mumps)                 ? mumps
                                                                                  : hypre);
  const Discretization& patches = analysis_->discretization;
  solver_bytes_ = bytes_of(kind_);
  field_bytes_ = ranks_.greatest(8.0 * patches.n_unknowns * patches.n_wavenumbers());
  patch_bytes_ =
      ranks_.greatest(8.0 * patches.entry_values.size() + 32.0 * patches.entry_row.size());
}

ForwardModel::ForwardModel(std::shared_ptr<const LayeredModel> layers, const Communicator& ranks)
    : layers_(std::move(layers)), ranks_(ranks), kind_(SolverKind::direct) {}

ForwardModel ForwardModel::counted_apart() const {  // NOLINT(misc-no-recursion)
  ForwardModel copy = *this;
  copy.counts_ = std::make_shared<SolveCounts>();
  if (coarse_) {
    copy.coarse_ = std::make_shared<ForwardModel>(coarse_->counted_apart());
  }
  return copy;
}

ForwardModel ForwardModel::with_coarse(ForwardModel coarse,
                                       std::shared_ptr<const CellTree> tree) const {
  coarse.cell_tree_ = std::move(tree);
  ForwardModel copy = *this;
  copy.coarse_ = std::make_shared<ForwardModel>(std::move(coarse));
  return copy;
}

Tally ForwardModel::cost() const {
  Tally of_coarse;
  if (coarse_) {
    const std::size_t whole = discretization().n_unknowns_in_all();
    of_coarse = Tally::of(*coarse_->counts_);
    of_coarse.solves =
        (of_coarse.solves * coarse_->discretization().n_unknowns_in_all() + whole - 1) / whole;
  }
  return Tally::of(*counts_) + of_coarse;
}

const Discretization& ForwardModel::discretization() const {
  static const Discretization none{};
  return analysis_ ? analysis_->discretization : none;
}

Index ForwardModel::n_parameters() const {
  return layers_ ? layers_->n_parameters() : discretization().n_parameters();
}

const DeviceModel* ForwardModel::on_device() const {
  return analysis_ ? analysis_->on_device.get() : nullptr;
}

double ForwardModel::bytes_of(SolverKind kind) const {
  if (on_device() != nullptr && kind == SolverKind::direct) {
    return 0;
  }
  const Index n_wavenumbers = discretization().n_wavenumbers();
  const double matrix = 24.0 * analysis_->pattern.lower.nonZeros();
  if (kind == SolverKind::direct) {
    return ranks_.greatest(analysis_->cholesky.factor_bytes() * n_wavenumbers);
  }
  const double each =
      kind == SolverKind::mumps ? 14 * analysis_->cholesky.factor_entries() + matrix : 3 * matrix;
  return ranks_.greatest(3 * matrix + n_wavenumbers * each);
}

std::unique_ptr<LinearSolver> ForwardModel::solver(Index k, const Vector& conductivity) const {
  if (on_device() != nullptr) {
    return on_device()->solver(k, conductivity, *counts_);
  }
  const Discretization& patches = discretization();
  const std::vector<int>& places = analysis_->pattern.places;
  Vector values = Vector::Zero(analysis_->pattern.lower.nonZeros() + 1);
  for (Index p = 0; p < patches.n_parameters(); ++p) {
    const int end = patches.first_entry[patches.first_row[p + 1]];
    for (int entry = patches.first_entry[patches.first_row[p]]; entry < end; ++entry) {
      values[places[entry]] += conductivity[p] * patches.entry_values(entry, k);
    }
  }
  return kind_ == SolverKind::direct
             ? analysis_->cholesky.factorize(values, *counts_)
             : petsc_solver(kind_, analysis_->pattern.lower, values, *counts_, patches.interface);
}

Matrix ForwardModel::electrode_potentials(const Fields& fields) const {
  const SparseMatrix& electrodes = discretization().electrodes;
  RowMatrix potentials = RowMatrix::Zero(electrodes.cols(), fields[0].columns());
  for (Index k = 0; k < discretization().n_wavenumbers(); ++k) {
    potentials.noalias() +=
        discretization().weights[k] * (electrodes.transpose() * fields[k].matrix());
  }
  return ranks_.summed(std::move(potentials));
}

}  // namespace ohmlens
