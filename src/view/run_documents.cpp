#include "view/run_documents.h"

namespace pacer {
namespace {

Json json_of_fixed(const std::optional<FixedEstimate>& fixed) {
  if (!fixed) return {};
  return {{"nodes", fixed->nodes}, {"time_s", fixed->time.count()}, {"cost", fixed->cost}};
}

Json json_of_cores(const std::optional<CoreUse>& cores) {
  if (!cores) return {};
  return {{"reserved", cores->reserved_s}, {"held", cores->held_s}, {"uncapped", cores->uncapped_s}};
}

Json json_of_cluster(const ClusterReport& cluster) {
  Json jobs = Json::array();
  for (const JobReport& job : cluster.jobs) {
    jobs.push_back({{"name", job.name},
                    {"succeeded", job.outcome == Outcome::Succeeded},
                    {"met_deadline", job.on_time()},
                    {"elapsed_s", job.ended.count()},
                    {"deadline_s", job.deadline.count()},
                    {"failure", job.failure},
                    {"learned_from", job.outcome == Outcome::Succeeded && job.flaw.empty()}});
  }
  return {{"run_id", cluster.run_id},
          {"instance_type", cluster.type.name},
          {"cost", cluster.usage.cost},
          {"cost_unit", cluster.type.cost_unit},
          {"jobs", jobs},
          {"why", or_null(cluster.why)},
          {"decisions", json_of(cluster.decisions)}};
}

}  // namespace

Json document_of(const RunResult& result) {
  Json clusters = Json::array();
  for (const ClusterReport& cluster : result.clusters) clusters.push_back(json_of_cluster(cluster));
  const ClusterReport& first = result.clusters.front();
  const std::vector<JobReport> jobs = result.jobs();
  return {{"run_id", first.run_id},
          {"succeeded", result.succeeded()},
          {"met_deadline", result.on_time()},
          {"elapsed_s", std::ranges::max(jobs, {}, &JobReport::ended).ended.count()},
          {"deadline_s", std::ranges::max(jobs, {}, &JobReport::deadline).deadline.count()},
          {"node_seconds", result.usage().node_time.count()},
          {"cost", result.usage().cost},
          {"cost_unit", first.type.cost_unit},
          {"why", or_null(std::ranges::max(result.clusters, {},
                                           [](const ClusterReport& one) { return !one.why.empty(); })
                              .why)},
          {"decisions", json_of(first.decisions)},
          {"estimates",
           {{"cheapest_fixed", json_of_fixed(first.cheapest_fixed)},
            {"largest_fixed", json_of_fixed(first.largest_fixed)}}},
          {"core_seconds", json_of_cores(first.cores)},
          {"clusters", clusters}};
}

Json document_of(const RunPlan& plan) {
  if (plan.planned) return document_of(*plan.planned);
  return {{"feasible", true}, {"plan", nullptr}, {"alternatives", Json::array()}};
}

}  // namespace pacer
