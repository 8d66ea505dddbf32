#pragma once

#include "ohmlens/app/method_list.h"
#include "ohmlens/app/problem.h"
#include "ohmlens/inverse/gauss_newton.h"

namespace ohmlens {

/// The names that Inversion/Method takes.
std::vector<std::string> inversion_method_names();

inline Outliers outliers_of(const Settings& settings) {
  return settings.set_aside_outliers ? Outliers::set_aside : Outliers::keep;
}

inline Edges edges_of(const Settings& settings) {
  return settings.prior.kind == "blocky" ? Edges::sharp : Edges::smooth;
}

/// A method of Inversion/Method, set up for a problem.
struct InversionMethod {
  std::string label;
  std::shared_ptr<const Misfit> misfit;
  std::function<Fit(const Smoothness&, const FitObserver&, const Continuation&)> run;
};

/// Resolves `auto`, and notes where a method has to take another form to be valid for the readings.
/// Throws an InputError if it cannot run at all.
InversionMethod set_up(Run& run, const Problem& problem, const ChosenMethod& method);

}  // namespace ohmlens
