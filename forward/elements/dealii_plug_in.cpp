#include <deal.II/dofs/dof_handler.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_simplex_p.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/grid/tria.h>

#include <memory>
#include <stdexcept>

#include "ohmlens/base/memory.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/elements/finite_elements.h"

namespace ohmlens {
namespace {

template <int dim>
Position position_of(const dealii::Tensor<1, dim>& point) {
  Position position = Position::Zero();
  for (int axis = 0; axis < dim; ++axis) {
    position[axis] = point[axis];
  }
  return position;
}

template <int dim>
void copy_mesh(const Mesh& mesh, dealii::Triangulation<dim>& triangulation) {
  std::vector<dealii::Point<dim>> vertices(mesh.vertices.size());
  for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex) {
    for (int axis = 0; axis < dim; ++axis) {
      vertices[vertex][axis] = mesh.vertices[vertex][axis];
    }
  }
  std::vector<dealii::CellData<dim>> cells(mesh.n_cells());
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    cells[cell].vertices.assign(mesh.cell(cell).begin(), mesh.cell(cell).end());
  }
  triangulation.create_triangulation(vertices, cells, {});
}

/// The integrals of product(i, j, q) over a cell or a face, as a flattened symmetric matrix.
template <int dim, class Product>
void integrate(const dealii::FEValuesBase<dim>& values, const Product& product, double* matrix) {
  const unsigned n = values.dofs_per_cell;
  for (unsigned i = 0; i < n; ++i) {
    for (unsigned j = 0; j <= i; ++j) {
      double sum = 0;
      for (unsigned q = 0; q < values.n_quadrature_points; ++q) {
        sum += product(i, j, q) * values.JxW(q);
      }
      matrix[i * n + j] = matrix[j * n + i] = sum;
    }
  }
}

template <int dim>
void integrate_mass(const dealii::FEValuesBase<dim>& values, double* matrix) {
  const auto product = [&](unsigned i, unsigned j, unsigned q) {
    return values.shape_value(i, q) * values.shape_value(j, q);
  };
  integrate(values, product, matrix);
}

template <int dim>
void integrate_stiffness(const dealii::FEValuesBase<dim>& values, double* matrix) {
  const auto product = [&](unsigned i, unsigned j, unsigned q) {
    return values.shape_grad(i, q) * values.shape_grad(j, q);
  };
  integrate(values, product, matrix);
}

/// Keeps the shape functions that do not vanish on the face.
void add_face(const Matrix& mass, const Eigen::VectorXi& unknowns,
              FiniteElements::Contact& contact) {
  std::vector<int> on_face;
  for (int i = 0; i < mass.rows(); ++i) {
    if (mass(i, i) > 1e-12 * mass.trace()) {
      on_face.push_back(i);
      contact.unknowns.push_back(unknowns[i]);
    }
  }
  contact.masses.emplace_back(mass(on_face, on_face));
}

template <int dim>
void add_electrode_points(const Domain& domain, const Subdomain& part,
                          const dealii::FiniteElement<dim>& element, FiniteElements& result) {
  for (int electrode = 0; electrode < std::ssize(domain.electrode_points); ++electrode) {
    const MeshPoint& point = domain.electrode_points[electrode];
    const int cell = part.place_of(point.cell);
    dealii::Point<dim> in_reference_cell;
    for (int axis = 0; axis < dim; ++axis) {
      in_reference_cell[axis] = point.weights[axis + 1];
    }
    for (unsigned i = 0; cell >= 0 && i < element.n_dofs_per_cell(); ++i) {
      if (const double value = element.shape_value(i, in_reference_cell); std::abs(value) > 1e-12) {
        result.electrodes.emplace_back(result.unknowns(i, cell), electrode, value);
      }
    }
  }
}

/// The rank of the first cell at a vertex takes its load.
void add_electrode_vertices(const Domain& domain, const Subdomain& part, FiniteElements& result) {
  const Mesh& mesh = domain.forward_mesh;
  std::vector<int> first_use(mesh.vertices.size());
  for (int use = static_cast<int>(mesh.corners.size()) - 1; use >= 0; --use) {
    first_use[mesh.corners[use]] = use;
  }
  for (int electrode = 0; electrode < std::ssize(domain.electrode_vertices); ++electrode) {
    const int use = first_use[domain.electrode_vertices[electrode]];
    if (const int cell = part.place_of(use / mesh.corners_per_cell); cell >= 0) {
      result.electrodes.emplace_back(result.unknowns(use % mesh.corners_per_cell, cell), electrode,
                                     1.0);
    }
  }
}

/// deal.II's view of a subdomain. The cells of other ranks tell its boundary from the interface.
template <int dim>
class Elements {
 public:
  Elements(const Domain& domain, const Subdomain& part, const dealii::FiniteElement<dim>& element)
      : domain_(domain), part_(part), element_(element), dofs_(triangulation_) {
    copy_mesh(submesh(domain.forward_mesh, part.cells), triangulation_);
    dofs_.distribute_dofs(element);
  }

