#include "history/job_filer.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/statistics.h"
#include "core/text.h"

namespace pacer {
namespace {

/// Two runs are of one job if they share this much of their marks, and are within that ratio in their tasks.
constexpr double least_overlap = 0.6;
constexpr double most_task_ratio = 8;

double overlap_of(const std::vector<uint32_t>& one, const std::vector<uint32_t>& other) {
  std::vector<uint32_t> shared;
  std::ranges::set_intersection(one, other, std::back_inserter(shared));
  const int all = count_of(one) + count_of(other) - count_of(shared);
  return all == 0 ? 1 : 1.0 * count_of(shared) / all;
}

}  // namespace

JobFiler::Likeness JobFiler::likeness_of(const Trace& trace, std::string job) {
  std::set<uint32_t> marks{trace.origin.query_marks.begin(), trace.origin.query_marks.end()};
  // All queries of a shell have the same few call sites, which say less than their own marks.
  const bool has_queries = !marks.empty();
  for (const Stage& stage : trace.stages) {
    if (!stage.skipped && !(has_queries && stage.sql.query >= 0)) marks.insert(stable_hash(stage.name));
  }
  return {std::move(job),
          {marks.begin(), marks.end()},
          1 + static_cast<double>(trace.tasks_succeeded),
          has_queries};
}

std::optional<std::string> JobFiler::recalled(const std::string& key) {
  if (const auto found = remembered_.find(key); found != remembered_.end()) return found->second;
  return filed_.find ? filed_.find(key) : std::nullopt;
}

void JobFiler::remember(const std::string& key, const std::string& value) {
  remembered_[key] = value;
  if (filed_.remember) filed_.remember(key, value);
}

/// The job takes the name that people know it by, unless another id has that.
std::string JobFiler::job_of_platform(const Trace& trace) {
  const Origin& origin = trace.origin;
  const std::string key = "the platform's job " + origin.job_id;
  if (const std::optional<std::string> known = recalled(key)) return *known;

  const std::string& title = is_default_name(trace.name) ? origin.job_title : trace.name;
  std::string job = title.empty() ? "" : job_name_of(title);
  if (job.empty() || recalled("the platform's name " + job)) job = printable(origin.job_id);
  remember("the platform's name " + job, job);
  remember(key, job);
  return job;
}

std::vector<JobFiler::Likeness>& JobFiler::known_as(const std::string& opening) {
  const auto [entry, is_first] = nameless_.try_emplace(opening);
  if (is_first && filed_.latest_logs) {
    for (const PastRun& log : filed_.latest_logs(opening))
      entry->second.push_back(likeness_of(*log.trace, log.job));
  }
  return entry->second;
}

/// Files of one name in two folders may be a deploy's doing, or two jobs: those share no query.
std::string JobFiler::job_of_script(const Trace& trace) {
  std::string name = job_name_of(trace.origin.job_title);
  if (trace.origin.query_marks.empty()) return name;
  std::vector<Likeness>& known = known_as(name);
  std::erase_if(
      known, [&](const Likeness& other) { return other.job != name && !other.job.starts_with(name + " #"); });
  Likeness own = likeness_of(trace, name);
  for (const Likeness& other : known) {
    if (!other.has_queries || overlap_of(own.marks, other.marks) > 0) return other.job;
  }
  if (!known.empty()) own.job = fmt::format("{} #{:06x}", name, own.marks.front() >> 8);
  return known.emplace_back(std::move(own)).job;
}

std::string JobFiler::job_like(const Trace& trace) {
  const std::string opening =
      job_name_of(trace.name.starts_with("livy-") ? "livy-session" : trace.name) + " #";
  std::vector<Likeness>& known = known_as(opening);
  Likeness own = likeness_of(trace, "");
  const Likeness* nearest = nullptr;
  double most = least_overlap;
  for (const Likeness& other : known) {
    const double overlap = overlap_of(own.marks, other.marks);
    if (overlap < most || std::max(own.tasks / other.tasks, other.tasks / own.tasks) > most_task_ratio)
      continue;
    nearest = &other;
    most = overlap;
  }
  if (nearest != nullptr) return nearest->job;
  const uint32_t hash = stable_hash(fmt::format("{} {}", fmt::join(own.marks, " "), own.tasks));
  own.job = fmt::format("{}{:06x}", opening, hash >> 8);
  return known.emplace_back(std::move(own)).job;
}

void JobFiler::file(PastRun& run) {
  if (!run.trace || run.trace->engine != EngineKind::Spark) return;
  const Trace& trace = *run.trace;
  if (!trace.origin.job_id.empty())
    run.job = job_of_platform(trace);
  else if (is_default_name(trace.name))
    run.job = trace.origin.job_title.empty() ? job_like(trace) : job_of_script(trace);
}

}  // namespace pacer
