#include "ohmlens/forward/linear/interface_cholesky.h"

#include "ohmlens/forward/linear/symbolic.h"

namespace ohmlens {

InterfaceCholesky::InterfaceCholesky(const Interface& interface)
    : interface_(interface), panels_(panels_of_cliques(interface.users)) {}

Vector InterfaceCholesky::factor(const Panels& own, const Vector& own_factor) const {
  const auto shared = [&](int unknown) { return interface_.places[unknown - interface_.n_inner]; };
  Vector values = Vector::Zero(panels_.n_values());
  std::vector<int> place_of_row(interface_.size());
  const Panel* target = nullptr;
  for (const Panel& source : own.remaining()) {
    const std::span<const int> rows = own.rows_of(source);
    for (Index j = 0; j < source.width; ++j) {
      const int column = shared(rows[j]);
      if (const Panel* holder = &panels_.all()[panels_.panel_of(column)]; holder != target) {
        target = holder;
        for (int i = 0; i < target->height; ++i) {
          place_of_row[panels_.rows_of(*target)[i]] = i;
        }
      }
      double* to = &values[target->values + Index{column - target->first} * target->height];
      for (Index i = j; i < source.height; ++i) {
        to[place_of_row[shared(rows[i])]] = own_factor[source.values + j * source.height + i];
      }
    }
  }
  return elimination_.factor(interface_.ranks.summed(std::move(values)));
}

}  // namespace ohmlens
