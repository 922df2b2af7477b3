#pragma once

#include <functional>
#include <string>
#include <vector>

namespace pacer::bench {

using Arguments = std::vector<std::string>;

/// The least wall time of that many calls.
double seconds_of(const std::function<void()>& action, int calls = 3);

/// LOG SPARK_MB_PER_S
void reading(const Arguments& arguments);

/// PYTHON_TASKS_PER_S
void simulating(const Arguments& arguments);

void fitting(const Arguments& arguments);
void planning(const Arguments& arguments);
void big_jobs(const Arguments& arguments);
void ranking(const Arguments& arguments);
void pipelines(const Arguments& arguments);
void steering(const Arguments& arguments);

/// SCALING_CSV...: chooses ReplayPriors, and scores each job under those chosen without it.
void priors(const Arguments& arguments);

/// FOLDER...: each has the logs of one job. How often `why` names an injected cause first.
void why(const Arguments& arguments);

void fluid(const Arguments& arguments);
/// HOME JOB, which has a trained network
void network(const Arguments& arguments);
/// HOME JOB POLICY WEATHER FACTOR MOMENT_S DEADLINE_S MAX_NODES: one of reality.py's runs, in the world.
void twin(const Arguments& arguments);

}  // namespace pacer::bench
