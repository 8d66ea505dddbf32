#include <ROL_StdVector.hpp>
#include <ROL_TypeU_LineSearchAlgorithm.hpp>
#include <ROL_TypeU_TrustRegionAlgorithm.hpp>

#include "ohmlens/peers/peers.h"

namespace ohmlens {
namespace {

using RolVector = ROL::Vector<double>;

Eigen::Map<const Vector> view(const RolVector& v) {
  return {dynamic_cast<const ROL::StdVector<double>&>(v).getVector()->data(), v.dimension()};
}

void assign(RolVector& target, const Vector& values) {
  dynamic_cast<ROL::StdVector<double>&>(target).getVector()->assign(values.begin(), values.end());
}

class Adapter : public ROL::Objective<double> {
 public:
  explicit Adapter(PeerObjective& objective) : objective_(objective) {}

  double value(const RolVector& x, double& /*tolerance*/) override {
    return objective_.value(view(x));
  }
  void gradient(RolVector& g, const RolVector& x, double& /*tolerance*/) override {
    assign(g, objective_.gradient(view(x)));
  }
  void hessVec(RolVector& image, const RolVector& v, const RolVector& x,
               double& /*tolerance*/) override {
    assign(image, objective_.hessian_times(view(x), view(v)));
  }

 private:
  PeerObjective& objective_;
};

}  // namespace

void minimize_with_rol(PeerObjective& objective, Vector& x, const std::string& method,
                       double gradient_tolerance) {
  ROL::ParameterList options;
  options.sublist("Status Test")
      .set("Gradient Tolerance", gradient_tolerance)
      .set("Step Tolerance", 1e-16)
      .set("Iteration Limit", 100'000);
  options.sublist("General")
      .sublist("Krylov")
      .set("Absolute Tolerance", 1.0)
      .set("Relative Tolerance", 0.1)
      .set("Iteration Limit", 1000);
  options.sublist("Step")
      .sublist("Line Search")
      .sublist("Descent Method")
      .set("Type", method == "lbfgs" ? "Quasi-Newton Method" : "Newton-Krylov");
  options.sublist("Step").sublist("Trust Region").set("Subproblem Solver", "Truncated CG");
  ROL::StdVector<double> unknowns(static_cast<int>(x.size()));
  assign(unknowns, x);
  Adapter adapter(objective);
  std::ostream silence(nullptr);
  if (method == "trust-region") {
    ROL::TypeU::TrustRegionAlgorithm<double>(options).run(unknowns, unknowns, adapter, silence);
  } else {
    ROL::TypeU::LineSearchAlgorithm<double>(options).run(unknowns, unknowns, adapter, silence);
  }
  x = view(unknowns);
}

}  // namespace ohmlens
