#include "savings/prescription.h"

#include <ranges>

#include "core/executor_shape.h"
#include "savings/observations.h"
#include "savings/sizing.h"

namespace pacer::savings {
namespace {

/// A finding that is worth less than this on a run is left unsaid.
constexpr double least_worth_s = 3;
constexpr double much_spill_mb = 500;

struct Course {
  Remedies remedies;
  Prospect prospect;
};

bool is_a(const Remedy* remedy, std::string_view kind) { return remedy->finding.kind == kind; }

Course course_of(const Subject& subject, Remedies remedies) {
  const Prospect prospect = best_size_for(subject, proposal_of(subject, remedies));
  return {std::move(remedies), prospect};
}

bool clashes(const Remedy& remedy, const Remedies& taken) {
  return std::ranges::any_of(taken, [&](const Remedy* other) {
    return std::ranges::any_of(remedy.finding.settings, [&](const auto& setting) {
      return setting.first != heap_key && other->finding.settings.contains(setting.first);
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
    // More executors of a shape that is known to start are safer than a heap that no node may hold.
    if (remedy.enlarges_heap && best.prospect.executors > subject.shape.executors) continue;
    Remedies more = best.remedies;
    more.push_back(&remedy);
    const Prospect mended = subject.prospect(proposal_of(subject, {&remedy}), subject.shape.executors);
    if (subject.log.end_s - mended.time_s < least_worth_s) continue;
    Course other = course_of(subject, std::move(more));
    if (is_better(other.prospect, best.prospect)) best = std::move(other);
  }
  return best;
}

bool is_worth_saying(const Subject& subject, const Remedy& remedy, const Finding& finding) {
  if (remedy.is_needed || finding.is_advised || !remedy.apply) return true;
  if (finding.kind == "unused_memory") return true;

  return finding.worth_s >= std::max(least_worth_s, least_saving * subject.log.end_s);
}

/// Of the remedies that raise the heap, only the one that raises it most says so.
Finding finding_of(const Remedy& remedy, const Course& course) {
  const auto heap_mb_of = [](const Remedy& one) {
    return one.finding.settings.contains(heap_key)
               ? spark_size_mb(one.finding.settings.at(heap_key)).value_or(0)
               : 0;
  };
  const Remedy* largest = &remedy;
  for (const Remedy* other : std::views::reverse(course.remedies)) {
    if (other->enlarges_heap && heap_mb_of(*other) >= heap_mb_of(*largest)) largest = other;
  }
  Finding finding = remedy.finding;
  const bool is_moot = remedy.enlarges_heap && largest != &remedy;
  finding.text += is_moot ? " The larger heap helps here too." : remedy.action;
  if (is_moot) finding.settings = largest->finding.settings;
  return finding;
}

void set_worth(Finding& finding, const Prospect& before, const Prospect& alone) {
  finding.worth_s = before.time_s - alone.time_s;
  finding.worth = before.amount - alone.amount;
}

/// Takes the advised steps one by one, and gives each what it adds to those before it.
void add_advice(const Subject& subject, const Course& course, Appraisal& appraisal) {
  const int executors = course.prospect.executors;
  Prospect before = subject.now();
  const auto add = [&](Finding finding, const Prospect& alone, const Prospect& after) {
    set_worth(finding, subject.now(), alone);
    finding.is_advised = true;
    finding.saving = before.amount - after.amount;
    appraisal.changes.settings.insert(finding.settings.begin(), finding.settings.end());
    appraisal.findings.push_back(std::move(finding));
    before = after;
  };
  const auto add_size = [&] {
    if (executors == before.executors) return;
    Remedies tuning = course.remedies;
    std::erase_if(tuning, [](const Remedy* remedy) { return is_a(remedy, "unused_memory"); });
    const Proposal proposal = proposal_of(subject, tuning);
    const Prospect after = subject.prospect(proposal, executors);
    add(finding_of_size(subject, proposal, after), subject.prospect(subject.as_it_is, executors), after);
  };
  Remedies taken;
  for (const Remedy* remedy : course.remedies) {
    // The memory to spare depends on the size.
    if (is_a(remedy, "unused_memory")) add_size();
    taken.push_back(remedy);
    add(finding_of(*remedy, course),
        subject.prospect(proposal_of(subject, {remedy}), subject.shape.executors),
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
  const int first_nodes = static_cast<int>(subject.as_it_is.workload.joins_s.size()) / per_node;
  if (subject.is_elastic()) changes.fewest_workers = std::clamp(first_nodes, 1, changes.workers);
  if (changes.type.empty() && subject.as_it_is.rates.node())
    changes.type = subject.as_it_is.rates.node()->name;
}

/// A job that is short of memory has none to spare, and larger tasks need more than was measured.
bool may_spare_memory(const std::vector<Remedy>& remedies, const Course& course) {
  return std::ranges::none_of(
             remedies, [](const Remedy& remedy) { return remedy.is_needed || is_a(&remedy, "cache"); }) &&
         std::ranges::none_of(course.remedies, [](const Remedy* remedy) {
           return remedy->enlarges_heap || is_a(remedy, "small_tasks");
         });
}

/// The advised ones first. Returns the prospect with those.
Prospect add_remedies(const Subject& subject, Appraisal& appraisal) {
  std::vector<Remedy> remedies = partition_remedies(subject);
  std::ranges::move(memory_remedies(subject), std::back_inserter(remedies));
  Course course = best_course(subject, remedies);
  const std::optional<Remedy> spare =
      may_spare_memory(remedies, course) ? memory_to_spare(subject, course.prospect.executors) : std::nullopt;
  if (spare && (!spare->finding.settings.empty() || !spare->type.empty())) {
    Remedies more = course.remedies;
    more.push_back(&*spare);
    const Prospect leaner = subject.prospect(proposal_of(subject, more), course.prospect.executors);
    if (leaner.is_in_time && is_better(leaner, course.prospect)) course = {more, leaner};
  }

  add_advice(subject, course, appraisal);
  const auto mention = [&](const Remedy& remedy) {
    if (std::ranges::count(course.remedies, &remedy) > 0) return;
    Finding finding = finding_of(remedy, course);
    set_worth(finding, subject.now(),
              subject.prospect(proposal_of(subject, {&remedy}), subject.shape.executors));
    if (is_worth_saying(subject, remedy, finding))
      appraisal.findings.push_back(std::move(finding));
    else if (is_a(&remedy, "spill") && subject.typical.digest.spill_mb > much_spill_mb)
      appraisal.findings.push_back(
          {finding.kind, remedy.finding.text + " That costs it little time.", finding.stage, finding.code});
  };
  std::ranges::for_each(remedies, mention);
  if (spare) mention(*spare);
  return course.prospect;
}

}  // namespace

void prescribe(const Subject& subject, Appraisal& appraisal) {
  const Prospect advised = subject.is_a_session() ? subject.now() : add_remedies(subject, appraisal);
  std::ranges::move(observations(subject, advised), std::back_inserter(appraisal.findings));
  appraisal.executors = advised.executors;
  appraisal.time_s = advised.time_s;
  appraisal.upper_s = advised.upper_s;
  appraisal.is_in_time = advised.is_in_time;
  appraisal.saving = subject.now().amount - advised.amount;
  add_nodes(subject, appraisal);
}

}  // namespace pacer::savings
