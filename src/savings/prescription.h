#pragma once

#include "savings/subject.h"

namespace pacer::savings {

/// Fills in the findings, the changes to make, and the time and saving that they give.
void prescribe(const Subject& subject, Appraisal& appraisal);

}  // namespace pacer::savings
