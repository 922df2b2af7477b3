#pragma once

#include "advise/why/why.h"
#include "savings/ranking.h"
#include "view/documents.h"

namespace pacer {

[[nodiscard]] Json document_of(const savings::Ranking& ranking);
[[nodiscard]] Json document_of_advice(const savings::Appraisal& job);
[[nodiscard]] Json document_of(const Explanation& explanation);

}  // namespace pacer
