#include "server/metrics.h"

#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <tuple>

#include "core/statistics.h"
#include "core/store_errors.h"
#include "run/runs.h"
#include "view/documents.h"

namespace pacer {
namespace {

class Gauges {
 public:
  void set(const std::string& name, const std::string& help, const prometheus::Labels& given, double value) {
    // One label that is not UTF-8 would fail the whole scrape.
    prometheus::Labels labels;
    for (const auto& [label, text] : given) labels[label] = Json::parse(text_of(Json(text)));
    prometheus::BuildGauge().Name("pacer_" + name).Help(help).Register(registry_).Add(labels).Set(value);
  }

  [[nodiscard]] std::string text() const {
    return prometheus::TextSerializer{}.Serialize(registry_.Collect());
  }

 private:
  prometheus::Registry registry_;
};

void gauge_live_run(const RunRecord& record, const Sample& last, Gauges& gauges) {
  const prometheus::Labels labels = {{"job_name", record.job}, {"run", record.id}, {"target", record.target}};
  gauges.set("run_elapsed_seconds", "Since a live run started.", labels, record.elapsed.count());
  if (record.deadline != Seconds{})
    gauges.set("run_deadline_seconds", "A live run's deadline, from its start.", labels,
               record.deadline.count());
  if (record.service_time > Seconds{})
    gauges.set("hold_target_seconds", "The service time that is held.", labels, record.service_time.count());
  for (const auto& [key, name, help] :
       {std::tuple{"nodes", "run_nodes", "Workers at work."},
        {"cost", "run_cost", "Spent so far."},
        {"progress", "run_progress_ratio", "The share of the work that is done."},
        {"finish_s", "run_forecast_seconds", "The forecast finish, from the start."},
        {"service_time_s", "hold_service_time_seconds", "The sensed service time."}}) {
    const bool is_counted_elsewhere =
        sums_other_runs(record) && (key == std::string{"nodes"} || key == std::string{"cost"});
    if (last.values.contains(key) && !is_counted_elsewhere)
      gauges.set(name, help, labels, last.values.at(key));
  }
}

void gauge_store(Services& services, const std::vector<JobSummary>& jobs, Gauges& gauges) {
  gauges.set("jobs", "Jobs in the store.", {}, count_of(jobs));
  for (const JobSummary& job : jobs)
    gauges.set("job_runs", "Stored runs of a job.", {{"job_name", job.name}}, job.runs);

  const RunLog log = services.store().run_log();
  std::map<RunState, int> states = {{RunState::Running, 0}, {RunState::Crashed, 0}};
  int with_machines_left = 0;
  for (const RunRecord& stored : log.unfinished()) {
    const RunRecord record = as_it_stands(stored, services);
    if (!states.contains(record.state)) continue;
    ++states[record.state];
    if (record.state == RunState::Crashed)
      with_machines_left += is_attached(record) ? 0 : 1;
    else if (const std::optional<Sample> last = log.last_sample(record.id))
      gauge_live_run(record, *last, gauges);
  }
  for (const auto& [state, count] : states)
    gauges.set("runs", "Runs that have not ended; a crashed one may have left machines.",
               {{"state", name_of(state)}}, count);
  gauges.set("crashed_rentals", "Crashed runs whose machines pacer had rented.", {}, with_machines_left);
}

}  // namespace

std::string metrics_text(Services& services, const std::function<std::vector<JobSummary>()>& read_jobs,
                         const ServerState& server) {
  Gauges gauges;
  gauges.set("decision_delay_seconds", "The most by which this server has been late to decide for a driver.",
             {}, server.decision_delay.count());
  gauges.set("heavy_requests", "Plans, backtests and the like that wait or compute.", {},
             static_cast<double>(server.heavy_requests));
  for (const auto& [source, is_failing] : server.failing_imports)
    gauges.set("import_failing", "1 if the last scheduled import from there failed.", {{"source", source}},
               is_failing ? 1 : 0);
  bool is_store_up = true;
  try {
    gauge_store(services, read_jobs(), gauges);
  } catch (const StoreAway&) {
    is_store_up = false;
  }
  gauges.set("store_up", "0 while the database is away.", {}, is_store_up ? 1 : 0);
  gauges.set("store_writes_waiting", "Records that wait for the database.", {},
             static_cast<double>(services.place().writes_waiting()));
  return gauges.text();
}

}  // namespace pacer
