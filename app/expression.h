#pragma once

#include <functional>
#include <string>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// Model/Conductivity as a function of x, y and z, in the syntax of deal.II's FunctionParser. It
/// throws an InputError wherever its value is not a conductivity.
std::function<double(const Position&)> conductivity_expression(const std::string& text);

}  // namespace ohmlens
