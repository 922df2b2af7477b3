#include "support/jobs.h"

#include "core/statistics.h"
#include "world/recorder.h"

namespace pacer::test {

Workload chain(const std::vector<std::vector<float>>& stages, int slots) {
  Workload workload{.shape = {.executors = slots, .slots = slots}};
  for (const std::vector<float>& tasks : stages) {
    const int index = count_of(workload.stages);
    StageWork stage{.name = "stage" + std::to_string(index), .tasks = Durations{tasks}};
    if (index > 0) stage.after = stage.inputs = {index - 1};
    workload.stages.push_back(stage);
  }
  return workload;
}

Workload two_stages(int maps, float map_s, int reduces, float reduce_s, int slots) {
  Workload workload = chain({std::vector<float>(maps, map_s), std::vector<float>(reduces, reduce_s)}, slots);
  workload.stages[0].partitioning = Partitioning::FollowsInput;
  workload.stages[0].read_mb_per_task = 100;
  return workload;
}

Workload mapreduce(int maps, float map_s, int reduces, float reduce_s, int nodes) {
  Workload workload = two_stages(maps, map_s, reduces, reduce_s, nodes);
  workload.shape.reduce_slots_per_executor = 1;
  workload.stages[0].kind = StageKind::Map;
  workload.stages[1].kind = StageKind::Reduce;
  return workload;
}

PastRun logged(const Workload& workload, const std::string& job) {
  Trace trace = record(workload, recorded_capacity(workload));
  trace.name = job;
  if (workload.stages.front().kind == StageKind::Map) trace.engine = EngineKind::MapReduce;
  return run_of(std::move(trace), "made up");
}

Experience job_with_a_tail() {
  Workload workload = two_stages(90, 4, 6, 10, 6);
  workload.stages.push_back({.name = "tail", .after = {1}, .inputs = {1}, .tasks = Durations{{40}}});
  return {"job", {logged(workload)}, {}};
}

PastRun row(const std::string& type, int nodes, double runtime_s, std::optional<double> input_mb) {
  return {.job = "job",
          .instance_type = type,
          .nodes = nodes,
          .input_mb = input_mb,
          .runtime = Seconds{runtime_s}};
}

Catalog catalog() {
  return {
      {{.name = "small", .vcpus = 2, .memory_gib = 8, .price_per_hour = 0.1, .cost_unit = usual_currency},
       {.name = "large", .vcpus = 8, .memory_gib = 32, .price_per_hour = 0.4, .cost_unit = usual_currency},
       {.name = "huge", .vcpus = 32, .memory_gib = 128, .price_per_hour = 1.7, .cost_unit = usual_currency}}};
}

Predictor fitted(std::vector<PastRun> runs, double confidence, const std::string& model) {
  return {{"job", std::move(runs), catalog()}, {model, confidence}};
}

std::string complaint(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what() + ("; " + error.problem().remedy);
  }
  return "";
}

}  // namespace pacer::test
