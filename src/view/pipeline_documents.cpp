#include "view/pipeline_views.h"

namespace pacer {
namespace {

const pipeline::Choice& chosen_for(const pipeline::PlannedPipeline& planned, int step) {
  return planned.workflow.steps[step].choices[planned.schedule.steps[step].choice];
}

/// Each with the steps that run on it in turn, at its largest.
Json json_of_clusters(const pipeline::PlannedPipeline& planned) {
  Json clusters = Json::array();
  std::vector<size_t> places(planned.schedule.steps.size());
  for (const int step : planned.schedule.order) {
    const pipeline::Choice& choice = chosen_for(planned, step);
    const int kept_from = planned.schedule.steps[step].kept_from;
    if (choice.nodes == 0) continue;
    places[step] = kept_from >= 0 ? places[kept_from] : clusters.size();
    if (kept_from < 0)
      clusters.push_back({{"instance_type", planned.workflow.steps[step].type_of(choice).name},
                          {"nodes", 0},
                          {"jobs", Json::array()}});
    Json& cluster = clusters[places[step]];
    cluster["nodes"] = std::max(cluster["nodes"].get<int>(), choice.nodes);
    cluster["jobs"].push_back(planned.workflow.graph.name(step));
  }
  return clusters;
}

}  // namespace

Json document_of(const pipeline::PlannedPipeline& planned) {
  const pipeline::Graph& graph = planned.workflow.graph;
  const pipeline::Schedule& schedule = planned.schedule;
  Json steps = Json::array();
  for (const int step : schedule.order) {
    const pipeline::Placed& placed = schedule.steps[step];
    const pipeline::Choice& choice = chosen_for(planned, step);
    steps.push_back(
        {{"job", graph.name(step)},
         {"after", graph.names(graph.after(step))},
         {"instance_type", or_null(planned.workflow.steps[step].type_of(choice).name)},
         {"nodes", choice.nodes},
         {"start_s", placed.start_s},
         {"end_s", placed.end_s},
         {"upper_s", placed.upper_s},
         {"deadline_s", placed.share_s},
         {"cost", placed.cost},
         {"keeps_cluster_of", placed.kept_from >= 0 ? Json(graph.name(placed.kept_from)) : Json()},
         {"is_guess", planned.workflow.steps[step].is_guess}});
  }
  return {{"feasible", planned.obstacle.empty()},
          {"obstacle", or_null(planned.obstacle)},
          {"plan",
           {{"time_s", schedule.time_s},
            {"upper_s", schedule.upper_s},
            {"cost", schedule.cost},
            {"cost_unit", planned.cost_unit},
            {"steps", steps},
            {"critical_path", graph.names(planned.critical_path)},
            {"clusters", json_of_clusters(planned)}}},
          {"alternatives", Json::array()},
          {"cost_unit", planned.cost_unit},
          {"confidence", planned.workflow.confidence},
          {"notes", planned.notes}};
}

Json json_of_steps(const pipeline::Progress& progress, UnixTime origin) {
  const auto since_the_start = [&](UnixTime time) { return time > 0 ? Json(time - origin) : Json(); };
  Json steps = Json::array();
  for (const pipeline::StepProgress& step : progress.steps) {
    steps.push_back({{"job", step.name},
                     {"after", step.after},
                     {"state", name_of(step.state)},
                     {"run_id", or_null(step.run_id)},
                     {"start_s", since_the_start(step.started_at)},
                     {"end_s", step.ended_at >= step.started_at ? since_the_start(step.ended_at) : Json()},
                     {"deadline_s", since_the_start(step.due)},
                     {"cost", step.cost},
                     {"why", or_null(step.why)}});
  }
  return steps;
}

Json document_of(const pipeline::PipelineResult& result) {
  const RunRecord& record = result.record;
  double node_s = 0;
  for (const pipeline::StepProgress& step : result.progress.steps) node_s += step.node_s;
  return {{"run_id", record.id},
          {"succeeded", record.state == RunState::Succeeded},
          {"met_deadline", result.is_on_time()},
          {"elapsed_s", record.elapsed.count()},
          {"deadline_s", record.deadline.count()},
          {"node_seconds", node_s},
          {"cost", record.cost},
          {"cost_unit", record.cost_unit},
          {"why", or_null(result.why)},
          {"decisions", Json::array()},
          {"steps", json_of_steps(result.progress, record.started_at)}};
}

}  // namespace pacer
