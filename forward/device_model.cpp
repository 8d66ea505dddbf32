#include "ohmlens/forward/device_model.h"

#include <algorithm>

#include "ohmlens/device/kernels/kernel.h"

namespace ohmlens {

class DeviceModel::Solver : public LinearSolver {
 public:
  Solver(const DeviceModel& model, DeviceVector factor, SolveCounts& counts)
      : LinearSolver(counts), model_(model), factor_(std::move(factor)) {}

 private:
  void solve_on_device(DeviceBlock& block) const override {
    model_.cholesky_.solve(factor_, block.values, block.padded_columns);
  }

  void solve_in_place(Block& block) const override {
    DeviceVector values(model_.device(), std::ssize(block.values()));
    values.write(0, block.values().data(), values.size());
    model_.cholesky_.solve(factor_, values, block.padded_columns());
    values.read(block.values().data());
  }

  Matrix potentials(const SparseMatrix& electrodes, const SparseMatrix& currents) const override {
    Matrix potentials(electrodes.cols(), currents.cols());
    for (Index first = 0; first < currents.cols(); first += sources_per_block) {
      DeviceBlock block = model_.loads(
          currents.middleCols(first, std::min(Index{sources_per_block}, currents.cols() - first)));
      solve(block);
      potentials.middleCols(first, block.columns) = model_.at_electrodes(block);
    }
    return potentials;
  }

  const DeviceModel& model_;
  DeviceVector factor_;
};

DeviceModel::DeviceModel(const Device& device, const Discretization& patches,
                         const PatchPattern& pattern, const Panels& panels)
    : patches_(patches),
      n_entries_(pattern.lower.nonZeros()),
      cholesky_(device, pattern.lower, panels, patches.n_wavenumbers()),
      electrodes_(DeviceSparse::of(device, patches.electrodes)),
      probes_(electrodes_.transposed()),
      first_row_(device, patches.first_row),
      row_unknown_(device, patches.row_unknown),
      first_entry_(device, patches.first_entry) {
  const auto looked_up = [&](const std::vector<int>& places, const std::vector<int>& table) {
    std::vector<int> values(places.size());
    std::ranges::transform(places, values.begin(), [&](int place) { return table[place]; });
    return DeviceArray(device, values);
  };
  entry_unknown_ = looked_up(patches.entry_row, patches.row_unknown);
  // The last column takes the entries above the diagonal.
  DeviceSparse by_parameter{n_entries_ + 1, looked_up(patches.first_row, patches.first_entry),
                            DeviceArray(device, pattern.places)};
  for (Index k = 0; k < patches.n_wavenumbers(); ++k) {
    by_parameter.values = DeviceVector(device, patches.entry_values.rows());
    by_parameter.values.write(0, patches.entry_values.col(k).data(), by_parameter.values.size());
    assemblies_.push_back(by_parameter.transposed());
    entry_values_.push_back(std::move(by_parameter.values));
  }
}

std::unique_ptr<LinearSolver> DeviceModel::solver(Index k, const Vector& conductivity,
                                                  SolveCounts& counts) const {
  const DeviceVector values =
      assemblies_[k].first_rows_times(n_entries_, {device(), conductivity}, 1);
  return std::make_unique<Solver>(*this, cholesky_.factor(values), counts);
}

DeviceBlock DeviceModel::loads(const SparseMatrix& currents) const {
  Block dense(currents.rows(), currents.cols());
  dense.matrix() += currents;
  DeviceVector values(device(), std::ssize(dense.values()));
  values.write(0, dense.values().data(), values.size());
  return {dense.columns(), dense.padded_columns(),
          electrodes_.short_rows_times(values, dense.padded_columns())};
}

Matrix DeviceModel::at_electrodes(const DeviceBlock& fields) const {
  RowMatrix potentials(probes_.n_rows(), fields.padded_columns);
  probes_.short_rows_times(fields.values, fields.padded_columns).read(potentials.data());
  return potentials.leftCols(fields.columns);
}

DeviceVector DeviceModel::patches_times(Index k, Index begin, Index end,
                                        const DeviceBlock& fields) const {
  const int first = patches_.first_row[begin];
  DeviceVector products(device(), (patches_.first_row[end] - first) * fields.padded_columns);
  device().run(
      kernels::SumRows{first_entry_.data() + first, entry_unknown_.data(), entry_values_[k].data(),
                       fields.values.data(), fields.padded_columns, products.data()},
      products.size());
  return products;
}

}  // namespace ohmlens
