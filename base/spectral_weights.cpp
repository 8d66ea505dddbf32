#include "ohmlens/base/spectral_weights.h"

#include <stdexcept>

// LAPACK's, which OpenBLAS holds without a header.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void dsytrd_(const char* uplo, const int* n, double* a, const int* lda, double* d, double* e,
             double* tau, double* work, const int* lwork, int* info, std::size_t uplo_length);
void dstedc_(const char* compz, const int* n, double* d, double* e, double* z, const int* ldz,
             double* work, const int* lwork, int* iwork, const int* liwork, int* info,
             std::size_t compz_length);
}
// NOLINTEND(readability-identifier-naming)

namespace ohmlens {

SpectralWeights spectral_weights(const Matrix& symmetric, const Vector& b) {
  // With b as a border, the first reflection turns it into the first unit vector.
  const auto n = static_cast<int>(b.size());
  const int size = n + 1;
  Matrix bordered = Matrix::Zero(size, size);
  bordered.col(0).tail(n) = b;
  bordered.bottomRightCorner(n, n) = symmetric;
  Vector diagonal(size);
  Vector beside(size);
  Vector reflectors(size);
  const int n_work = size * (size + 64);
  const int n_indices = 5 * size;
  Vector work(n_work);
  Eigen::VectorXi indices(n_indices);
  int info = 0;
  dsytrd_("L", &size, bordered.data(), &size, diagonal.data(), beside.data(), reflectors.data(),
          work.data(), &n_work, &info, 1);
  dstedc_("I", &n, &diagonal[1], &beside[1], bordered.data(), &size, work.data(), &n_work,
          indices.data(), &n_indices, &info, 1);
  if (info != 0) {
    throw std::runtime_error("the eigenvalues of a matrix could not be found");
  }
  return {diagonal.tail(n), (beside[0] * bordered.row(0).head(n)).cwiseAbs2()};
}

}  // namespace ohmlens
