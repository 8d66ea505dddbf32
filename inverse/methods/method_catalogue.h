#pragma once

#include "ohmlens/inverse/inverse_problem.h"
#include "ohmlens/inverse/methods/method_options.h"

namespace ohmlens {

/// A method that is set up for a problem, which must outlive it.
struct InversionMethod {
  std::string label;
  std::shared_ptr<const Misfit> misfit;
  std::function<Fit(const Prior&, const FitObserver&, const Continuation&)> run;
  bool is_exact = false;  // each step takes all readings
};

/// For Gauss-Newton on all readings, with the derivatives of the finest mesh.
std::shared_ptr<const Misfit> exact_misfit(const InverseProblem& problem);

/// How many methods the options list. Throws an InputError for a name or a change that is wrong.
std::size_t count_methods(const MethodOptions& options);

/// Resolves `auto`, and notes where a method has to take another form to be valid for the readings.
/// Throws an InputError if one cannot run at all.
std::vector<InversionMethod> set_up_methods(const InverseProblem& problem,
                                            const MethodOptions& options, Remarks& remarks);

/// Whether the method tells a bad reading from a surprising one, so that none need be filtered.
bool judges_readings(const InverseProblem& problem, const MethodOptions& options);

}  // namespace ohmlens
