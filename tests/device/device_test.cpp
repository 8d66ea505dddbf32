#include "back_ends.h"
#include "matrices.h"
#include "ohmlens/inverse/prior/smoothness.h"
#include "ohmlens/learning/generated_data.h"
#include "ohmlens/learning/regression.h"
#include "ohmlens/solver/catalogue.h"
#include "ohmlens/solver/lanczos.h"
#include "support.h"

namespace ohmlens {
namespace {

/// A device that is wrong in one way, or has little room.
struct FaultyDevice : Device {
  std::string name() const override { return "faulty"; }
  double free_bytes() const override { return room; }
  double bandwidth() const override { return 0; }
  void* allocate(std::size_t bytes) const override { return real.allocate(bytes); }
  void release(void* storage) const noexcept override { real.release(storage); }
  void write(void* to, const void* from, std::size_t bytes) const override {
    real.write(to, from, bytes);
  }
  void read(void* to, const void* from, std::size_t bytes) const override {
    bytes_read += bytes;
    real.read(to, from, bytes);
  }
  void run(const Kernel& kernel, Index count) const override { real.run(kernel, count); }
  double dot(const double* x, const double* y, Index size) const override {
    return real.dot(x, y, size);
  }
  void multiply(const DenseProduct& product) const override {
    DenseProduct skewed = product;
    skewed.factor *= 1 + product_error;
    real.multiply(skewed);
  }
  void multiply(const SparseView& a, const double* x, Index width, double* image) const override {
    real.multiply(a, x, width, image);
  }
  void transpose(const SparseView& a, const SparseView& transposed) const override {
    real.transpose(a, transposed);
  }
  Index select(const bool* flags, Index count, int* places) const override {
    return real.select(flags, count, places);
  }
  void factor_and_solve(const DenseView& a, const DenseView& b, Index size, Index count,
                        int* failures) const override {
    real.factor_and_solve(a, b, size - skipped_rows, count, failures);
  }

  const Device& real = emulated_device();
  double room = infinity;
  double product_error = 0;
  Index skipped_rows = 0;
  mutable std::size_t bytes_read = 0;
};

TEST(SelfCheck, RefusesADeviceWhoseProductsOrSolvesAreWrong) {
  FaultyDevice device;
  const auto check = [&] { check_against_cpu(device); };
  EXPECT_NO_THROW(check());
  device.skipped_rows = 1;
  EXPECT_THAT(check, is_refused_with("a solve differs"));
  device.product_error = 1e-9;
  EXPECT_THAT(check, is_refused_with("a dense product differs"));
}

TEST(NewtonOnADevice, BringsOnlyItsLastWeightsBack) {
  const FaultyDevice device;
  const Regression model(generate_classes({50, 400, 0.05, 30, 5, 4}), LossKind::softmax, 1e-4,
                         &device);
  device.bytes_read = 0;
  Vector x = Vector::Zero(model.dimension());
  const Summary summary = minimize("newton-cg", model, x, {}, {.stop = {.max_iterations = 4}});
  EXPECT_EQ(device.bytes_read, x.size() * sizeof(double));
  EXPECT_EQ(summary.last().index, 4);
  EXPECT_EQ(model.at(x)->exact()->value(), summary.last().value);
}

Roughness chain_of(int count) {
  Roughness chain{.damping = Vector::LinSpaced(count, 0.01, 1)};
  for (int i = 1; i < count; ++i) {
    chain.links.push_back({i / 3, i, 1.0 + i % 5});
    chain.links.push_back({i - 1, i, 2});
  }
  return chain;
}

TEST(DeviceMemory, IsCheckedBeforeItIsTaken) {
  FaultyDevice device;
  device.room = 1000;
  const Smoothness prior(chain_of(500));
  EXPECT_THAT([&] { prior.solver_on(device); }, is_refused_with("has 1e-06 GB free"));
}

struct Devices : OnBackEnd {
  DeviceMap on_device(const Matrix& matrix) const {
    return {device, [this, matrix](const DeviceVector& v) {
              return DeviceVector(*device, Vector(matrix * on_host(v)));
            }};
  }

  Random random{5};
};

TEST_P(Devices, SolveWithAPrior) {
  for (const int count : {1, 2, 37, 3000}) {
    const Smoothness prior(chain_of(count));
    const Vector x = normal_vector(count, random);
    EXPECT_LT(relative_error(through_device(prior.solver_on(*device), prior.times(x)), x), 1e-11);
  }
}

TEST_P(Devices, TakeTheHostsStepsInCgAndLanczos) {
  const Matrix a = with_eigenvalues(Vector::LinSpaced(90, 1, 300), random);
  const Matrix m = with_eigenvalues(Vector::LinSpaced(90, 1, 3), random);
  const Vector b = normal_vector(90, random);
  for (const double radius : {infinity, 0.2}) {
    const auto found =
        conjugate_gradient(on_device(a), on_device(m), DeviceVector(*device, b), {9, 0, radius});
    const auto expected = conjugate_gradient(map_of(a), map_of(m), b, {9, 0, radius});
    EXPECT_LT(relative_error(on_host(found.x), expected.x), 1e-12);
    EXPECT_NEAR(found.model, expected.model, 1e-12);
  }
  DeviceLanczos lanczos(on_device(a), on_device(inverse_of(m)), {*device, b});
  while (lanczos.extend()) {
  }
  EXPECT_LT(relative_error((a + 2 * m) * lanczos.expand(lanczos.solve(2).coordinates), b), 1e-11);
}

TEST_P(Devices, RefuseMoreThanTheyHold) {
  EXPECT_THAT([&] { require_device_memory(*device, 1e15, "a test"); }, is_refused_with("GB free"));
  if (GetParam() == DeviceKind::cuda) {
    EXPECT_THAT([&] { DeviceVector(*device, Index{1} << 37); }, is_refused_with("has no room"));
  }
  EXPECT_EQ(DeviceVector::constant(*device, 4, 1).norm(), 2);
}

INSTANTIATE_TEST_SUITE_P(, Devices, devices_only, back_end_name);

}  // namespace
}  // namespace ohmlens
