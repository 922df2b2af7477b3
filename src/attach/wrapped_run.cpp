#include "attach/wrapped_run.h"

#include <fmt/core.h>

#include <thread>

#include "attach/served_run.h"
#include "core/clock.h"
#include "core/text.h"
#include "plan/search.h"
#include "run/prepare.h"

namespace pacer {
namespace {

constexpr Seconds wrapped_poll{0.25};
constexpr Seconds wrapped_pause{0.5};
constexpr Seconds longest_wait_for_a_size{7};
constexpr int sizes_planned = 100;
constexpr size_t most_drivers_of_a_command = 10'000;

/// After its command's end, a driver that lives calls within this time.
constexpr Seconds time_to_show_life = 6 * wrapped_pause;
/// A new driver takes the place of one that has been silent for this long.
constexpr Seconds silence_of_the_dead{10};

/// Of the first file that it names, as in `python job.py`; else of its program.
std::string name_of_command(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    const std::filesystem::path path{word};
    const std::string kind = path.extension();
    if (!contains(word, "=") && (kind == ".py" || kind == ".sh" || kind == ".sql" || kind == ".scala"))
      return path.filename();
  }
  return words.empty() ? "" : std::filesystem::path{words.front()}.filename();
}

/// A failed application that a later one of its name has not made good.
bool has_a_failure(const std::vector<Trace>& applications) {
  std::map<std::string, Outcome> latest;
  for (const Trace& application : applications) latest[application.name] = application.outcome;
  return std::ranges::any_of(latest, [](const auto& named) { return named.second != Outcome::Succeeded; });
}

AttachedJob job_in(const WrapRequest& request, const Services& services) {
  return {.name = request.job,
          .question = question_of(request.input, services.environment()),
          .deadline = request.deadline,
          .command_name = name_of_command(request.command),
          .share = request.share};
}

std::string id_for(const WrapRequest& request, Services& services) {
  check_run_id(request.run_id, services);
  return request.run_id.value_or(new_run_id());
}

}  // namespace

WrappedRun::WrappedRun(const WrapRequest& request, Services& services, RunDisplay& display)
    : started_at_(request.started_at),
      words_(request.command),
      id_(id_for(request, services)),
      reporter_(services.reporter()),
      run_(request.terms, job_in(request, services),
           attached_record(id_, request.terms, {request.job, {}, request.deadline}, started_at_, ""),
           [this](const ReportedJob& job) { return verdict_on(job); }, services, {display, *this}) {}

std::shared_ptr<Mailbox> WrappedRun::mailbox_of(const DriverReport& report) {
  const std::scoped_lock lock{mutex_};
  if (const auto known = mailboxes_.find(report.driver); known != mailboxes_.end()) return known->second;
  if (refusal_) throw ReportRefused{*refusal_};
  if (mailboxes_.size() >= most_drivers_of_a_command)
    throw ReportRefused(ReportRefused::Why::TooLarge, {.cause = "the command has started too many drivers"});
  if (latest_ && latest_->is_live(unix_now(), silence_of_the_dead)) {
    reporter_.warn(fmt::format(
        "'{}' runs beside another driver of this command, so it is left as it is; wrap each on its own",
        report.status.application));
    return mailboxes_[report.driver];
  }
  latest_ = std::make_shared<Mailbox>(id_, report.status);
  run_.drivers().add_driver(latest_);
  return mailboxes_[report.driver] = latest_;
}

DriverAnswer WrappedRun::answer(const DriverReport& report) {
  const std::shared_ptr<Mailbox> mailbox = mailbox_of(report);
  if (!mailbox)
    throw ReportRefused(ReportRefused::Why::Gone, {.cause = "pacer steers another driver of this command"});
  mailbox->receive(report, unix_now());
  if (!report.status.ended) mailbox->await_first_order(longest_wait_for_a_size);
  DriverAnswer answer = mailbox->answer(report.status.heard);
  answer.pause = wrapped_pause;
  return answer;
}