  FiniteElements compute() const {
    const int n = element_.n_dofs_per_cell();
    FiniteElements result{.stiffness = Matrix(n * n, part_.n_own),
                          .mass = Matrix(n * n, dim == 2 ? part_.n_own : 0)};
    prefer_huge_pages(result.stiffness);
    prefer_huge_pages(result.mass);
    parallel_for(2, [&](Index job) {
      if (job == 0) {
        number_unknowns(result);
        add_faces(result);
      } else {
        parallel_ranges(part_.n_own, 2048,
                        [&](Index begin, Index end) { integrate_cells(begin, end, result); });
      }
    });
    add_electrode_points(domain_, part_, element_, result);
    add_electrode_vertices(domain_, part_, result);
    return result;
  }

 private:
  const dealii::Mapping<dim>& mapping() const {
    return element_.reference_cell().template get_default_linear_mapping<dim, dim>();
  }

  void number_unknowns(FiniteElements& result) const {
    std::vector<dealii::types::global_dof_index> indices(element_.n_dofs_per_cell());
    Eigen::MatrixXi unknowns(indices.size(), part_.cells.size());
    for (const auto& cell : dofs_.active_cell_iterators()) {
      cell->get_dof_indices(indices);
      std::copy(indices.begin(), indices.end(), unknowns.col(cell->index()).begin());
    }
    Numbering numbering = numbering_of(part_, unknowns, domain_.forward_mesh.corners_per_cell,
                                       static_cast<int>(dofs_.n_dofs()));
    result.n_unknowns = numbering.n_unknowns;
    result.shared_keys = std::move(numbering.shared_keys);
    result.unknowns = unknowns.leftCols(part_.n_own).unaryExpr([&](int unknown) {
      return numbering.numbers[unknown];
    });
  }

  void integrate_cells(Index begin, Index end, FiniteElements& result) const {
    // On tetrahedra only gradients are multiplied, which need a lower order.
    const bool is_lower = dim == 3 && domain_.forward_mesh.is_simplicial();
    dealii::FEValues<dim> values(
        mapping(), element_,
        element_.reference_cell().template get_gauss_type_quadrature<dim>(element_.degree +
                                                                          (is_lower ? 0 : 1)),
        dealii::update_values | dealii::update_JxW_values | dealii::update_gradients);
    for (Index index = begin; index < end; ++index) {
      values.reinit(typename dealii::Triangulation<dim>::cell_iterator(&triangulation_, 0, index));
      integrate_stiffness(values, result.stiffness.col(index).data());
      if (dim == 2) {
        integrate_mass(values, result.mass.col(index).data());
      }
    }
  }

  /// Those under electrodes, and those on the far boundary.
  void add_faces(FiniteElements& result) const {
    const dealii::ReferenceCell face_shape = element_.reference_cell().face_reference_cell(0);
    dealii::FEFaceValues<dim> values(
        mapping(), element_, face_shape.get_gauss_type_quadrature<dim - 1>(element_.degree + 1),
        dealii::update_values | dealii::update_JxW_values | dealii::update_normal_vectors);
    const int n = element_.n_dofs_per_cell();
    result.contacts.resize(domain_.contacts.size());
    for (const auto& cell : dofs_.active_cell_iterators()) {
      for (const unsigned face : cell->face_indices()) {
        if (cell->index() >= part_.n_own || !cell->at_boundary(face)) {
          continue;
        }
        const Position centre = position_of<dim>(cell->face(face)->center());
        const int electrode = domain_.contacts.electrode_at(centre);
        if (electrode < 0 && !(domain_.is_far && domain_.is_far(centre))) {
          continue;
        }
        values.reinit(cell, face);
        Vector mass(n * n);
        integrate_mass(values, mass.data());
        if (electrode >= 0) {
          add_face(mass.reshaped(n, n), result.unknowns.col(cell->index()),
                   result.contacts[electrode]);
        } else {
          result.far_faces.push_back(
              {cell->index(), centre, position_of<dim>(values.normal_vector(0)), mass});
        }
      }
    }
  }

  const Domain& domain_;
  const Subdomain& part_;
  const dealii::FiniteElement<dim>& element_;
  dealii::Triangulation<dim> triangulation_;
  dealii::DoFHandler<dim> dofs_;
};

template <int dim>
FiniteElements compute(const Domain& domain, const Subdomain& part, int degree) {
  return domain.forward_mesh.is_simplicial()
             ? Elements<dim>(domain, part, dealii::FE_SimplexP<dim>(degree)).compute()
             : Elements<dim>(domain, part, dealii::FE_Q<dim>(degree)).compute();
}

FiniteElements elements_on(const Domain& domain, const Subdomain& part, int degree) {
  if (degree != 1 && degree != 2) {  // deal.II 9.4 crashes on cubic simplices
    throw std::invalid_argument("the degree of the elements must be 1 or 2");
  }
  return domain.forward_mesh.dimension == 2 ? compute<2>(domain, part, degree)
                                            : compute<3>(domain, part, degree);
}

}  // namespace

extern "C" const DealiiPlugIn ohmlens_plug_in{elements_on};

}  // namespace ohmlens
