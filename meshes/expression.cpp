#include "ohmlens/meshes/expression.h"

#include <boost/algorithm/string.hpp>
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/uniform_real_distribution.hpp>
#include <muParser.h>

#include <cmath>
#include <format>
#include <map>
#include <memory>
#include <numbers>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"
#include "ohmlens/base/text_file.h"

namespace ohmlens {
namespace {

/// Each expression has its own, so that it repeats.
using Streams = std::map<double, boost::random::mt19937>;

double draw_from(void* streams, double seed) {
  auto& engine =
      static_cast<Streams*>(streams)->try_emplace(seed, std::llround(seed)).first->second;
  return boost::random::uniform_real_distribution<>()(engine);
}

/// muParser takes & and | only when doubled, and no blank between a function and its bracket.
std::string in_muparser_syntax(const std::string& text) {
  std::string result;
  for (const char next :
       boost::ireplace_all_copy(boost::ireplace_all_copy(text, " and ", "&"), " or ", "|")) {
    if (next == '(') {
      result.erase(result.find_last_not_of(" \t") + 1);
    }
    if (next != '&' && next != '|') {
      result += next;
    } else if (!result.ends_with(next)) {
      result.append(2, next);
    }
  }
  return result;
}

/// As in 20 < x < 30, which would compare the 0 or 1 of its first half.
bool has_chained_comparison(const std::string& text) {
  std::vector<std::string> parts;
  boost::split(parts, boost::replace_all_copy(in_muparser_syntax(text), "==", ","),
               boost::is_any_of("&|?:,()!"));
  return std::ranges::any_of(parts, [](const std::string& part) {
    return std::ranges::count_if(part, boost::is_any_of("<>")) > 1;
  });
}

class Parser {
 public:
  Parser(const std::string& text, double t) {
    parser_.DefineVar("x", &point_.x());
    parser_.DefineVar("y", &point_.y());
    parser_.DefineVar("z", &point_.z());
    parser_.DefineConst("t", t);
    parser_.DefineConst("pi", std::numbers::pi);
    parser_.DefineFun(
        "if", +[](double test, double yes, double no) { return std::round(test) != 0 ? yes : no; });
    parser_.DefineFun("pow", +[](double base, double power) { return std::pow(base, power); });
    for (const auto& [name, function] :
         std::initializer_list<std::pair<const char*, mu::fun_type1>>{
             {"int", std::round},
             {"ceil", std::ceil},
             {"floor", std::floor},
             {"log", std::log},
             {"erfc", std::erfc},
             {"cot", [](double x) { return 1 / std::tan(x); }},
             {"csc", [](double x) { return 1 / std::sin(x); }},
             {"sec", [](double x) { return 1 / std::cos(x); }}}) {
      parser_.DefineFun(name, function);
    }
    parser_.DefineFunUserData("rand_seed", draw_from, &streams_, false);
    parser_.DefineFunUserData(
        "rand", +[](void* streams) { return draw_from(streams, 0); }, &streams_, false);
    parser_.SetExpr(in_muparser_syntax(text));
    parser_.Eval();  // which parses it
    streams_.clear();
  }

  double at(const Position& point) {
    point_ = point;
    return parser_.Eval();
  }

 private:
  Position point_ = Position::Zero();
  Streams streams_;
  mu::Parser parser_;
};

}  // namespace

Expression expression(const std::string& text, const std::string& key, double least, double most,
                      double t) {
  if (has_chained_comparison(text)) {
    throw InputError(
        std::format(R"({} cannot be "{}": write a range as in x > 20 && x < 30)", key, text));
  }
  std::shared_ptr<Parser> parser;
  try {
    parser = std::make_shared<Parser>(text, t);
  } catch (const mu::ParserError& error) {
    throw InputError(std::format(R"({} cannot be "{}": {})", key, text, error.GetMsg()));
  }
  return [=](const Position& point) {
    const double value = parser->at(point);
    if (!(value >= least && value <= most)) {
      throw InputError(
          std::format("{} is {:g} at x = {:g}, y = {:g}, z = {:g}, but must be from {:g} to {:g} "
                      "everywhere, also far from the electrodes",
                      key, value, point.x(), point.y(), point.z(), least, most));
    }
    return value;
  };
}

std::function<bool(const Position&)> condition(const std::string& text, const std::string& key,
                                               double t) {
  return
      [value = expression(text, key, 0, 1, t)](const Position& point) { return value(point) > 0; };
}

std::vector<std::pair<std::string, double>> valued_conditions(const std::string& text,
                                                              const std::string& key) {
  std::vector<std::pair<std::string, double>> entries;
  for (const std::string& part : between_semicolons(text)) {
    const std::size_t colon = part.rfind(':');
    const double value = parse_with_either_mark(trimmed(part.substr(colon + 1))).value_or(missing);
    if (colon == std::string::npos || !(value >= 1e-9 && value <= 1e12)) {
      throw InputError(std::format(
          R"({} cannot hold "{}"; it takes a place and its resistivity, as in "z < -5 && x > 20: 100")",
          key, part));
    }
    entries.emplace_back(trimmed(part.substr(0, colon)), value);
  }
  return entries;
}

}  // namespace ohmlens