/// The driver has the last word where the command cannot know: it only submitted, or the driver is in a pod.
std::optional<JobEnding> WrappedRun::verdict_on(const ReportedJob& job) {
  if (!job.refusal().empty()) throw ServiceError({.cause = job.refusal()});
  const std::optional<int> status = command_->exit_status();
  if (!status) return std::nullopt;
  const Seconds now{unix_now() - started_at_};
  if (!command_ended_at_) command_ended_at_ = now;
  if (*status != 0) {
    return JobEnding{command_->was_told_to_end() ? Outcome::Unfinished : Outcome::Failed,
                     fmt::format("its command exited with status {}", *status), *command_ended_at_, status};
  }
  const DriverSight& sight = job.sight();
  const bool outlived_it = sight.reported_at > *command_ended_at_ + wrapped_pause;
  const Seconds patience = outlived_it ? patience_with_a_driver : time_to_show_life;
  const bool driver_goes_on = sight.contact != Contact::NoDriver && now - sight.reported_at < patience;
  if (driver_goes_on && !command_->was_told_to_end()) return std::nullopt;
  const Seconds ended = outlived_it ? sight.reported_at : *command_ended_at_;
  const DriverStatus* driver = job.status();
  if (driver == nullptr || (!outlived_it && !driver->in_pod)) return JobEnding{Outcome::Succeeded, "", ended};
  if (!driver->ended) return JobEnding{Outcome::Unfinished, "its driver never reported its end", ended};
  if (job.applications().empty() || has_a_failure(job.applications()))
    return JobEnding{Outcome::Failed, "its application failed", ended};
  return JobEnding{Outcome::Succeeded, "", ended};
}

void WrappedRun::refuse_reports(const std::string& cause) {
  const std::scoped_lock lock{mutex_};
  run_.note_a_gap();
  refusal_.emplace(ReportRefused::Why::Gone, Problem{.cause = cause});
  if (latest_) latest_->close(*refusal_);
}

AttachedResult WrappedRun::follow(Command& command) {
  command_ = &command;
  std::optional<JobEnding> ending;
  try {
    ending = run_.steer_to_the_end(wrapped_poll);
    if (!command.exit_status()) {
      refuse_reports("the run was cancelled");
      command.tell_to_end();
    }
  } catch (const std::exception& error) {
    reporter_.warn(std::string{"the job goes on, but is steered no more: "} + error.what());
    refuse_reports(error.what());
  }
  while (!command.exit_status()) std::this_thread::sleep_for(wrapped_poll);
  if (!ending) ending = verdict_on(ReportedJob{started_at_, {}});
  return run_.conclude(ending.value_or(JobEnding{}), {.output = command.last_output(), .command = words_});
}

std::optional<Planned> plan_attached(const WrapRequest& request, Services& services) {
  if (!request.job) return std::nullopt;
  const AttachTerms& terms = request.terms;
  PriceList prices;
  KnownJob job{.planned = {.name = *request.job, .question = job_in(request, services).question}};
  job.predict_by(Fitter{services, prices, terms.modelling}.stored(*request.job));
  if (!job.predictor) return std::nullopt;

  const PolicyInputs inputs =
      inputs_for(terms, job, request.deadline, as_last_logged(job), {}, services.store().run_log());
  const RunSpec& spec = inputs.spec;
  const auto plan_of = [&](int nodes) {
    const Forecast forecast = job.predictor->forecast(inputs.setup_at(nodes));
    ClusterPlan plan{.cluster = {spec.type, nodes},
                     .jobs = {*request.job},
                     .job_bounds = {forecast.upper + spec.exit_lag},
                     .time = forecast.time + spec.exit_lag,
                     .upper = forecast.upper + spec.exit_lag,
                     .cost = spec.bill.cost(spec.type, nodes, forecast.time)};
    plan.cluster.type = {
        .name = "executors", .price_per_hour = spec.type.price_per_hour, .cost_unit = spec.type.cost_unit};
    return plan;
  };
  std::vector<ClusterPlan> plans;
  for (const int nodes : sample_sizes(spec.min_nodes, spec.max_nodes, sizes_planned))
    plans.push_back(plan_of(nodes));
  const ClusterPlan best = std::ranges::min(plans, {}, [&](const ClusterPlan& plan) {
    return std::pair{std::max(plan.upper, request.deadline), plan.cost};
  });
  return Planned{.advice = {.feasible = best.upper <= request.deadline,
                            .plan = {{best}},
                            .obstacle = best.upper <= request.deadline ? "" : "the most executors allowed"},
                 .goal = {.deadline = request.deadline},
                 .confidence = terms.modelling.confidence,
                 .settings = {{}}};
}

}  // namespace pacer
