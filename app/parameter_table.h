#pragma once

#include <string>
#include <variant>
#include <vector>

#include "ohmlens/app/settings.h"

namespace ohmlens {

/// A member of Settings with its name, range and meaning.
struct Parameter {
  template <class Value>
  struct Bounded {
    Value* value;
    Value least;
    Value most;
  };
  struct OptionalNumber {
    std::optional<double>* value;
    double least;
    double most;
    std::string word;  // that stands for no number
  };
  struct Text {
    std::string* value;
    std::string choices;  // separated by |; empty for any text
  };

  struct Path {
    std::string* value;
  };
  struct Paths {
    std::vector<std::string>* values;
  };

  std::string key;  // Section/Key
  std::variant<Bounded<double>, Bounded<int>, OptionalNumber, Text, Path, Paths, bool*> target;
  std::string meaning;
};

/// Every parameter, in the order of the documentation, pointing into `settings`.
std::vector<Parameter> parameter_table(Settings& settings);

}  // namespace ohmlens
