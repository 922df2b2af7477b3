#pragma once

#include "savings/evidence.h"

namespace pacer::savings {

/// A job that cannot be judged gets an obstacle. It does no I/O, and any thread may call.
[[nodiscard]] Appraisal appraise(const Evidence& evidence, const Catalog& catalog, const Terms& terms);

}  // namespace pacer::savings
