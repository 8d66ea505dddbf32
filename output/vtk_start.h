#pragma once

#include <vtkObjectFactory.h>

namespace ohmlens {

/// VTK makes its list of factories on first use, without a lock. A plug-in that includes this makes
/// it as it loads, which only one does at a time.
[[maybe_unused]] static const auto* const vtk_factories =
    vtkObjectFactory::GetRegisteredFactories();

}  // namespace ohmlens
