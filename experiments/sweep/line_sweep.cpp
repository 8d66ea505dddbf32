// Inverts seeded exact lines, and prints those that fail and then the totals.
// Usage: line_sweep FIRST_SEED COUNT [--spoil]

#include <format>
#include <map>
#include <mutex>
#include <print>

#include "exact_lines.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/base/text.h"

namespace ohmlens {
namespace {

struct Totals {
  int n_trials = 0;
  int n_passed = 0;
  int n_named = 0;           // with all culprits
  int n_passed_without = 0;  // with the culprits removed beforehand
  int n_passed_and_good = 0;
  int n_failed_and_good = 0;
  int most_iterations = 0;
};

class Sweep {
 public:
  void run(std::uint64_t seed, bool spoils) {
    const ExactLine line = exact_line(seed);
    const std::string name = std::format("{}: {}", seed, line.description);
    const Inversion clean = inverted(line.survey);
    record("clean", name, clean, faults_of(clean, line), true, true);
    for (const auto& [spoiling, kind] : {std::pair(Spoiling::some_readings, "2% of the readings"),
                                         {Spoiling::one_reading, "one reading"},
                                         {Spoiling::one_electrode, "one electrode"}}) {
      if (spoils) {
        const SpoiltLine bad = spoilt(line.survey, spoiling, seed);
        const Inversion inversion = inverted(bad.survey);
        const Damage damage = damage_to(inversion, clean);
        record(kind, name, inversion,
               damage.is_small() ? ""
                                 : std::format(" moves by {:.2f} rms, and up to {:.2f}", damage.rms,
                                               damage.largest),
               names_the_culprits(inversion, bad),
               damage_to(inverted(bad.without_culprits), clean).is_small());
      }
    }
  }

  void print_totals() const {
    std::println(
        "\n| Lines | Trials | Pass | Pass if removed beforehand | All culprits named | Pass and "
        "`good` | Fail and `good` | Most iterations |\n|---|---|---|---|---|---|---|---|");
    for (const auto& [kind, sums] : totals_) {
      std::println("| {} | {} | {} | {} | {} | {} | {} | {} |", kind, sums.n_trials, sums.n_passed,
                   sums.n_passed_without, sums.n_named, sums.n_passed_and_good,
                   sums.n_failed_and_good, sums.most_iterations);
    }
  }

 private:
  static Inversion inverted(const Survey& survey) {
    const Context context{.threads = 1};
    return invert(Problem::of_ground(survey, {}, context), {}, context);
  }

  void record(const std::string& kind, const std::string& name, const Inversion& inversion,
              const std::string& faults, bool is_named, bool passes_without) {
    const std::scoped_lock lock(mutex_);
    const bool is_good = inversion.verdict.grade == Grade::good;
    if (!faults.empty() || !is_good) {
      std::println("{}; {}; {}:{} {}", name, kind, name_of(inversion.verdict.grade), faults,
                   joined(inversion.verdict.reasons, " "));
    }
    Totals& sums = totals_[kind];
    ++sums.n_trials;
    sums.n_passed += static_cast<int>(faults.empty());
    sums.n_named += static_cast<int>(is_named);
    sums.n_passed_without += static_cast<int>(passes_without);
    (faults.empty() ? sums.n_passed_and_good : sums.n_failed_and_good) += static_cast<int>(is_good);
    sums.most_iterations = std::max(sums.most_iterations, inversion.iterations);
  }

  std::mutex mutex_;
  std::map<std::string, Totals> totals_;
};

}  // namespace
}  // namespace ohmlens

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::uint64_t first = std::stoull(words.at(0));
  const bool spoils = words.back() == "--spoil";
  ohmlens::Sweep sweep;
  ohmlens::run_on_threads(0, [&] {
    ohmlens::parallel_for(std::stoi(words.at(1)),
                          [&](ohmlens::Index i) { sweep.run(first + i, spoils); });
  });
  sweep.print_totals();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
