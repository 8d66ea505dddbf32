#pragma once

#include <string>

#include "ohmlens/solver/iterate.h"
#include "ohmlens/solver/minimize.h"
#include "ohmlens/solver/secant.h"

namespace ohmlens {

/// The batches and step lengths of a method with sampled gradients.
struct Schedule {
  /// 0 is the method's own default.
  std::size_t batch_size = 0;
  /// The first step length. With 0 it is found from the data: the first epoch is tried with several
  /// lengths, and a later epoch that raises F is taken back and tried with half the length.
  double step = 0;
  /// T in step T / (T + k), for step k from 0: 1 gives step / k. 0 is the method's own default.
  double decay_steps = 0;
};

/// What one step of a stochastic method may use.
struct Batch {
  const Iterate& anchor;  // where the epoch began
  const Sample& terms;
  double step;
  double largest_curvature;  // L, estimated at the start of the run
  Random& random;

  Vector gradient(const Vector& x) const { return gradient(x, terms); }
  Vector gradient(const Vector& x, const Sample& other_terms) const;
  /// g_S(x) - g_S(anchor) + g(anchor), whose variance vanishes at the optimum (SVRG).
  Vector corrected_gradient(const Vector& x) const;
  /// B v, with B = I / L until the memory has a secant.
  Vector scaled(const LimitedMemory& memory, const Vector& v) const {
    return memory.is_empty() ? Vector(v / largest_curvature) : memory.apply(v);
  }
  /// H_T at x times some columns, on a fresh sample T.
  Matrix sampled_hessian_times(const Vector& x, std::size_t size, const Matrix& columns) const;
};

struct StochasticMethod {
  std::string name;
  /// Moves x. It must hold its state by value, since an epoch is taken back by dropping a copy.
  std::function<void(Vector& x, const Batch&)> update;
  std::function<double(double largest_curvature)> first_guess_of_step = [](double) { return 0.1; };
  bool is_variance_reduced = false;
  std::size_t batch_size = 0;      // by default the square root of n, rounded up
  double decay_epochs = infinity;  // the default T
};

/// An epoch visits the terms in a fresh random order, as often as it takes to make 50 steps.
Summary run_epochs(const Objective& objective, Vector& x, const Schedule& schedule,
                   const Controls& controls, const StochasticMethod& method);

/// The batch size that a schedule asks for, or else the square root of n.
std::size_t batch_size_or_root(const Schedule& schedule, std::size_t n_terms);

/// 4% of the terms, and at least 50.
inline std::size_t large_batch_size(std::size_t n_terms) {
  return std::max<std::size_t>(50, (n_terms + 24) / 25);
}

}  // namespace ohmlens
