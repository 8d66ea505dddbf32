#include "ohmlens/inverse/methods/method_catalogue.h"

#include <algorithm>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/inverse/methods/level_set.h"
#include "ohmlens/inverse/methods/sketched_gauss_newton.h"
#include "ohmlens/inverse/methods/suite_inversion.h"
#include "ohmlens/solver/method_list.h"

namespace ohmlens {
namespace {

constexpr auto no_table =
    "Mixtures would be biased here, since the sources do not share their receivers and errors";
constexpr double bytes_worth_a_note = 5e8;

struct Request {
  const InverseProblem& problem;
  MethodOptions options;
  std::string name;
  Remarks& remarks;
};

std::shared_ptr<const Misfit> misfit_of(const InverseProblem& problem, Sensitivities sensitivities,
                                        bool superposes = true, bool wants_jacobian = false) {
  return std::make_shared<Misfit>(
      problem.forward, *problem.readings.protocol, problem.readings.fitted.data, problem.prior.map,
      MisfitOptions{problem.scale, sensitivities, superposes, problem.plan(wants_jacobian)});
}

/// On the coarse model, if there is one that fits.
std::shared_ptr<const Misfit> stepping_misfit(const InverseProblem& problem) {
  const std::optional<MemoryPlan> plan = problem.coarse_plan();
  if (!plan) {
    return exact_misfit(problem);
  }
  const Readings& readings = problem.readings;
  const auto exact = std::make_shared<Misfit>(
      problem.forward, *readings.protocol, readings.fitted.data, problem.prior.map,
      MisfitOptions{.scale = problem.scale, .plan = problem.plan(true), .compresses = true});
  const bool can_take_over =
      exact->has_jacobian() && exact->plan().bytes <= problem.resources.bytes_per_rank();
  return std::make_shared<Misfit>(
      problem.forward, *readings.protocol, readings.fitted.data, problem.prior.map,
      MisfitOptions{
          .scale = problem.scale,
          .plan = plan,
          .unit_readings = readings.fitted.from_rows(readings.geometric_factors.cwiseInverse()),
          .exact = can_take_over ? exact : nullptr});
}

std::shared_ptr<const DataTable> table_for(const Request& request, const Misfit& misfit) {
  std::optional<DataTable> table =
      table_of(misfit.whole(), request.problem.readings.survey->electrodes,
               request.options.sampling.completion);
  if (table && table->completed_fraction > 0) {
    request.remarks.note(
        std::format("For the mixtures, {:.0f}% of the readings are filled in. Only measured ones "
                    "judge the fit.",
                    100 * table->completed_fraction));
  } else if (table && !table->is_exact) {
    request.remarks.note(
        "The mixtures take the errors as a product of one factor for the source and one for the "
        "receiver. The true errors judge the fit.");
  }
  return table ? std::make_shared<DataTable>(std::move(*table)) : nullptr;
}

OccamOptions occam_options(const Request& request) {
  return {{request.options.norm_in_effect(), request.problem.readings.fitted.data.least_errors,
           request.problem.prior.layers},
          request.options.weight};
}

InversionMethod exact(const Request& request) {
  const auto misfit = stepping_misfit(request.problem);
  return {"gauss-newton", misfit,
          [misfit, options = request.options, &known = request.problem.prior,
           occam = occam_options(request)](const Prior& prior, const FitObserver& observer,
                                           const Continuation& continuation) {
            return gauss_newton(*misfit, prior, known.reference, options.stopping, occam, observer,
                                known.first_guess, continuation, known.sharp(known.roughness));
          },
          true};
}

InversionMethod with_level_set(const Request& request) {
  const auto misfit = exact_misfit(request.problem);
  return {"level-set", misfit,
          [misfit, stopping = request.options.stopping, &problem = request.problem](
              const Prior&, const FitObserver& observer, const Continuation&) {
            return level_set_inversion(*misfit, problem.domain.parameter_mesh,
                                       problem.domain.layout(), problem.prior.reference,
                                       problem.prior.level_set, stopping, observer);
          },
          true};
}

InversionMethod sketched_on(const Request& request, const std::shared_ptr<const Misfit>& misfit,
                            const std::shared_ptr<const DataTable>& table) {
  return {"sketched-gauss-newton", misfit,
          [misfit, table, options = request.options, &problem = request.problem,
           occam = occam_options(request)](const Prior& prior, const FitObserver& observer,
                                           const Continuation&) {
            return sketched_gauss_newton(*misfit, *table, prior, problem.prior.reference,
                                         options.stopping, occam, observer, problem.seed);
          }};
}

InversionMethod sketched(const Request& request) {
  const auto misfit = misfit_of(request.problem, Sensitivities::reciprocal);
  if (const auto table = table_for(request, *misfit)) {
    return sketched_on(request, misfit, table);
  }
  request.remarks.warn(std::format(
      "{}. The sources are only compressed to their span, as in gauss-newton.", no_table));
  return exact(request);
}

InversionMethod subsampled(const Request& request) {
  const InverseProblem& problem = request.problem;
  SubsampledOptions sampling = request.options.sampling;
  sampling.seed = problem.seed;
  if (problem.scale == DataScale::linear) {  // not the ground, whose contrasts call for short steps
    sampling.max_change = infinity;
  }
  const auto misfit =
      misfit_of(problem, sampling.superposes ? Sensitivities::reciprocal : Sensitivities::adjoint,
                sampling.superposes);
  const bool mixes =
      (sampling.sources != SourceSampling::all && sampling.sources != SourceSampling::subset) ||
      sampling.guarantees != Guarantees::none;
  const auto table = mixes ? table_for(request, *misfit) : nullptr;
  if (mixes && !table) {
    request.remarks.warn(std::format("{}. Subsets of the sources stand in.", no_table));
  }
  return {"subsampled-gauss-newton", misfit,
          [misfit, table, sampling, stopping = request.options.stopping, &problem](
              const Prior& prior, const FitObserver& observer, const Continuation&) {
            return subsampled_gauss_newton(*misfit, table.get(), prior, problem.prior.reference,
                                           stopping, sampling, observer);
          }};
}

InversionMethod vanilla(const Request& request) {
  Request plain = request;
  plain.options.sampling = {
      .sources = SourceSampling::all, .cg = request.options.sampling.cg, .superposes = false};
  InversionMethod method = subsampled(plain);
  method.label = request.name;
  return method;
}

/// A line's sources do not share their receivers, so sampling them takes hundreds of times as long.
void refuse_sampled_line(const InverseProblem& problem) {
  constexpr double growth = 1.02;
  MemoryPlan plan = problem.plan();
  if (problem.forward.discretization().n_wavenumbers() > 1) {
    for (double bytes = plan.bytes; plan.storage == Storage::nothing; bytes *= growth) {
      plan = plan_memory(problem.forward, *problem.readings.protocol, bytes);
    }
    problem.resources.require_room(plan.bytes);
  }
}

InversionMethod automatic(const Request& request) {
  const InverseProblem& problem = request.problem;
  const Protocol& protocol = *problem.readings.protocol;
  InversionMethod method = exact(request);
  if (request.options.weight || request.options.norm == Norm::l1 ||
      method.misfit->plan().storage == Storage::coarse_jacobian) {
    return method;
  }
  if (method.misfit->plan().storage == Storage::nothing) {
    refuse_sampled_line(problem);
    return subsampled(request);
  }
  if (problem.prior.first_guess.size() > 0 || problem.forward.on_device() != nullptr ||
      method.misfit->plan().max_fields < std::ssize(electrodes_in(protocol))) {
    return method;
  }
  std::optional<DataTable> table = table_of(method.misfit->whole(), {}, Completion::none);
  if (!table || !table->is_exact || !sketching_pays(protocol, *table)) {
    return method;
  }
  Request lenient = request;  // so that either choice accepts the same fits
  lenient.options.stopping.target_chi2 = request.options.stopping.accepted_chi2();
  return sketched_on(lenient, method.misfit, std::make_shared<DataTable>(std::move(*table)));
}

InversionMethod from_the_suite(const Request& request) {
  const InverseProblem& problem = request.problem;
  const OptimizerOptions& optimizer = request.options.optimizer;
  const SuiteOptions suite{
      request.name == "generalized-gauss-newton" ? "gauss-newton" : request.name, optimizer.tuning,
      optimizer.stopping(), problem.seed};
  const auto misfit =
      misfit_of(problem, Sensitivities::adjoint, request.options.sampling.superposes);
  check_method(suite.method, *misfit, problem.prior.reference, suite.tuning);
  return {request.name, misfit,
          [misfit, suite, target = request.options.stopping.target_chi2, &problem](
              const Prior& prior, const FitObserver& observer, const Continuation&) {
            return invert_with_optimizer(*misfit, prior, problem.prior.reference, target, suite,
                                         observer);
          }};
}

struct Entry {
  const char* name;
  InversionMethod (*set_up)(const Request&);
};

/// Any other name is that of an optimizer in solver/.
constexpr std::array own_methods{Entry{"auto", automatic},
                                 Entry{"gauss-newton", exact},
                                 Entry{"sketched-gauss-newton", sketched},
                                 Entry{"subsampled-gauss-newton", subsampled},
                                 Entry{"vanilla-gauss-newton", vanilla},
                                 Entry{"generalized-gauss-newton", from_the_suite}};

std::vector<ListedMethod> listed_in(const MethodOptions& options) {
  std::vector<std::string> names = method_names();
  for (const Entry& entry : own_methods) {
    if (!std::ranges::contains(names, entry.name)) {
      names.emplace_back(entry.name);
    }
  }
  return parse_methods(options.name, names);
}

InversionMethod method_for(const Request& request) {
  if (request.problem.forward.layers() != nullptr) {
    if ((request.name != "auto" && request.name != "gauss-newton") ||
        request.problem.prior.kind == PriorKind::level_set) {
      throw InputError("level layers need the method gauss-newton, and a smooth or blocky prior");
    }
    return exact(request);
  }
  if (const PriorKind kind = request.problem.prior.kind;
      kind != PriorKind::smooth && kind != PriorKind::automatic) {
    if (request.name != "auto" && request.name != "gauss-newton") {
      throw InputError(std::format("Prior/Kind = {} needs the method gauss-newton", name_of(kind)));
    }
    return kind == PriorKind::level_set ? with_level_set(request) : exact(request);
  }
  const auto* const entry = std::ranges::find_if(
      own_methods, [&](const Entry& candidate) { return request.name == candidate.name; });
  return entry != own_methods.end() ? entry->set_up(request) : from_the_suite(request);
}

}  // namespace

// A device does all of its work only with a Jacobian.
std::shared_ptr<const Misfit> exact_misfit(const InverseProblem& problem) {
  return misfit_of(problem, Sensitivities::reciprocal, true,
                   problem.forward.on_device() != nullptr);
}

std::size_t count_methods(const MethodOptions& options) {
  const std::vector<ListedMethod> methods = listed_in(options);
  std::ranges::for_each(methods, [&](const ListedMethod& method) { method.applied_to(options); });
  return methods.size();
}

bool judges_readings(const InverseProblem& problem, const MethodOptions& options) {
  return options.norm_in_effect() == Norm::robust && problem.prior.kind != PriorKind::level_set &&
         (options.name == "gauss-newton" ||
          (options.name == "auto" &&
           (problem.coarse_plan() || problem.plan().storage != Storage::nothing)));
}

std::vector<InversionMethod> set_up_methods(const InverseProblem& problem,
                                            const MethodOptions& options, Remarks& remarks) {
  std::vector<InversionMethod> methods;
  for (const ListedMethod& listed : listed_in(options)) {
    const Request request{problem, listed.applied_to(options), listed.name, remarks};
    if (request.options.optimizer.max_seconds && problem.resources.ranks().size() > 1) {
      throw InputError(
          "Optimizer/Max seconds cannot be used with MPI, since the ranks' clocks differ");
    }
    InversionMethod& method = methods.emplace_back(method_for(request));
    if (method.label != "gauss-newton" &&
        (request.options.weight || request.options.norm == Norm::l1)) {
      throw InputError(
          "Inversion/Weight, and the norm l1, need gauss-newton with a smooth or blocky prior");
    }
    method.label += listed.suffix;
    MemoryPlan plan = method.misfit->plan();
    problem.resources.require_room(plan.bytes);
    plan.bytes += problem.resources.reserved_bytes();
    if (problem.forward.on_device() != nullptr && plan.device_bytes == 0) {
      remarks.note(
          std::format("With {}, the device only solves; the CPU does the rest.", method.label));
    }
    if (plan.bytes + plan.device_bytes > bytes_worth_a_note ||
        problem.resources.is_capped_by_user()) {
      remarks.note(describe(plan, std::ssize(electrodes_in(*problem.readings.protocol))));
    }
  }
  return methods;
}

}  // namespace ohmlens
