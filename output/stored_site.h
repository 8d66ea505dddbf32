#pragma once

#include "ohmlens/output/load.h"

namespace ohmlens {

/// In the user's coordinates and by their numbers. Distant poles are not stored, and lie far away.
std::vector<Position> surveyed_electrodes(const StoredResult& stored);

/// A profile gets the upright plane through its electrodes back, and a volume keeps the user's
/// axes. The ground is the top of the mesh. Tanks and level planes have none.
std::optional<Site> stored_site(const StoredResult& stored);

}  // namespace ohmlens
