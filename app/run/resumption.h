#pragma once

#include "ohmlens/app/parameters/settings.h"
#include "ohmlens/output/files/checkpoint.h"

namespace ohmlens {

CheckpointFile checkpoint_of(const Problem& problem, const Settings& settings);

/// Keeps the checkpoint, and with --resume starts from it. None if that leaves nothing to do, since
/// the folder holds the finished result. Throws an InputError if that is of other inputs or
/// settings.
std::optional<Resumption> resumption_of(const CheckpointFile& file, const Settings& settings,
                                        Remarks& remarks);

}  // namespace ohmlens
