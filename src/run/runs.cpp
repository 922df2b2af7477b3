#include "run/runs.h"

#include "core/errors.h"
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
  RunDetail detail{as_it_stands(*record, services), Ledger{entries}.decisions()};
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

std::vector<RunRecord> list_runs(const ListRunsRequest& request, Services& services) {
  std::vector<RunRecord> records = services.store().run_log().records(request.limit, request.only_holds);
  for (RunRecord& record : records) record = as_it_stands(std::move(record), services);
  return records;
}

}  // namespace pacer
