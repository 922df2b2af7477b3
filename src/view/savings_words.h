#pragma once

#include <string>
#include <vector>

#include "savings/ranking.h"

// A ranking in words, the same for the terminal and for the page.

namespace pacer {

using TextRows = std::vector<std::vector<std::string>>;

/// With about three digits that count.
[[nodiscard]] std::string format_amount(double amount);

/// The total first.
[[nodiscard]] std::vector<std::string> headlines_of(const savings::Ranking& ranking);

/// A header, and a row for each job. The first column is text, and the others are numbers.
[[nodiscard]] TextRows table_of(const savings::Ranking& ranking);

/// What its advice does to a run.
[[nodiscard]] std::string verdict_on(const savings::Appraisal& job);
[[nodiscard]] std::string finding_in_words(const savings::Appraisal& job, const savings::Finding& finding);

/// A line for each job whose settings have changed, about the last change.
[[nodiscard]] std::vector<std::string> change_lines(const savings::Ranking& ranking);
/// A line for each reason.
[[nodiscard]] std::vector<std::string> unjudged_lines(const savings::Ranking& ranking);
/// A line for each job that misses its deadline, or is drifting towards it.
[[nodiscard]] std::vector<std::string> deadline_lines(const savings::Ranking& ranking);

}  // namespace pacer
