#include "ohmlens/forward/elements/finite_elements.h"

#include "ohmlens/base/plug_in.h"

namespace ohmlens {

FiniteElements finite_elements(const Domain& domain, const Subdomain& part, int degree) {
  return plug_in<DealiiPlugIn>().finite_elements(domain, part, degree);
}

std::future<void> load_finite_elements() { return start_loading(DealiiPlugIn::name); }

}  // namespace ohmlens
