#include "program.h"

// The whole program on the emulated device. tests/device/ holds what also runs on a GPU.

namespace ohmlens {
namespace {

using testing::HasSubstr;

struct DeviceOption : Program {
  /// The largest relative difference from the CPU, in one column of a result's table.
  double difference(const std::string& command, const std::string& file, const std::string& name) {
    EXPECT_EQ(ohmlens(command + " --overwrite -o cpu"), 0) << errors();
    EXPECT_EQ(ohmlens(command + " --overwrite -o device --device emulated"), 0) << errors();
    EXPECT_THAT(errors(), HasSubstr("the emulated device"));
    const auto column = [&](const std::string& result) {
      const std::vector<double> values = table(result + "/" + file).at(name);
      return Vector(Eigen::Map<const Vector>(values.data(), std::ssize(values)));
    };
    return (column("device").cwiseQuotient(column("cpu")).array() - 1).abs().maxCoeff();
  }

  static std::string example(const std::string& name) {
    return "run " + quoted(source_file("experiments/" + name));
  }

  const std::string hillside = "invert " + quoted(source_file("experiments/hillside.ohm"));
};

TEST_F(DeviceOption, GivesTheCpusModels) {
  for (const std::string& command : {hillside, example("cookbook/volume.prm")}) {
    EXPECT_LT(difference(command, "model.csv", "resistivity"), 1e-5) << command;
    // For the geometric factors the CPU takes each electrode, and the device each source.
    const double on_cpu = summary("cpu")["pde_solves"];
    EXPECT_NEAR(summary("device")["pde_solves"], on_cpu, 0.02 * on_cpu);
  }
  EXPECT_LT(difference(example("cookbook/ip.prm"), "model.csv", "chargeability"), 1e-4);
}

TEST_F(DeviceOption, GivesTheCpusModelOfAClosedBody) {
  std::string ring = "x,y\n";
  for (int i = 0; i < 16; ++i) {
    ring += std::format("{},{}\n", 0.3 * std::cos(i * 0.3927), 0.3 * std::sin(i * 0.3927));
  }
  write("ring.csv", ring);
  const std::string command =
      "invert --electrodes ring.csv --set Plan/Array=dipole-dipole --set Plan/Electrodes=16 "
      "--set 'Model/Conductivity=if(x^2 + y^2 < 0.03, 0.0005, 0.01)' --set Model/Noise=0.01";
  EXPECT_LT(difference(command, "model.csv", "resistivity"), 1e-6);
}

TEST_F(DeviceOption, SaysWhereItOnlySolves) {
  const std::string command = example("roosta_2d.prm") + " --method sketched-gauss-newton";
  EXPECT_LT(difference(command, "model.csv", "resistivity"), 1e-5);
  EXPECT_THAT(errors(), HasSubstr("With sketched-gauss-newton, the device only solves"));
}

TEST_F(DeviceOption, GivesTheCpusOptimum) {
  const std::string command =
      "fit --set Fit/Problem=classes --set Fit/Loss=softmax --set 'Generated data/Classes=3' "
      "--set 'Generated data/Rows=900' --set 'Generated data/Features=700' "
      "--set 'Generated data/Density=0.02'";
  ASSERT_EQ(ohmlens(command + " -o cpu"), 0) << errors();
  ASSERT_EQ(ohmlens(command + " -o device --device emulated"), 0) << errors();
  EXPECT_THAT(output(), HasSubstr("newton-cg: converged"));
  EXPECT_NEAR(summary("device")["objective"], summary("cpu")["objective"], 1e-10);
}

TEST_F(DeviceOption, NeverFallsBackOnTheCpu) {
  for (const std::string& command : {hillside, std::string("fit --set Fit/Problem=classes")}) {
    EXPECT_EQ(ohmlens(command + " --device cuda -o out", "CUDA_VISIBLE_DEVICES=-1"), 2);
    EXPECT_THAT(errors(), HasSubstr("the device cuda needs"));
    EXPECT_FALSE(std::filesystem::exists(folder / "out/summary.json"));
  }
  for (const auto& [command, cause] :
       {std::pair(hillside + " --set Solver/Kind=hypre", "Solver/Kind = auto or direct"),
        {"fit --set Fit/Problem=auto-encoder", "only a regression runs on a device"},
        {"fit --set Fit/Problem=classes --method sdna", "sdna needs the device cpu"}}) {
    EXPECT_EQ(ohmlens(command + " --device emulated -o out"), 2);
    EXPECT_THAT(errors(), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace ohmlens
