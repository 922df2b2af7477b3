#pragma once

#include "sim/profile.h"

namespace pacer {

/// For a stage that reads a cache of `cached_mb`, which `builder` built: what its tasks cost on a hit and on
/// a miss, and how much memory it takes to have none. A miss repeats the builder's work.
void add_cache_cliff(StageWork& work, double cached_mb, const StageWork& builder, const Shape& shape,
                     const ReplayPriors& priors);

}  // namespace pacer
