#include "server/metrics.h"

#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <tuple>

#include "core/statistics.h"
#include "run/runs.h"
#include "view/documents.h"

namespace pacer {

std::string metrics_text(Services& services, const std::vector<JobSummary>& jobs, Seconds decision_delay) {
  prometheus::Registry registry;
  const auto set = [&](const std::string& name, const std::string& help, const prometheus::Labels& given,
                       double value) {
    // One label that is not UTF-8 would fail the whole scrape.
    prometheus::Labels labels;
    for (const auto& [label, text] : given) labels[label] = Json::parse(text_of(Json(text)));
    prometheus::BuildGauge().Name("pacer_" + name).Help(help).Register(registry).Add(labels).Set(value);
  };
  set("decision_delay_seconds", "The most by which this server has been late to decide for a driver.", {},
      decision_delay.count());
  set("jobs", "Jobs in the store.", {}, count_of(jobs));
  for (const JobSummary& job : jobs)
    set("job_runs", "Stored runs of a job.", {{"job_name", job.name}}, job.runs);

  const RunLog log = services.store().run_log();
  std::map<RunState, int> states = {{RunState::Running, 0}, {RunState::Crashed, 0}};
  for (const RunRecord& stored : log.unfinished()) {
    const RunRecord record = as_it_stands(stored, services.home());
    ++states[record.state];
    const std::optional<Sample> last = log.last_sample(record.id);
    if (record.state == RunState::Crashed || !last) continue;
    const prometheus::Labels labels = {
        {"job_name", record.job}, {"run", record.id}, {"target", record.target}};
    set("run_elapsed_seconds", "Since a live run started.", labels, record.elapsed.count());
    if (record.deadline != Seconds{})
      set("run_deadline_seconds", "A live run's deadline, from its start.", labels, record.deadline.count());
    if (record.service_time > Seconds{})
      set("hold_target_seconds", "The service time that is held.", labels, record.service_time.count());
    for (const auto& [key, name, help] :
         {std::tuple{"nodes", "run_nodes", "Workers at work."},
          {"cost", "run_cost", "Spent so far."},
          {"progress", "run_progress_ratio", "The share of the work that is done."},
          {"finish_s", "run_forecast_seconds", "The forecast finish, from the start."},
          {"service_time_s", "hold_service_time_seconds", "The sensed service time."}}) {
      const bool is_counted_elsewhere =
          sums_other_runs(record) && (key == std::string{"nodes"} || key == std::string{"cost"});
      if (last->values.contains(key) && !is_counted_elsewhere) set(name, help, labels, last->values.at(key));
    }
  }
  for (const auto& [state, count] : states)
    set("runs", "Runs that have not ended; a crashed one may have left machines.",
        {{"state", name_of(state)}}, count);
  return prometheus::TextSerializer{}.Serialize(registry.Collect());
}

}  // namespace pacer
