// Meshes a 3D survey and stores what its inversion needs, for a machine without deal.II.

#include <print>

#include "ohmlens/study/problem_parts.h"
#include "ohmlens/survey/io/load.h"
#include "prepared_survey.h"

int main(int argc, char** argv) try {
  using namespace ohmlens;
  if (argc != 3) {
    std::println(stderr, "usage: prepare_survey SURVEY OUTPUT");
    return 2;
  }
  const Problem problem = Problem::of_ground(load_survey(std::string(argv[1])));
  const Problem::Parts& parts = problem.parts();
  const Readings& readings = parts.series.reference;
  save_prepared(
      {parts.domain, finite_elements(parts.domain, subdomain_of(parts.domain), 2),
       *readings.protocol, readings.fitted.data, parts.prior.roughness, parts.prior.reference},
      argv[2]);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
