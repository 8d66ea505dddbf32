#pragma once

#include "ohmlens/inverse/methods/few_layers.h"
#include "ohmlens/study/result.h"
#include "ohmlens/study/training.h"

namespace ohmlens {

std::string model_csv(const Model& model);

/// a,b,m,n,observed,predicted,error,used, in ohms.
std::string predicted_csv(const Prediction& rows);

/// a,b,m,n,factor,observed,predicted: the geometric factors and apparent resistivities.
std::string apparent_csv(const Result& result);

/// The readings that are not used, each with its place in the files and its reason.
std::string set_aside_csv(const Prediction& rows);

/// A row of digits for each row of pixels, with no header.
std::string segmentation_csv(const Eigen::MatrixXi& classes);

/// A row for each feature.
std::string layers_csv(const FewLayers& few);
std::string weights_csv(const Training& training);

}  // namespace ohmlens
