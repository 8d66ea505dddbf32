#include "exact_lines.h"
#include "support.h"

// The priors auto and evidence, and the band, on lines whose readings are analytic.

namespace ohmlens {
namespace {

struct Imaged : testing::Test {
  /// With electrodes 1 m apart.
  void lay_out(const ExactLine& ground, int n_electrodes = 32) {
    line = ground;
    line.survey = line_survey(Array::dipole_dipole, n_electrodes, 14);
    for (Position& electrode : line.survey.electrodes) {
      electrode /= 2;
    }
    measure(line, 1, true);
  }

  Inversion with(PriorKind kind, const Context& context = {}, const Resumption& resumption = {}) {
    options.prior.kind = kind;
    return invert(Problem::of_ground(line.survey, options), {}, context, resumption);
  }

  /// Over the ground under the middle of the line.
  static double mean_of(const Model& model, const std::function<double(int)>& value) {
    double sum = 0;
    double area = 0;
    for (int cell = 0; cell < model.mesh.n_cells(); ++cell) {
      if (const Position at = model.centre(cell); std::abs(at.x() - 15.5) < 10 && at.z() > -4.5) {
        sum += model.mesh.size(cell) * value(cell);
        area += model.mesh.size(cell);
      }
    }
    return sum / area;
  }

  double truth_at(const Position& point) const {
    return (line.is_contact ? point.x() : -point.z()) < line.boundary ? line.first : line.second;
  }

  double error_of(const Model& model) const {
    return std::sqrt(mean_of(model, [&](int cell) {
      return std::pow(std::log(model.conductivity[cell] * truth_at(model.centre(cell))), 2);
    }));
  }

  double share_held_by(const Model& model) const {
    return mean_of(model, [&](int cell) {
      const double truth = truth_at(model.centre(cell));
      return model.fields.at("lower")[cell] <= truth && truth <= model.fields.at("upper")[cell];
    });
  }

  static Eigen::ArrayXd widths_of(const Model& model) {
    return model.fields.at("upper").cwiseQuotient(model.fields.at("lower")).array().log();
  }

  const ExactLine two_layers{.first = 200, .second = 20, .boundary = 2};
  ExactLine line;
  ProblemOptions options;
};

TEST_F(Imaged, BothPriorsBeatTheSmoothOneAtItsFitAndTheirBandsHold) {
  for (const ExactLine& ground :
       {two_layers, ExactLine{.first = 30, .second = 300, .boundary = 13.5, .is_contact = true}}) {
    lay_out(ground);
    const Inversion smooth = with(PriorKind::smooth);
    EXPECT_GT(share_held_by(smooth.model), 0.85);
    for (const auto& [asked, used] : {std::pair(PriorKind::automatic, PriorKind::learned),
                                      std::pair(PriorKind::evidence, PriorKind::evidence)}) {
      const Inversion sharp = with(asked);
      const Model& model = sharp.model;
      EXPECT_EQ(sharp.prior, used);
      EXPECT_LE(sharp.chi2(), 1.04 * smooth.chi2());
      EXPECT_NEAR(sharp.chi2(), sharp.attempts[0].history.back().iteration.chi2, 1e-9);
      EXPECT_EQ(sharp.weight, smooth.weight);
      EXPECT_LT(error_of(model), error_of(smooth.model));
      EXPECT_GT(share_held_by(model), 0.85);
      EXPECT_TRUE((model.fields.at("lower").array() <= model.resistivity().array() &&
                   model.resistivity().array() <= model.fields.at("upper").array())
                      .all());
    }
  }
}

TEST_F(Imaged, UniformGroundShowsNoBody) {
  lay_out({.first = 100, .second = 100, .boundary = 1});
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    measure(line, seed, true);
    const Model model = with(PriorKind::automatic).model;
    EXPECT_LT((model.resistivity() / 100).array().log().abs().maxCoeff(), 0.1) << seed;
    EXPECT_EQ(share_held_by(model), 1) << seed;
  }
}

TEST_F(Imaged, AShortLineTakesThePriorWithoutTrainingAndSaysSo) {
  lay_out(two_layers, 12);
  const Inversion result = with(PriorKind::automatic);
  EXPECT_EQ(result.prior, PriorKind::evidence);
  EXPECT_THAT(result.notes,
              testing::Contains(testing::HasSubstr("trained on 16 electrodes or more")));
  EXPECT_FALSE(result.model.fields.contains("untrained"));
}

TEST_F(Imaged, ALogNarrowsTheBandAndAFixedPlaceHasNone) {
  lay_out(two_layers);
  const Model plain = with(PriorKind::evidence).model;
  SiteTable log{"log"};
  for (int sample = 0; sample < 20; ++sample) {
    const Position place(15.2, 0, -3 - 0.15 * sample);
    log.rows.push_back({.place = place, .resistivity = truth_at(place)});
  }
  options.prior.logs = {log};
  const Model logged = with(PriorKind::automatic).model;
  const int cell = locate(plain.mesh, {plain.site.value().from_user({15.2, 0, -5})})[0].cell;
  EXPECT_LT(widths_of(logged)[cell], 0.7 * widths_of(plain)[cell]);
  EXPECT_LT(error_of(logged), 1.05 * error_of(plain));

  options.prior = {.fixed = "z < -6: 20"};
  const Model fixed = with(PriorKind::automatic).model;
  const int deep = locate(fixed.mesh, {fixed.site.value().from_user({15.2, 0, -6.5})})[0].cell;
  EXPECT_NEAR(fixed.resistivity()[deep], 20, 0.05);
  EXPECT_LT(widths_of(fixed)[deep], 0.01);
}

TEST_F(Imaged, ARunThatIsStoppedInTheRefitResumesToTheSameModel) {
  lay_out(two_layers);
  const int n_smooth = with(PriorKind::smooth).iterations;
  int reached = 0;
  Context context;
  context.observer = [&](const Attempt& attempt) {
    reached = attempt.history.back().iteration.index;
  };
  context.should_stop = [&] { return reached > n_smooth; };
  Checkpoint last;
  const Inversion stopped =
      with(PriorKind::automatic, context, {.keep = [&](const Checkpoint& kept) { last = kept; }});
  EXPECT_EQ(stopped.outcome.status, Status::interrupted);
  EXPECT_EQ(stopped.prior, PriorKind::smooth);
  EXPECT_EQ(with(PriorKind::automatic, {}, {last}).model.conductivity,
            with(PriorKind::automatic).model.conductivity);
}

TEST_F(Imaged, EachStepOfTheRefitIsKeptAndNotRepeated) {
  lay_out(two_layers);
  std::vector<Checkpoint> kept;
  const Inversion whole = with(PriorKind::automatic, {},
                               {.keep = [&](const Checkpoint& each) { kept.push_back(each); }});
  std::erase_if(kept, [](const Checkpoint& each) { return !each.refit; });
  ASSERT_GE(kept.size(), 2U);
  for (const Checkpoint& checkpoint : kept) {
    int n_steps = 0;
    const Inversion resumed =
        with(PriorKind::automatic, {.observer = [&](const Attempt&) { ++n_steps; }}, {checkpoint});
    EXPECT_EQ(checkpoint.refit.value().iterations + n_steps, whole.iterations);
    EXPECT_EQ(resumed.attempts[0].history.size(), whole.attempts[0].history.size());
    EXPECT_EQ(resumed.model.conductivity, whole.model.conductivity);
    EXPECT_EQ(resumed.model.fields, whole.model.fields);
  }
}

}  // namespace
}  // namespace ohmlens
