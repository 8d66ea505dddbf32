#pragma once

#include "ohmlens/app/run.h"
#include "ohmlens/survey/recording.h"

namespace ohmlens {

/// The frames of all files side by side, and a name for each.
Recording all_frames(Run& run, std::vector<std::string>& names);

/// Without frames for absolute imaging.
Recording reference_of(Run& run, const Recording& recording);

/// Of each reading, over the frames that have it.
Vector mean_of_measured(const Eigen::ArrayXXd& frames);

}  // namespace ohmlens
