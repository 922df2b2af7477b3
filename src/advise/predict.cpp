#include "advise/predict.h"

#include <set>

#include "advise/caveats.h"
#include "core/errors.h"
#include "core/statistics.h"
#include "core/text.h"
#include "plan/suitable_types.h"
#include "world/recorder.h"

namespace pacer {
namespace {

constexpr double wide_bound = 0.25;

std::vector<Question> questions_in(const std::string& file, const ColumnNames& columns,
                                   const Catalog& catalog, const Question& common) {
  std::vector<Question> questions;
  for (const PastRun& row : read_queries(*open_file(file), file, columns)) {
    Question& question = questions.emplace_back(common);
    if (!row.instance_type.empty()) question.type = catalog.describe(row.instance_type);
    if (row.nodes > 0) question.nodes = row.nodes;
    if (row.input_mb) question.input_mb = row.input_mb;
    for (const auto& [name, value] : row.parameters) question.parameters[name] = value;
  }
  return questions;
}

std::vector<Question> questions_of(const Setups& setups, const ColumnNames& columns, const Catalog& catalog,
                                   const Environment& environment) {
  Question common = question_of(setups.input, environment);
  if (setups.type) common.type = catalog.describe(*setups.type);
  if (setups.queries_file) return questions_in(*setups.queries_file, columns, catalog, common);
  std::vector<Question> questions;
  for (const int nodes : setups.nodes) questions.emplace_back(common).nodes = nodes;
  for (const int executors : setups.executors) questions.emplace_back(common).executors = executors;
  if (questions.empty()) questions.push_back(common);
  return questions;
}

}  // namespace

Predicted predict(const PredictRequest& request, Services& services) {
  PriceList prices{request.prices, services.reporter()};
  const std::vector<Question> questions =
      questions_of(request.setups, request.sources.columns, prices.catalog(), services.environment());
  Fitter fitter{services, prices, request.modelling};
  Fitter::Fitted predictor = fitter.stored_if_lone(request.sources);
  if (!predictor) predictor = fitter.fit(source_job(services, request.sources));
  const Experience& experience = predictor->experience();
  Predicted result{experience.job(), predictor->model_name(), count_of(experience.runs()),
                   predictor->confidence()};
  std::set<std::string> notes;
  for (const Question& question : questions) {
    const Setup setup = experience.setup_for(question);
    result.predictions.push_back(
        {setup, question.executors, predictor->forecast(setup), experience.has_seen(setup)});
    std::ranges::copy(caveats(*predictor, setup), std::inserter(notes, notes.end()));
    const std::string misfit =
        why_unfit(setup.type, {.name = experience.job(), .predictor = predictor.get()});
    if (!misfit.empty())
      notes.insert(misfit +
                   "; this assumes that you make the job fit, and that its tasks are no slower for it");
  }
  result.notes.assign(notes.begin(), notes.end());
  const auto width_of = [](const Prediction& prediction) {
    return prediction.forecast.upper / prediction.forecast.time - 1;
  };
  const Prediction& widest = *std::ranges::max_element(result.predictions, {}, width_of);
  if (width_of(widest) > wide_bound) {
    const Bill bill = bill_of(request.bill, Bill{}.minimum, prices, services.reporter());
    result.next_run = best_experiment(*predictor, widest.setup, prices.catalog(), bill);
  }
  return result;
}

Simulated simulate(const ReplayRequest& request, Services& services) {
  PriceList prices{request.prices, services.reporter()};
  const std::vector<Question> questions =
      questions_of(request.setups, request.sources.columns, prices.catalog(), services.environment());
  if (questions.size() > 1)
    throw InputError({.cause = "simulate shows one size at a time", .remedy = "give one, or use predict"});
  JobHistory job = source_job(services, request.sources);
  const Experience experience{job.name, std::move(job.runs), prices.catalog()};
  const Setup setup = experience.setup_for(questions.front());
  const Rehearsal rehearsal = fit_replay(experience, {})->rehearsal(setup).value_or(Rehearsal{});
  const Trace trace = record(rehearsal.workload, rehearsal.capacity);
  Simulated result{experience.job(), setup, Seconds{trace.end_s}, trace.end_s * setup.slots};
  for (const Stage& stage : trace.stages) {
    const Seconds start{stage.submitted_s.value_or(0)};
    const Seconds end{stage.completed_s.value_or(0)};
    double busy_s = 0;
    for (const Task& task : stage.tasks) busy_s += task.duration_s;
    result.stages.push_back({stage.name, stage.task_count, start, end,
                             end > start ? std::min(1.0, busy_s / (end - start).count() / setup.slots) : 0});
  }
  return result;
}

}  // namespace pacer
