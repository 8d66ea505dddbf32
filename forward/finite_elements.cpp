#include "ohmlens/forward/finite_elements.h"

#include <deal.II/dofs/dof_handler.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_simplex_p.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/grid/tria.h>

#include <memory>
#include <stdexcept>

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
void add_electrode_points(const Domain& domain, const dealii::FiniteElement<dim>& element,
                          FiniteElements& result) {
  for (int electrode = 0; electrode < std::ssize(domain.electrode_points); ++electrode) {
    const MeshPoint& point = domain.electrode_points[electrode];
    dealii::Point<dim> in_reference_cell;
    for (int axis = 0; axis < dim; ++axis) {
      in_reference_cell[axis] = point.weights[axis + 1];
    }
    for (unsigned i = 0; point.cell >= 0 && i < element.n_dofs_per_cell(); ++i) {
      if (const double value = element.shape_value(i, in_reference_cell); std::abs(value) > 1e-12) {
        result.electrodes.emplace_back(result.unknowns(i, point.cell), electrode, value);
      }
    }
  }
}

template <int dim>
FiniteElements compute(const Domain& domain, const dealii::FiniteElement<dim>& element) {
  const Mesh& mesh = domain.forward_mesh;
  dealii::Triangulation<dim> triangulation;
  copy_mesh(mesh, triangulation);
  dealii::DoFHandler<dim> dofs(triangulation);
  dofs.distribute_dofs(element);

  const dealii::ReferenceCell shape = element.reference_cell();
  const auto& mapping = shape.get_default_linear_mapping<dim, dim>();
  const unsigned n_points = element.degree + 1;
  const auto flags = dealii::update_values | dealii::update_JxW_values;
  // On tetrahedra only gradients are multiplied, which need a lower order.
  const bool is_lower = dim == 3 && mesh.is_simplicial();
  dealii::FEValues<dim> values(mapping, element,
                               shape.get_gauss_type_quadrature<dim>(n_points - (is_lower ? 1 : 0)),
                               flags | dealii::update_gradients);
  dealii::FEFaceValues<dim> face_values(
      mapping, element, shape.face_reference_cell(0).get_gauss_type_quadrature<dim - 1>(n_points),
      flags | dealii::update_normal_vectors);

  const int n = element.n_dofs_per_cell();
  FiniteElements result{.n_unknowns = static_cast<int>(dofs.n_dofs()),
                        .unknowns = Eigen::MatrixXi(n, mesh.n_cells()),
                        .stiffness = Matrix(n * n, mesh.n_cells()),
                        .mass = Matrix(n * n, dim == 2 ? mesh.n_cells() : 0)};
  result.contacts.resize(domain.contacts.size());
  std::vector<int> unknown_of_vertex(mesh.vertices.size());
  std::vector<dealii::types::global_dof_index> indices(n);
  for (const auto& cell : dofs.active_cell_iterators()) {
    const int index = cell->index();
    cell->get_dof_indices(indices);
    std::copy(indices.begin(), indices.end(), result.unknowns.col(index).begin());
    for (const unsigned corner : cell->vertex_indices()) {
      unknown_of_vertex[cell->vertex_index(corner)] = cell->vertex_dof_index(corner, 0);
    }
    values.reinit(cell);
    integrate_stiffness(values, result.stiffness.col(index).data());
    if (dim == 2) {
      integrate_mass(values, result.mass.col(index).data());
    }
    for (const unsigned face : cell->face_indices()) {
      if (!cell->at_boundary(face)) {
        continue;
      }
      const Position centre = position_of<dim>(cell->face(face)->center());
      const int electrode = domain.contacts.electrode_at(centre);
      if (electrode >= 0 || (domain.is_far && domain.is_far(centre))) {
        face_values.reinit(cell, face);
        Vector mass(n * n);
        integrate_mass(face_values, mass.data());
        if (electrode >= 0) {
          add_face(mass.reshaped(n, n), result.unknowns.col(index), result.contacts[electrode]);
        } else {
          result.far_faces.push_back(
              {index, centre, position_of<dim>(face_values.normal_vector(0)), mass});
        }
      }
    }
  }
  for (int electrode = 0; electrode < std::ssize(domain.electrode_vertices); ++electrode) {
    result.electrodes.emplace_back(unknown_of_vertex[domain.electrode_vertices[electrode]],
                                   electrode, 1.0);
  }
  add_electrode_points(domain, element, result);
  return result;
}

template <int dim>
FiniteElements compute(const Domain& domain, int degree) {
  return domain.forward_mesh.is_simplicial()
             ? compute<dim>(domain, dealii::FE_SimplexP<dim>(degree))
             : compute<dim>(domain, dealii::FE_Q<dim>(degree));
}

}  // namespace

FiniteElements finite_elements(const Domain& domain, int degree) {
  if (degree != 1 && degree != 2) {  // deal.II 9.4 crashes on cubic simplices
    throw std::invalid_argument("the degree of the elements must be 1 or 2");
  }
  return domain.forward_mesh.dimension == 2 ? compute<2>(domain, degree)
                                            : compute<3>(domain, degree);
}

}  // namespace ohmlens
