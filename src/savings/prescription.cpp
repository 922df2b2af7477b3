#include "savings/prescription.h"

#include "core/executor_shape.h"
#include "savings/observations.h"
#include "savings/sizing.h"

namespace pacer::savings {
namespace {

/// A finding that is worth less than this on a run is left unsaid.
constexpr double least_worth_s = 2;
constexpr double much_spill_mb = 1000;

struct Course {
  Remedies remedies;
  Prospect prospect;
};

Course course_of(const Subject& subject, Remedies remedies) {
  const Prospect prospect = best_size_for(subject, proposal_of(subject, remedies));
  return {std::move(remedies), prospect};
}

bool clashes(const Remedy& remedy, const Remedies& taken) {
  return std::ranges::any_of(taken, [&](const Remedy* other) {
    return std::ranges::any_of(remedy.finding.settings, [&](const auto& setting) {
      return setting.first != "spark.executor.memory" && other->finding.settings.contains(setting.first);
    });
  });
}

/// Each remedy is taken only if it still gains beside the others and the best size, so none is counted twice.
Course best_course(const Subject& subject, const std::vector<Remedy>& remedies) {
  Remedies needed;
  for (const Remedy& remedy : remedies) {
    if (remedy.is_needed && !remedy.finding.settings.empty()) needed.push_back(&remedy);
  }
  Course best = course_of(subject, needed);
  for (const Remedy& remedy : remedies) {
    if (remedy.is_needed || remedy.finding.settings.empty() || clashes(remedy, best.remedies)) continue;
    Remedies more = best.remedies;
    more.push_back(&remedy);
    Course other = course_of(subject, std::move(more));
    if (is_better(other.prospect, best.prospect)) best = std::move(other);
  }
  return best;
}

bool is_worth_saying(const Subject& subject, const Remedy& remedy, const Finding& finding) {
  if (remedy.is_needed || finding.is_advised || !remedy.apply) return true;
  if (finding.kind == "unused_memory") return true;
  if (finding.kind == "spill" && subject.typical.digest.spill_mb > much_spill_mb) return true;
  return finding.worth_s >= std::max(least_worth_s, least_saving * subject.log.end_s);
}

void set_worth(Finding& finding, const Prospect& before, const Prospect& alone) {
  finding.worth_s = before.time_s - alone.time_s;
  finding.worth = before.amount - alone.amount;
}

void add_settings(SparkSettings& all, const SparkSettings& more) {
  for (const auto& [key, value] : more) {
    // Of two heaps, the larger serves both findings.
    const bool has_more =
        key == "spark.executor.memory" && all.contains(key) && spark_size_mb(all[key]) > spark_size_mb(value);
    if (!has_more) all[key] = value;
  }
}

/// Takes the advised steps one by one, and gives each what it adds to those before it.
void add_advice(const Subject& subject, const Course& course, Appraisal& appraisal) {
  const int executors = course.prospect.executors;
  Prospect before = subject.now();
  const auto add = [&](Finding finding, const Prospect& alone, const Prospect& after) {
    set_worth(finding, subject.now(), alone);
    finding.is_advised = true;
    finding.saving = before.amount - after.amount;
    add_settings(appraisal.changes.settings, finding.settings);
    appraisal.findings.push_back(std::move(finding));
    before = after;
  };
  const auto add_size = [&] {
    if (executors == before.executors) return;
    Remedies tuning = course.remedies;
    std::erase_if(tuning, [](const Remedy* remedy) { return remedy->finding.kind == "unused_memory"; });
    const Proposal proposal = proposal_of(subject, tuning);
    const Prospect after = subject.prospect(proposal, executors);
    add(finding_of_size(subject, proposal, after), subject.prospect(subject.as_it_is, executors), after);
  };
  Remedies taken;
  for (const Remedy* remedy : course.remedies) {
    // The memory to spare depends on the size.
    if (remedy->finding.kind == "unused_memory") add_size();
    taken.push_back(remedy);
    add(remedy->finding, subject.prospect(proposal_of(subject, {remedy}), subject.shape.executors),
        subject.prospect(proposal_of(subject, taken), before.executors));
    if (!remedy->type.empty()) appraisal.changes.type = remedy->type;
  }
  add_size();
}

void add_nodes(const Subject& subject, Appraisal& appraisal) {
  Changes& changes = appraisal.changes;
  const bool has_own_nodes =
      subject.as_it_is.rates.node() || subject.log.origin.platform == Platform::Databricks;
  if (!has_own_nodes || (appraisal.executors == appraisal.executors_now && changes.type.empty())) return;
  const int per_node = std::max(1, subject.shape.executors_per_node);
  changes.workers = (appraisal.executors + per_node - 1) / per_node;
  changes.autoscales = subject.is_elastic();
  if (changes.type.empty() && subject.as_it_is.rates.node())
    changes.type = subject.as_it_is.rates.node()->name;
}

}  // namespace

void prescribe(const Subject& subject, Appraisal& appraisal) {
  std::vector<Remedy> remedies = partition_remedies(subject);
  std::ranges::move(memory_remedies(subject), std::back_inserter(remedies));
  Course course = best_course(subject, remedies);

  const bool wants_memory = std::ranges::any_of(remedies, [&](const Remedy& remedy) {
    return remedy.is_needed || remedy.finding.kind == "cache" ||
           (remedy.finding.kind == "garbage_collection" && std::ranges::count(course.remedies, &remedy) > 0);
  });
  // Larger tasks need more memory than was measured.
  const bool enlarges_tasks = std::ranges::any_of(
      course.remedies, [](const Remedy* remedy) { return remedy->finding.kind == "small_tasks"; });
  const std::optional<Remedy> spare =
      wants_memory || enlarges_tasks ? std::nullopt : memory_to_spare(subject, course.prospect.executors);
  if (spare && (!spare->finding.settings.empty() || !spare->type.empty())) {
    Remedies more = course.remedies;
    more.push_back(&*spare);
    const Prospect leaner = subject.prospect(proposal_of(subject, more), course.prospect.executors);
    if (leaner.is_in_time && is_better(leaner, course.prospect)) course = {more, leaner};
  }

  add_advice(subject, course, appraisal);
  const auto mention = [&](const Remedy& remedy) {
    if (std::ranges::count(course.remedies, &remedy) > 0) return;
    Finding finding = remedy.finding;
    set_worth(finding, subject.now(),
              subject.prospect(proposal_of(subject, {&remedy}), subject.shape.executors));
    if (is_worth_saying(subject, remedy, finding)) appraisal.findings.push_back(std::move(finding));
  };
  std::ranges::for_each(remedies, mention);
  if (spare) mention(*spare);
  std::ranges::move(observations(subject, course.prospect), std::back_inserter(appraisal.findings));

  appraisal.executors = course.prospect.executors;
  appraisal.time_s = course.prospect.time_s;
  appraisal.upper_s = course.prospect.upper_s;
  appraisal.is_in_time = course.prospect.is_in_time;
  appraisal.saving = subject.now().amount - course.prospect.amount;
  add_nodes(subject, appraisal);
}

}  // namespace pacer::savings
