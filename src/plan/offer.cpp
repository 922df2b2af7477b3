#include "plan/offer.h"

#include <algorithm>

#include "core/statistics.h"
#include "plan/search.h"

namespace pacer {
namespace {

constexpr int reduce_waves_tried = 3;

}  // namespace

Merit merit_of(const ClusterPlan& plan, const Goal& goal) {
  return {std::max(1.0, plan.excess), goal.deadline || !goal.budget ? plan.cost : plan.time.count()};
}

Offer::Offer(const PlanProblem& request, InstanceType type) : request_(request), type_(std::move(type)) {
  for (const PlannedJob& job : request.jobs) {
    const Experience& experience = job.predictor->experience();
    setups_.push_back(experience.setup_for(job.question.on(type_)));
    slots_per_node_.push_back(job.slots_per_node(type_));
    const auto reducers = setups_.back().parameters.find(reducers_parameter);
    own_reducers_.push_back(reducers == setups_.back().parameters.end()
                                ? 0
                                : static_cast<int>(std::clamp(reducers->second, 0.0, 1e9)));
    const PastRun* log = experience.exemplar();
    is_mapreduce_.push_back(log != nullptr && log->trace->engine == EngineKind::MapReduce &&
                            job.predictor->rehearsal(setups_.back()));
  }
}

std::vector<int> Offer::sizes() const {
  if (!request_.tries_every_size) return distinct_sizes(least_nodes(), most_nodes());
  std::vector<int> all(std::max(0, most_nodes() - least_nodes() + 1));
  std::iota(all.begin(), all.end(), least_nodes());
  return all;
}

const Setup& Offer::setup(int job, int nodes, int reducers) {
  Setup& setup = setups_[job];
  setup.nodes = nodes;
  setup.slots = nodes * slots_per_node_[job];
  if (own_reducers_[job] > 0)
    setup.parameters[reducers_parameter] = reducers > 0 ? reducers : own_reducers_[job];
  return setup;
}

int Offer::most_reduce_waves(const Jobs& jobs) const {
  // A single reducer is usually the point, as for a total order; and a count that the user gave stands.
  const PlannedJob& job = request_.jobs.front();
  const bool free = request_.jobs.size() == 1 && own_reducers_[jobs.front()] > 1 && !job.keeps_reducers &&
                    !job.question.parameters.contains(reducers_parameter);
  return free ? reduce_waves_tried : 0;
}

int Offer::reducers_for(int job, int nodes, int waves) const { return waves * nodes * slots_per_node_[job]; }

bool Offer::overlaps(const Jobs& jobs) const {
  return jobs.size() > 1 && std::ranges::all_of(jobs, [&](int job) {
           return is_mapreduce_[job] && slots_per_node_[job] == slots_per_node_[jobs.front()];
         });
}

Forecast Offer::forecast_of(int job, int nodes) {
  std::optional<Forecast>& kept = known(nodes)[job].forecast;
  if (!kept) kept = request_.jobs[job].predictor->forecast(setup(job, nodes));
  return *kept;
}

Forecast Offer::floor_of(int job, int nodes) {
  std::optional<Forecast>& kept = known(nodes)[job].floor;
  if (!kept) kept = request_.jobs[job].predictor->floor(setup(job, nodes));
  return *kept;
}

const Rehearsal& Offer::rehearsed(int job, int nodes) {
  std::optional<Rehearsal>& kept = known(nodes)[job].rehearsal;
  if (!kept) kept = request_.jobs[job].predictor->rehearsal(setup(job, nodes)).value_or(Rehearsal{});
  return *kept;
}

std::optional<Seconds> Offer::least_time_together(const Jobs& jobs, int nodes) {
  if (!overlaps(jobs)) return std::nullopt;
  std::vector<Known>& all = known(nodes);
  std::vector<Claim> claims;
  claims.reserve(jobs.size());
  for (const int job : jobs) {
    std::optional<Claim>& kept = all[job].claim;
    if (!kept) kept = claim_of(rehearsed(job, nodes).workload, rehearsed(job, nodes).capacity);
    claims.push_back(*kept);
  }
  return Seconds{least_batch_s(claims) * (1 - 1e-6)};
}

Offer::Jobs Offer::by_own_deadline(Jobs jobs) const {
  std::ranges::stable_sort(jobs, {},
                           [&](int job) { return request_.jobs[job].deadline.value_or(Seconds::max()); });
  return jobs;
}

std::vector<Offer::Ending> Offer::endings(const Jobs& order, int nodes, int reducers) {
  if (request_.jobs.size() == 1)
    return {{0, request_.jobs.front().predictor->forecast(setup(0, nodes, reducers))}};
  // The jobs share their machines and so their luck: bounds add up, as if every job ran late together.
  std::vector<Ending> endings;
  Forecast total;
  for (const int job : order) {
    const Forecast own = forecast_of(job, nodes);
    total = {total.time + own.time, total.upper + own.upper};
    endings.push_back({job, total});
  }
  if (!overlaps(order)) return endings;

  std::vector<Workload> workloads;
  Capacity capacity;
  for (const int job : order) {
    const Rehearsal& rehearsal = rehearsed(job, nodes);
    workloads.push_back(rehearsal.workload);
    capacity = rehearsal.capacity;
  }
  const Workload batch = concatenated(workloads);
  Simulator simulator{batch};
  for (const Node& node : nodes_of(batch, capacity)) simulator.add_node(node);
  simulator.finish();
  int last_stage = -1;
  for (size_t i = 0; i < order.size(); ++i) {
    last_stage += count_of(workloads[i].stages) + 1;
    const Seconds end{simulator.stage_end_s(last_stage)};
    endings[i].at = {end, end * (total.upper / total.time)};
  }
  return endings;
}

Forecast Offer::earliest(const Jobs& jobs, int nodes, int reducers, std::optional<Seconds> together) {
  if (request_.jobs.size() == 1) return request_.jobs.front().predictor->floor(setup(0, nodes, reducers));
  Forecast total;
  double least_margin = INFINITY;
  for (const int job : jobs) {
    const Forecast own = floor_of(job, nodes);
    total = {total.time + own.time, total.upper + own.upper};
    least_margin = std::min(least_margin, own.upper / own.time);
  }
  if (!together) return total;
  return {*together, *together * least_margin};
}

ClusterPlan Offer::priced(Forecast forecast, std::optional<Seconds> degraded, int nodes,
                          const Goal& goal) const {
  const Market& market = request_.market;
  ClusterPlan plan{.time = market.boot + forecast.time, .upper = market.boot + forecast.upper};
  plan.cost = market.bill.cost(type_, nodes, plan.time);
  plan.upper_cost = market.bill.cost(type_, nodes, plan.upper);
  if (goal.deadline) plan.excess = plan.upper / *goal.deadline;
  if (goal.budget) plan.excess = std::max(plan.excess, plan.upper_cost / *goal.budget);
  if (degraded && goal.degraded_deadline)
    plan.excess = std::max(plan.excess, (market.boot + *degraded) / *goal.degraded_deadline);
  return plan;
}

ClusterPlan Offer::plan_in_order(const Jobs& order, int nodes, int reducers, const Goal& goal) {
  const auto last_of = [](const std::vector<Ending>& all) {
    return std::ranges::max(all, {}, [](const Ending& e) { return e.at.time; }).at;
  };
  const std::vector<Ending> ends = endings(order, nodes, reducers);
  std::optional<Seconds> degraded;
  if (goal.lose > 0) degraded = last_of(endings(order, nodes - goal.lose, reducers)).upper;
  ClusterPlan plan = priced(last_of(ends), degraded, nodes, goal);
  plan.cluster = {type_, nodes};
  for (const auto& [index, at] : ends) {
    const PlannedJob& job = request_.jobs[index];
    plan.jobs.push_back(job.name);
    plan.job_bounds.push_back(request_.market.boot + at.upper);
    if (job.deadline) plan.excess = std::max(plan.excess, plan.job_bounds.back() / *job.deadline);
  }
  if (order.size() == 1 && own_reducers_[order.front()] > 0)
    plan.reducers = reducers > 0 ? reducers : own_reducers_[order.front()];
  return plan;
}

ClusterPlan Offer::plan(const Jobs& jobs, int nodes, int reduce_waves, const Goal& goal) {
  if (!overlaps(jobs))
    return plan_in_order(by_own_deadline(jobs), nodes, reducers_for(jobs.front(), nodes, reduce_waves), goal);
  std::vector<TwoPhases> phases;
  for (const int job : jobs) {
    const Rehearsal& rehearsal = rehearsed(job, nodes);
    phases.push_back(phases_of(rehearsal.workload, rehearsal.capacity));
  }
  Jobs order;
  for (const int position : johnson_order(phases)) order.push_back(jobs[position]);
  ClusterPlan quickest = plan_in_order(order, nodes, 0, goal);
  const Jobs urgent_first = by_own_deadline(order);
  if (quickest.excess <= 1 || urgent_first == order) return quickest;
  ClusterPlan urgent = plan_in_order(urgent_first, nodes, 0, goal);
  return urgent.excess < quickest.excess ? urgent : quickest;
}

Merit Offer::floor(const Jobs& jobs, int nodes, int reduce_waves, const Goal& goal, Merit to_beat) {
  const std::optional<Seconds> together = least_time_together(jobs, nodes);
  if (together) {
    const Merit rough = merit_of(priced({*together, *together}, {}, nodes, goal), goal);
    if (rough > to_beat) return rough;
  }
  const int reducers = reducers_for(jobs.front(), nodes, reduce_waves);
  std::optional<Seconds> degraded;
  if (goal.lose > 0) {
    const int left = nodes - goal.lose;
    degraded = earliest(jobs, left, reducers, least_time_together(jobs, left)).upper;
  }
  return merit_of(priced(earliest(jobs, nodes, reducers, together), degraded, nodes, goal), goal);
}

bool Offer::has_seen(const Jobs& jobs, int nodes) {
  return std::ranges::all_of(
      jobs, [&](int job) { return request_.jobs[job].predictor->experience().has_seen(setup(job, nodes)); });
}

}  // namespace pacer
