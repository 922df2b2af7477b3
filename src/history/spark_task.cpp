#include "history/spark_task.h"

#include <simdjson.h>

#include <charconv>

#include "history/json_fields.h"
#include "io/bytes.h"

namespace pacer {
namespace {

namespace od = simdjson::ondemand;
static_assert(Stream::padding >= simdjson::SIMDJSON_PADDING);

/// Matches a key's opening and its closing quote, with no unescaping: Spark's keys need none.
struct Key {
  const char* raw;

  template <size_t Size>
  bool operator==(const char (&name)[Size]) const {  // NOLINT(*-avoid-c-arrays): the length is the point.
    static_assert(Size < Stream::padding);
    return std::memcmp(raw, name, Size - 1) == 0 && raw[Size - 1] == '"';
  }
};

template <class Object, class Visit>
void for_each_field(Object&& value, const Visit& visit) {
  od::object object;
  if (value.get_object().get(object) != simdjson::SUCCESS) return;
  for (od::field field : object) visit(Key{field.key().raw()}, field.value());
}

double number(od::value& value) {
  int64_t result = 0;
  return value.get_int64().get(result) == simdjson::SUCCESS ? static_cast<double>(result) : 0;
}

int integer(od::value& value) { return json::to_int(number(value)); }
double megabytes(od::value& value) { return std::max(0.0, number(value)) / bytes_per_mb; }
double seconds(od::value& value, double per_second) { return std::max(0.0, number(value)) / per_second; }

void read_info(od::value& info, SparkTaskEvent& task) {
  for_each_field(info, [&](Key key, od::value& value) {
    if (key == "Task ID")
      task.id = static_cast<long>(json::bounded(number(value)));
    else if (key == "Index")
      task.index = integer(value);
    else if (key == "Partition ID")
      task.partition = integer(value);
    else if (key == "Launch Time")
      task.launch_ms = number(value);
    else if (key == "Finish Time")
      task.finish_ms = number(value);
    else if (key == "Executor ID")
      task.executor = value.get_string();
    else if (key == "Host")
      task.host = value.get_string();
  });
}

void read_blocks(od::value& blocks, SparkTaskEvent& task) {
  od::array list;
  if (blocks.get_array().get(list) != simdjson::SUCCESS) return;
  for (od::value block : list) {
    CachedBlock cached{.rdd = -1};
    for_each_field(block, [&](Key key, od::value& value) {
      if (key == "Block ID") {
        const std::string_view id = value.get_string();
        if (id.starts_with("rdd_")) std::from_chars(id.data() + 4, id.data() + id.size(), cached.rdd);
      } else if (key == "Status") {
        for_each_field(value, [&](Key inner, od::value& size) {
          if (inner == "Memory Size") cached.memory_mb = megabytes(size);
        });
      }
    });
    if (cached.rdd >= 0 && cached.memory_mb > 0) task.cached.push_back(cached);
  }
}

/// The four groups of input, output and shuffle metrics share no key that matters here.
void read_transfers(od::value& group, SparkTaskEvent& task) {
  StageTotals& m = task.metrics;
  for_each_field(group, [&](Key key, od::value& value) {
    if (key == "Fetch Wait Time")
      task.fetch_wait_s = seconds(value, 1e3);
    else if (key == "Remote Bytes Read" || key == "Local Bytes Read")
      m.shuffle_read_mb += megabytes(value);
    else if (key == "Shuffle Bytes Written")
      m.shuffle_write_mb = megabytes(value);
    else if (key == "Shuffle Write Time")
      m.shuffle_write_s = seconds(value, 1e9);
    else if (key == "Bytes Read")
      m.input_mb = megabytes(value);
    else if (key == "Records Read")
      m.input_records = std::max(0.0, number(value));
    else if (key == "Bytes Written")
      m.output_mb = megabytes(value);
  });
}

void read_metrics(od::value& metrics, SparkTaskEvent& task) {
  for_each_field(metrics, [&](Key key, od::value& value) {
    if (key == "Executor Deserialize Time")
      task.setup_s = seconds(value, 1e3);
    else if (key == "Executor CPU Time")
      task.metrics.cpu_s = seconds(value, 1e9);
    else if (key == "JVM GC Time")
      task.metrics.gc_s = seconds(value, 1e3);
    else if (key == "Disk Bytes Spilled")
      task.metrics.spill_mb = megabytes(value);
    else if (key == "Memory Bytes Spilled")
      task.peaks.spill_mb = megabytes(value);
    else if (key == "Peak Execution Memory")
      task.peaks.task_mb = megabytes(value);
    else if (key == "Updated Blocks")
      read_blocks(value, task);
    else if (key == "Shuffle Read Metrics" || key == "Shuffle Write Metrics" || key == "Input Metrics" ||
             key == "Output Metrics")
      read_transfers(value, task);
  });
}

void read_reason(od::value& reason, SparkTaskEvent& task) {
  for_each_field(reason, [&](Key key, od::value& value) {
    std::string_view text;
    if (key == "Reason")
      task.reason = value.get_string();
    else if ((key == "Class Name" || key == "Description" || key == "Loss Reason") &&
             value.get_string().get(text) == simdjson::SUCCESS)
      task.memory_fault = std::max(task.memory_fault, memory_fault_in(text));
  });
}

/// Over half of a task's line is its accumulators and the executor's metrics, which stand together between
/// what is needed. Of those metrics only the first, the heap, is kept. A quote inside a string is escaped, so
/// these keys cannot be mistaken for text.
std::string_view without_accumulators(std::string_view line, std::string& buffer) {
  const auto find = [&](size_t from, std::string_view key) {
    const void* found = memmem(line.data() + from, line.size() - from, key.data(), key.size());
    return found == nullptr ? line.size()
                            : static_cast<size_t>(static_cast<const char*>(found) - line.data());
  };
  const size_t times = find(0, R"(,"Finish Time":)");
  const size_t from = find(times, R"(,"Accumulables":[)");
  const size_t heap = find(from, R"(},"Task Executor Metrics":{"JVMHeapMemory":)");
  const size_t to =
      find(heap < line.size() ? heap : from, R"(},"Task Metrics":{"Executor Deserialize Time":)");
  if (to == line.size()) return line;
  buffer.assign(line.substr(0, from));
  if (heap < to) buffer.append(line.substr(heap, std::min(to, line.find(',', heap + 2)) - heap));
  buffer.append(line.substr(to)).append(Stream::padding, ' ');
  return std::string_view{buffer}.substr(0, buffer.size() - Stream::padding);
}

}  // namespace

struct SparkTaskParser::State {
  od::parser parser;
  std::string shortened;
};

SparkTaskParser::SparkTaskParser() : state_(std::make_unique<State>()) {}
SparkTaskParser::~SparkTaskParser() = default;

std::optional<SparkTaskEvent> SparkTaskParser::parse(std::string_view line) try {
  SparkTaskEvent task;
  line = without_accumulators(line, state_->shortened);
  od::document event = state_->parser.iterate(line.data(), line.size(), line.size() + Stream::padding);
  for_each_field(event, [&](Key key, od::value& value) {
    if (key == "Stage ID")
      task.stage = integer(value);
    else if (key == "Stage Attempt ID")
      task.stage_attempt = integer(value);
    else if (key == "Task Info")
      read_info(value, task);
    else if (key == "Task Metrics")
      read_metrics(value, task);
    else if (key == "Task End Reason")
      read_reason(value, task);
    else if (key == "Task Executor Metrics") {
      for_each_field(value, [&](Key inner, od::value& size) {
        if (inner == "JVMHeapMemory") task.peaks.heap_mb = megabytes(size);
      });
    }
  });
  // Anything after the closing brace means that a cut line ran into the next one.
  const bool at_end = event.current_location().error() == simdjson::OUT_OF_BOUNDS;
  return at_end && task.launch_ms != 0 ? std::optional{std::move(task)} : std::nullopt;
} catch (const simdjson::simdjson_error&) {
  return std::nullopt;
}

}  // namespace pacer
