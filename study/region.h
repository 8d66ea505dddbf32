#pragma once

#include "ohmlens/study/model.h"

namespace ohmlens {

/// Whether a condition in x, y and z holds at each cell's centre. On a profile x is the distance
/// that its pictures show. Throws an InputError if it holds for none.
Eigen::ArrayX<bool> cells_in(const Model& model, const std::string& region);

}  // namespace ohmlens
