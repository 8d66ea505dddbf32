#include "ohmlens/app/expression.h"

#include <deal.II/base/function_parser.h>

#include <iostream>
#include <numbers>
#include <regex>
#include <sstream>

#include "ohmlens/base/input_error.h"

namespace ohmlens {

std::function<double(const Position&)> conductivity_expression(const std::string& text) {
  const auto parser = std::make_shared<dealii::FunctionParser<3>>();
  // deal.II parses at the first evaluation, and prints its own report of a fault.
  std::ostringstream report;
  std::streambuf* const standard_error = std::cerr.rdbuf(report.rdbuf());
  try {
    // Without blanks, deal.II's own & and | would take the first half of && and ||.
    parser->initialize("x,y,z", std::regex_replace(text, std::regex(R"(&&?|\|\|?)"), " $& "),
                       {{"pi", std::numbers::pi}});
    parser->value({});
    std::cerr.rdbuf(standard_error);
  } catch (const dealii::ExceptionBase& error) {
    std::cerr.rdbuf(standard_error);
    std::ostringstream cause;
    error.print_info(cause);
    std::string message = cause.str();
    message = message.substr(message.find(':') + 1);
    throw InputError(fmt::format(R"(Model/Conductivity cannot be "{}":{})", text,
                                 message.substr(0, message.find('\n'))));
  }
  return [parser](const Position& point) {
    const double value = parser->value({point.x(), point.y(), point.z()});
    if (!(value >= 1e-12 && value <= 1e9)) {
      throw InputError(
          fmt::format("Model/Conductivity is {:g} at x = {:g}, y = {:g}, z = {:g}, but must "
                      "be from 1e-12 to 1e9 S/m everywhere, also far from the electrodes",
                      value, point.x(), point.y(), point.z()));
    }
    return value;
  };
}

}  // namespace ohmlens
