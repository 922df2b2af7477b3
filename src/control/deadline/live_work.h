#pragma once

#include <vector>

#include "control/deadline/expectation.h"

namespace pacer {

/// How much work a live job has, apart from how fast it goes. `matches` are from `match_stages`.

/// Of the live input to the expected; 1 until enough of it has shown.
[[nodiscard]] double input_ratio(const Expectation& expectation, const Trace& live,
                                 const std::vector<int>& matches);

/// The expected workload at that `input` ratio. A stage that is yet to show is divided as those in sight are.
[[nodiscard]] Workload workload_tonight(const Workload& expected, const Trace& live,
                                        const std::vector<int>& matches, double input);

/// By live stage: the tasks to expect at that `input` ratio, as many as the stage declares.
[[nodiscard]] std::vector<StageWork> expected_stages(const Workload& expected, const Trace& live,
                                                     const std::vector<int>& matches, double input,
                                                     double now_s);

}  // namespace pacer
