#include "savings/remedy.h"

#include <fmt/core.h>

#include "core/statistics.h"
#include "core/text.h"

namespace pacer::savings {

Proposal proposal_of(const Subject& subject, const Remedies& remedies) {
  Proposal proposal = subject.as_it_is;
  for (const Remedy* remedy : remedies) {
    if (remedy->apply) remedy->apply(proposal);
  }
  return proposal;
}

Finding finding_in(const Subject& subject, const std::vector<int>& stages, std::string kind,
                   const std::string& text) {
  const Stage& stage = subject.stage_of(subject.as_it_is.workload.stages[stages.front()]);
  const std::string others =
      stages.size() > 1 ? fmt::format(" The same holds for {}.", counted(count_of(stages) - 1, "other stage"))
                        : "";
  return {.kind = std::move(kind),
          .text = fmt::format("Stage {}{} {}{}", stage.id, place_of(stage), text, others),
          .stage = stage.id,
          .code = stage.call_site};
}

std::vector<int> stages_by(const Subject& subject, const std::function<double(const StageWork&)>& measure) {
  std::vector<std::pair<double, int>> measured;
  const std::vector<StageWork>& stages = subject.as_it_is.workload.stages;
  for (int index = 0; index < count_of(stages); ++index) {
    if (const double value = measure(stages[index]); value > 0) measured.emplace_back(-value, index);
  }
  std::ranges::sort(measured);
  std::vector<int> indexes;
  indexes.reserve(measured.size());
  for (const auto& [value, index] : measured) indexes.push_back(index);
  return indexes;
}

std::string key_that_divides(const Subject& subject, const StageWork& work) {
  constexpr int usual_partitions = 200;
  const Stage& stage = subject.stage_of(work);
  if (stage.totals.shuffle_read_mb == 0) return "";
  const std::string& key = stage.sql.query >= 0 ? shuffle_partitions : default_parallelism;
  const double count = subject.log.number_setting(key).value_or(stage.sql.query >= 0 ? usual_partitions : 0);
  return stage.task_count == count ? key : "";
}

void fix_count(StageWork& stage, int count) {
  repartition(stage, count);
  stage.partitioning = Partitioning::Fixed;
  stage.splitting = {};
}

std::string its_runs(int count) {
  return count == 1 ? "its one run" : fmt::format("its last {} runs", count);
}

std::string in_percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

}  // namespace pacer::savings
