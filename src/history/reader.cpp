#include "history/reader.h"

#include <tbb/info.h>
#include <tbb/parallel_pipeline.h>

#include "core/abandon.h"
#include "core/errors.h"
#include "core/text.h"
#include "history/mapreduce.h"
#include "history/spark_log.h"
#include "io/codecs.h"

namespace pacer {

namespace fs = std::filesystem;

namespace {

constexpr size_t head_size = size_t{512} << 10;  // A job's settings may stand before Hadoop 1's first record.

/// After so many applications in a row that could not be had, a server is taken to be down.
constexpr int most_failures_in_a_row = 5;

enum class Format { Spark, Jhist, Hadoop1, Rumen, Other };

Format format_of(Stream& stream) {
  const std::string_view opening = stream.peek(4096);
  if (opening.starts_with("Avro-Json") || opening.starts_with("Avro-Binary")) return Format::Jhist;
  if (opening.starts_with(R"({"Event":)")) return Format::Spark;
  const std::string_view head = stream.peek(head_size);
  if (contains(head, R"("Event":)") && contains(head, R"("SparkListener)")) return Format::Spark;
  if (head.starts_with(R"(Job JOBID=")") || contains(head, "\nJob JOBID=\"")) return Format::Hadoop1;
  if (contains(head, R"("jobID")") && contains(head, R"("mapTasks")")) return Format::Rumen;
  return Format::Other;
}

Trace read_spark(Stream& first, const Source& source) {
  SparkLog log;
  log.read(first);
  for (size_t i = 1; i < source.parts.size(); ++i) log.read(*decompressed(open_file(source.parts[i])));
  Trace trace = log.finish();
  if (!source.damage.empty()) trace.damage = source.damage;
  return trace;
}

Trace read_jhist_with_conf(Stream& stream, const Source& source) {
  Trace trace = read_jhist(stream);
  const fs::path conf = source.parts.front().parent_path() / fs::path{trace.app_id + "_conf.xml"}.filename();
  if (std::error_code absent; fs::is_regular_file(conf, absent)) read_job_conf(conf, trace);
  return trace;
}

struct Reading {
  std::vector<PastRun> runs;
  std::optional<Skipped> skipped;
};

Reading try_reading(const Source& source, const ColumnNames& columns) {
  if (source.trace) return {.runs = {run_of(*source.trace, source.name)}};
  try {
    return {.runs = read_stream(open_file(source.parts.front()), source, columns)};
  } catch (const InputError& error) {
    const Problem& problem = error.problem();
    const bool has_line = problem.where.starts_with(source.name + ":");
    const std::string line = has_line ? "line " + problem.where.substr(source.name.size() + 1) + ": " : "";
    return {.skipped = Skipped{source.name, line + problem.cause, problem.remedy}};
  }
}

class RunReader {
 public:
  using Accept = std::function<void(std::vector<PastRun>)>;

  RunReader(const ReadOptions& options, const Accept& accept)
      : options_(options), accept_(accept), filer_(options.filed) {}

  std::vector<Skipped> read(Discovery found) && {
    total_ = found.sources.size() + found.listed.size();
    read_sources(found, [this] { step(); });
    int failures = 0;
    for (const Listed& listed : found.listed) {
      if (failures == most_failures_in_a_row) {
        skipped_.push_back({listed.name,
                            "the server has stopped answering, so neither this nor the rest was fetched",
                            "import again when it is back; what is stored is not fetched twice"});
        break;
      }
      const bool is_known =
          options_.are_known && !listed.identities.empty() && options_.are_known(listed.identities);
      if (!is_known) failures = fetch(listed) ? 0 : failures + 1;
      step();
    }
    return std::move(skipped_);
  }

 private:
  void step() {
    stop_if_abandoned();
    if (options_.progress) options_.progress(++done_, total_);
  }

  /// False if the server did not answer.
  bool fetch(const Listed& listed) {
    Discovery fetched;
    try {
      listed.fetch(fetched);
    } catch (const ServiceError& error) {
      skipped_.push_back({listed.name, error.problem().cause, error.problem().remedy});
      return dynamic_cast<const TransientError*>(&error) == nullptr;
    }
    read_sources(fetched, [] {});
    return true;
  }

  void read_sources(Discovery& found, const std::function<void()>& after_each) {
    std::ranges::move(found.skipped, std::back_inserter(skipped_));
    size_t next = 0;
    const auto hand_out = [&](tbb::flow_control& flow) {
      if (next == found.sources.size()) flow.stop();
      return next++;
    };
    const auto read = [&](size_t index) { return try_reading(found.sources[index], options_.columns); };
    const auto collect = [&](Reading reading) {
      for (PastRun& run : reading.runs) filer_.file(run);
      if (reading.skipped)
        skipped_.push_back(*reading.skipped);
      else
        accept_(std::move(reading.runs));
      after_each();
    };
    using Mode = tbb::filter_mode;
    tbb::parallel_pipeline(
        std::clamp<size_t>(found.sources.size(), 1, size_t{4} * tbb::info::default_concurrency()),
        tbb::make_filter<void, size_t>(Mode::serial_in_order, hand_out) &
            tbb::make_filter<size_t, Reading>(Mode::parallel, read) &
            tbb::make_filter<Reading, void>(Mode::serial_in_order, collect));
  }

  const ReadOptions& options_;
  const Accept& accept_;
  JobFiler filer_;
  std::vector<Skipped> skipped_;
  size_t done_ = 0;
  size_t total_ = 0;
};

}  // namespace

std::vector<PastRun> read_stream(std::unique_ptr<Stream> packed, const Source& source,
                                 const ColumnNames& columns) {
  const std::unique_ptr<Stream> stream = decompressed(std::move(packed));
  if (stream->peek(1).empty()) throw InputError({.cause = "it is empty"});
  std::vector<Trace> traces;
  switch (format_of(*stream)) {
    case Format::Spark:
      traces.push_back(read_spark(*stream, source));
      break;
    case Format::Jhist:
      traces.push_back(read_jhist_with_conf(*stream, source));
      break;
    case Format::Hadoop1:
      traces = read_hadoop1(*stream);
      break;
    case Format::Rumen:
      traces = read_rumen(*stream);
      break;
    case Format::Other:
      return read_run_table(*stream, source.name, columns);
  }
  std::vector<PastRun> runs;
  runs.reserve(traces.size());
  for (Trace& trace : traces) runs.push_back(run_of(std::move(trace), source.name));
  return runs;
}

std::vector<Skipped> read_runs(const std::vector<std::string>& locations, const ReadOptions& options,
                               const std::function<void(std::vector<PastRun>)>& accept) {
  return RunReader{options, accept}.read(discover(options.environment, locations, options.seen));
}

}  // namespace pacer
