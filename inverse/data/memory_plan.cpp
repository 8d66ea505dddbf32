#include "ohmlens/inverse/data/memory_plan.h"

#include <algorithm>
#include <format>

#include "ohmlens/forward/resources.h"
#include "ohmlens/forward/sensitivity/device_response.h"
#include "ohmlens/forward/sensitivity/split_response.h"
#include "ohmlens/forward/sensitivity/tree_jacobian.h"
#include "ohmlens/forward/superposition.h"

namespace ohmlens {
namespace {

constexpr double max_dense_bytes = 250e6;  // above it, dropping small entries pays
constexpr double max_field_bytes = 1e9;    // more saves few solves
constexpr Index least_fields = 8;
constexpr Index ample_fields = 640;
constexpr double n_lanczos_vectors = 400;

/// Whether parts of so many electrodes repeat few solves, as on a long line.
bool splits_cheaply(const Discretization& patches, const Protocol& protocol, Index n_fields) {
  std::size_t n_solves = 0;
  for (const ProtocolPart& part : split_by_electrodes(protocol, patches, n_fields)) {
    n_solves += electrodes_in(part.protocol).size();
  }
  return 5 * n_solves <= 7 * electrodes_in(protocol).size();
}

/// Of the program, the patches and the vectors of a step.
double base_bytes(const ForwardModel& model, double n_readings) {
  return program_bytes + model.patch_bytes() + 8 * n_lanczos_vectors * model.n_parameters() +
         400 * n_readings;
}

/// As many as fit the limit on all ranks together.
double n_ample_fields(const ForwardModel& model) {
  const Discretization& patches = model.discretization();
  return max_field_bytes / (8.0 * patches.n_unknowns_in_all() * patches.n_wavenumbers());
}

double block_jacobian_bytes(double n_readings, double n_parameters, bool is_sparse) {
  return 4.25 * n_readings *
         (std::min(n_parameters, is_sparse ? max_entries_per_reading : infinity) +
          n_parameters / 128);
}

MemoryPlan plan_on_host(const ForwardModel& model, const Protocol& protocol, double max_bytes,
                        bool wants_jacobian) {
  const Discretization& patches = model.discretization();
  const auto n_parameters = static_cast<double>(patches.n_parameters());
  const auto n_readings = static_cast<double>(protocol.readings.size());
  const Index n_electrodes = std::ssize(electrodes_in(protocol));
  const double field = model.field_bytes();
  const double fixed = base_bytes(model, n_readings) + model.solver_bytes();
  const double room = max_bytes - fixed;

  std::vector<MemoryPlan> plans;
  const double dense = 4 * n_readings * n_parameters;
  const bool is_dense = dense <= max_dense_bytes;
  const double jacobian =
      (is_dense ? dense : block_jacobian_bytes(n_readings, n_parameters, true)) /
      model.ranks().size();
  const Storage form = is_dense ? Storage::dense_jacobian : Storage::sparse_jacobian;
  // In a small volume few entries are negligible, and the dense form has faster products.
  if (!is_dense && patches.n_wavenumbers() == 1 && n_parameters < 1.5 * max_entries_per_reading) {
    plans.push_back(
        {Storage::dense_jacobian, n_electrodes, fixed + dense + (n_electrodes + 8) * field});
  }
  if (const auto n_fields = static_cast<Index>(std::max(128.0, n_ample_fields(model)));
      3 * n_fields < 2 * n_electrodes && splits_cheaply(patches, protocol, n_fields)) {
    plans.push_back({form, n_fields, fixed + jacobian + (n_fields + 8) * field});
  }
  if (n_electrodes <= ample_fields || 1.0 * n_electrodes <= n_ample_fields(model)) {
    plans.push_back({form, n_electrodes, fixed + jacobian + (n_electrodes + 8) * field});
  }
  const double fewest =
      std::min(1.0 * n_electrodes, std::max(2.0 * least_fields, n_electrodes / 16.0));
  const double n_fitting = std::min({(room - jacobian) / field - 8, 1.0 * n_electrodes,
                                     std::max(1.0 * ample_fields, n_ample_fields(model))});
  const double n_fields = std::floor(std::max(fewest, n_fitting));
  plans.push_back({form, static_cast<Index>(n_fields), fixed + jacobian + (n_fields + 8) * field});
  // A product reads the Jacobian, or multiplies the fields of the two spans at four times the
  // speed.
  const auto n_sources = static_cast<double>(span_of(protocol.currents).size());
  const auto n_receivers = static_cast<double>(span_of(protocol.measurements).size());
  // Many readings on few electrodes share the derivatives of their pairs, which are read twice.
  const double share_read =
      is_dense ? std::min(1.0, n_electrodes * (n_electrodes + 1) / n_readings) : 1;
  const bool are_fields_faster = share_read * jacobian >= field / 8 * n_sources * n_receivers;
  plans.insert(are_fields_faster && !wants_jacobian ? plans.begin() : plans.end(),
               {Storage::fields, n_electrodes,
                fixed + model.solver_bytes() + (4 * n_sources + n_receivers + 32) * field});
  const double n_sampled =
      std::floor(std::clamp((room - model.solver_bytes()) / (3 * field), 1.0 * least_fields, 1e6));
  plans.push_back({Storage::nothing, static_cast<Index>(n_sampled),
                   fixed + model.solver_bytes() + 3 * n_sampled * field});
  const auto fitting =
      std::ranges::find_if(plans, [&](const MemoryPlan& plan) { return plan.bytes <= max_bytes; });
  return fitting != plans.end() ? *fitting : std::ranges::min(plans, {}, &MemoryPlan::bytes);
}

/// All fields at once, and the Jacobian that the CPU would use, so that the models agree.
MemoryPlan plan_on_device(const ForwardModel& model, const Protocol& protocol) {
  const DeviceModel& resident = *model.on_device();
  const auto n_readings = static_cast<double>(protocol.readings.size());
  const auto n_parameters = static_cast<double>(model.n_parameters());
  const Index n_electrodes = std::ssize(electrodes_in(protocol));
  // The Jacobian is there twice, with lists of places while the second copy is made.
  const auto bytes_with = [&](bool is_sparse) {
    return resident.solver_bytes() + (n_electrodes + 8) * model.field_bytes() +
           2.5 * block_jacobian_bytes(n_readings, n_parameters, is_sparse) + device_forming_bytes +
           16 * n_lanczos_vectors * n_parameters;
  };
  const bool is_sparse =
      plan_on_host(model, protocol, infinity, false).storage == Storage::sparse_jacobian ||
      bytes_with(false) > resident.device().free_bytes();
  require_device_memory(resident.device(), bytes_with(is_sparse), "the fields and the Jacobian");
  return {is_sparse ? Storage::sparse_jacobian : Storage::dense_jacobian, n_electrodes,
          base_bytes(model, n_readings), bytes_with(is_sparse)};
}

}  // namespace

MemoryPlan plan_memory(const ForwardModel& model, const Protocol& protocol, double max_bytes,
                       bool wants_jacobian) {
  if (model.layers() != nullptr) {
    constexpr double bytes_per_entry = 32;  // of the Jacobian, its terms and their copies
    return {.storage = Storage::dense_jacobian,
            .bytes = bytes_per_entry *
                     static_cast<double>(std::ssize(protocol.readings) * model.n_parameters())};
  }
  return wants_jacobian && model.on_device() != nullptr
             ? plan_on_device(model, protocol)
             : plan_on_host(model, protocol, max_bytes, wants_jacobian);
}

std::optional<MemoryPlan> plan_coarse_steps(const ForwardModel& model, const Protocol& protocol,
                                            double max_bytes) {
  const ForwardModel* const coarse = model.coarse();
  if (coarse == nullptr) {
    return std::nullopt;
  }
  const auto n_readings = static_cast<double>(protocol.readings.size());
  const double fixed = base_bytes(model, n_readings) + coarse->patch_bytes() +
                       tree_bytes_per_reading * n_readings / model.ranks().size();
  const double field = coarse->field_bytes();
  const Index n_electrodes = std::ssize(electrodes_in(protocol));
  // The exact factor is made while the fields are there only if they are not formed in parts.
  const double at_once = fixed + model.solver_bytes() + static_cast<double>(n_electrodes) * field;
  if (at_once <= max_bytes && static_cast<double>(n_electrodes) <= n_ample_fields(*coarse)) {
    return MemoryPlan{Storage::coarse_jacobian, n_electrodes, at_once};
  }
  const double room = max_bytes - fixed - coarse->solver_bytes();
  const Index n_fields = std::min(
      n_electrodes - 1, static_cast<Index>(std::min(
                            room / field, std::max(n_ample_fields(*coarse), n_electrodes / 8.0))));
  const double in_parts =
      fixed + std::max(model.solver_bytes(),
                       coarse->solver_bytes() + static_cast<double>(n_fields) * field);
  if (in_parts > max_bytes || n_fields < std::max(2 * least_fields, n_electrodes / 16)) {
    return std::nullopt;
  }
  return MemoryPlan{Storage::coarse_jacobian, n_fields, in_parts};
}

std::string describe(const MemoryPlan& plan, Index n_electrodes) {
  constexpr std::array kept{"the Jacobian of a coarse mesh", "the Jacobian",
                            "the Jacobian without its negligible entries",
                            "the fields instead of the Jacobian", "neither fields nor Jacobian"};
  return std::format(
      "Memory: about {:.1f} GB{}, keeping {}{}.", 1e-9 * plan.bytes,
      plan.device_bytes > 0 ? std::format(", and {:.1f} GB on the device", 1e-9 * plan.device_bytes)
                            : "",
      kept.at(static_cast<std::size_t>(plan.storage)),
      plan.max_fields < n_electrodes ? std::format(", with {} fields at a time", plan.max_fields)
                                     : "");
}

}  // namespace ohmlens
