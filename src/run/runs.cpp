#include "run/runs.h"

#include "cluster/rented/machine_ledger.h"
#include "core/errors.h"
#include "core/text.h"
#include "session/session.h"

namespace pacer {
namespace {

constexpr size_t most_samples_shown = 800;
constexpr int most_deeds_shown = 100;

const std::string attached_opening = R"({"attached":")";

}  // namespace

std::string attached_handover(const std::string& proof) { return attached_opening + proof + R"("})"; }

bool is_attached(const RunRecord& record) { return record.handover.starts_with(attached_opening); }

RunRecord as_it_stands(RunRecord record, Services& services) {
  if (record.state != RunState::Running) return record;
  if (!RunLease::is_free(services, record.id)) {
    record.elapsed = Seconds{unix_now() - record.started_at};
    return record;
  }
  // It may have ended since it was read.
  record = services.store().run_log().find(record.id).value_or(record);
  if (record.state == RunState::Running) record.state = RunState::Crashed;
  return record;
}

RunDetail describe_run(const std::string& id, Services& services) {
  const RunLog log = services.store().run_log();
  const std::optional<RunRecord> record = log.find(id);
  if (!record) throw InputError({id, "this store has no such run", "see 'pacer runs'"});

  const std::vector<Entry> entries = log.journal(id)->entries();
  RunDetail detail{summary_of(*record, services), Ledger{entries}.decisions()};
  detail.ways_out = ways_out_of(detail.summary.record, log);
  for (const auto& [at, happened] : entries) {
    if (const auto* warned = std::get_if<event::Warned>(&happened))
      detail.warnings.push_back({at, warned->text});
    if (const auto* noted = std::get_if<event::Noted>(&happened)) detail.notes.push_back({at, noted->text});
    if (const auto* switched = std::get_if<event::Switched>(&happened))
      detail.warnings.push_back({at, switched->reason});
  }
  detail.ending = log.ending(id);
  detail.deeds = services.store().team().deeds(id, most_deeds_shown);
  detail.pipeline = pipeline::progress_of(id, log);
  const std::vector<Sample> samples = log.samples(id);
  const size_t stride = 1 + samples.size() / most_samples_shown;
  for (size_t index = (samples.size() + stride - 1) % stride; index < samples.size(); index += stride)
    detail.samples.push_back(samples[index]);
  return detail;
}

RunRecord cancel_run(const std::string& id, Services& services) {
  const std::optional<RunRecord> record = services.store().run_log().find(id);
  if (!record || as_it_stands(*record, services).state != RunState::Running) {
    throw InputError({id, "no pacer is steering such a run",
                      "see 'pacer runs'; what a crashed run left goes with 'pacer cleanup'"});
  }
  RunLease::ask_to_stop(services, id);
  services.record_deed("cancelled", id, record->job);
  return *record;
}

double RunSummary::forecast(const std::string& name) const {
  return latest && latest->values.contains(name) ? latest->values.at(name) : 0;
}

std::string RunSummary::standing() const {
  if (record.state == RunState::Interrupted && !cancelled_by.empty()) return "cancelled";
  if (record.deadline == Seconds{}) return name_of(record.state);
  const bool is_past_it = record.elapsed > record.deadline;
  if (record.state == RunState::Succeeded) return is_past_it ? "late" : "on time";
  if (record.state != RunState::Running) return name_of(record.state);
  if (is_past_it) return "overdue";
  return forecast("at_risk") > 0 || forecast("finish_s") > record.deadline.count() ? "at risk" : "running";
}

RunSummary summary_of(RunRecord stored, Services& services) {
  const RunLog log = services.store().run_log();
  RunSummary run{as_it_stands(std::move(stored), services)};
  const RunRecord& record = run.record;
  if (record.state == RunState::Running)
    run.latest = log.last_sample(record.id);
  else
    run.why = log.ending(record.id).why;
  if (record.state == RunState::Succeeded && record.deadline != Seconds{})
    run.usual_time = log.usual_time_before(record);
  if (record.state != RunState::Interrupted) return run;
  for (const Deed& deed : services.store().team().deeds(record.id, most_deeds_shown)) {
    if (deed.what == "cancelled") run.cancelled_by = deed.who;
  }
  return run;
}

std::vector<RunSummary> list_runs(const ListRunsRequest& request, Services& services) {
  const RunLog log = services.store().run_log();
  // The store does not know how a live run stands.
  std::vector<std::string> live_runs_found;
  for (const RunRecord& record : request.search.empty() ? std::vector<RunRecord>{} : log.unfinished()) {
    if (contains(summary_of(record, services).standing(), lower(request.search)))
      live_runs_found.push_back(record.id);
  }
  std::vector<RunSummary> runs;
  for (RunRecord& record : log.page(request, live_runs_found))
    runs.push_back(summary_of(std::move(record), services));
  return runs;
}

std::vector<WayOut> ways_out_of(const RunRecord& record, const RunLog& log) {
  if (record.state != RunState::Crashed) return {};
  const std::string resume = "pacer resume " + record.id;
  const WayOut release{"Release its machines", "pacer cleanup --on " + record.target};
  if (record.policy == pipeline_policy) {
    const bool is_conducted =
        pipeline::progress_of(record.id, log).value_or(pipeline::Progress{}).invoked.has_value();
    return {is_conducted ? WayOut{"Go on with the pipeline", resume}
                         : WayOut{"Its jobs go on, and a server takes it over when the next one reports"}};
  }
  if (is_attached(record)) return {{"The job goes on at a safe size, and no machine is left behind"}};
  if (!record.handover.empty()) return {{"Take it over", resume}, release};
  const WayOut again{"To take it over, run the command that started it again"};
  if (MachineLedger{log.journal(record.id)->entries()}.orders_made() > 0) return {again, release};
  return {again, {"It has no machines of its own. Close it", "pacer cleanup --run " + record.id}};
}

}  // namespace pacer
