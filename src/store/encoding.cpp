#include "store/encoding.h"

#include <zstd.h>

#include <nlohmann/json.hpp>

#include "core/errors.h"
#include "store/database.h"
#include "store/optional_json.h"

namespace pacer {

using nlohmann::json;

// Tasks are many, so each is a list in this order. New fields go at the end.
void to_json(json& out, const Task& t) {
  out = {t.partition, t.executor, t.start_s, t.duration_s, t.setup_s, t.shuffle_s, t.sort_s, t.read_mb};
  if (t.wasted_s > 0) out.push_back(t.wasted_s);
}
void from_json(const json& in, Task& t) {
  t = {in.at(0), in.at(1), in.at(2), in.at(3), in.at(4), in.at(5), in.at(6), in.at(7)};
  if (in.size() > 8) t.wasted_s = in.at(8);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(StageTotals, input_mb, output_mb, shuffle_read_mb,
                                                shuffle_write_mb, spill_mb, cpu_s, gc_s, shuffle_write_s,
                                                input_records)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(MemoryPeaks, heap_mb, task_mb, spill_mb)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SqlPlace, query, shuffles_read, operators, pieces)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Stage, id, name, kind, parents, task_count, attempts, skipped,
                                                submitted_s, completed_s, tasks, totals, cache_source,
                                                cached_mb, sql, source_rdd, slots_per_task, runs_python,
                                                query_mark, peaks, call_site)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Executor, id, host, slots, reduce_slots, storage_mb, added_s,
                                                removed_s, lost, cores, memory_fault)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ExecutorShape, cores, cores_per_task, requested_cores, gpus,
                                                gpus_per_task, heap_mb, overhead_mb, off_heap_mb, python_mb,
                                                master_mb)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Origin, platform, architecture, region, master_type, is_spot,
                                                job_id, job_title, query_marks, uses_gpus, is_from_operator)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Trace, engine, engine_version, app_id, attempt, name,
                                                instance_type, started_at, end_s, complete, outcome, damage,
                                                warnings, tasks_succeeded, tasks_failed, stages, executors,
                                                settings, origin, files_mb, is_stream, other_shapes,
                                                failed_tasks_s, error, exit_code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Holding, core_s, gib_s, worker_s, time_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunDigest, holding, executors, settings, peaks,
                                                heap_read_share, spill_mb, gc_share, memory_fault, platform)

namespace {

[[noreturn]] void damaged() {
  throw ServiceError(
      {.cause = "a stored trace is damaged", .remedy = "forget the job and import its logs again"});
}

template <class Value>
Value decoded(const std::string& text) try {
  return json::parse(text).get<Value>();
} catch (const json::exception&) {
  throw ServiceError(damaged_store("", "a value cannot be read"));
}

}  // namespace

std::string encode_trace(const Trace& trace) {
  const std::vector<uint8_t> plain = json::to_cbor(trace);
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));
  return packed;
}

Trace decode_trace(std::string_view bytes) try {
  const auto size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  if (size > size_t{8} << 30) damaged();
  std::vector<uint8_t> plain(size);
  if (ZSTD_decompress(plain.data(), plain.size(), bytes.data(), bytes.size()) != size) damaged();
  return json::from_cbor(plain);
} catch (const json::exception&) {
  damaged();
}

std::string encode(const std::map<std::string, double>& values) {
  return json(values).dump(-1, ' ', false, json::error_handler_t::replace);
}
std::map<std::string, double> decode_map(const std::string& text) {
  return decoded<std::map<std::string, double>>(text);
}
std::string encode(const RunDigest& digest) {
  return json(digest).dump(-1, ' ', false, json::error_handler_t::replace);
}
RunDigest decode_digest(const std::string& text) { return decoded<RunDigest>(text); }
std::string encode(const std::vector<double>& values) { return json(values).dump(); }
std::vector<double> decode_list(const std::string& text) { return decoded<std::vector<double>>(text); }

}  // namespace pacer
