#include "config/common_options.h"
#include "config/readers.h"
#include "config/targets.h"
#include "core/text.h"

namespace pacer {
namespace {

RegisterRequest registration_request(bool adds, const std::string& target, const RawRequest& raw) {
  const std::vector<std::string>& words = raw.arguments;
  if (words.size() < (adds ? 2 : 1)) {
    throw InputError({.cause = "the job or its command is missing",
                      .remedy = "write it like: pacer jobs NAME --register -- spark-submit job.py"});
  }
  if (!adds) return {words.front()};
  return {words.front(), Registration{.command = {words.begin() + 1, words.end()},
                                      .folder = raw.environment.working_folder,
                                      .config = raw.targets.file,
                                      .target = target_named(target, raw).name}};
}

/// It is kept as it was written, since a time of day leaves each run another while.
SetDeadlineRequest deadline_request(const Field& field, const RawRequest& raw) {
  if (raw.arguments.empty())
    field.reject("no job is named", "put its name first: pacer jobs NAME --deadline 06:00");
  const std::string text = field.trimmed().value_or("");
  if (lower(text) == "none") return {first_argument(raw)};
  const Deadline deadline = parse_deadline(text, raw.started_at, "--deadline");
  if (!parse_duration(text) && deadline.next.empty())
    field.reject("it names one day, and must hold for every run",
                 "give a duration or a time of day, such as 45m or 06:00");
  return {first_argument(raw), text};
}

/// Nothing if no change is asked for.
std::optional<EditJobRequest> read_job_edit(Form& form, const RawRequest& raw) {
  const auto rename = form.option("rename", "NAME", "Give the job a new name").text();
  const auto merge = form.option("merge-into", "NAME", "Move the job's runs to another job").text();
  const bool forget = form.flag("forget", "Delete the job's history").is_set();

  std::vector<EditJobRequest> edits;
  if (rename) edits.push_back({first_argument(raw), EditJobRequest::Rename{rename}});
  if (merge) edits.push_back({first_argument(raw), EditJobRequest::Merge{*merge}});
  if (forget) edits.push_back({first_argument(raw), EditJobRequest::Forget{}});
  if (edits.empty()) return std::nullopt;
  if (raw.arguments.empty())
    throw InputError({.cause = "no job is named", .remedy = "put its name first: pacer jobs NAME --forget"});
  if (edits.size() > 1)
    rename.reject("only one change can be made at a time", "give one of --rename, --merge-into and --forget");
  return edits.front();
}

}  // namespace

ParsedCommand read_inspect(Form& form, const RawRequest& raw) {
  return {InspectRequest{raw.arguments, read_columns(form)}};
}

ParsedCommand read_import(Form& form, const RawRequest& raw) {
  ImportRequest request{.locations = raw.arguments};
  form.option("job", "NAME", "The name to keep the runs under (each one's own)").text().into(request.job);
  form.option("type", "TYPE", "The instance type that they ran on").text().into(request.type);
  form.option("input", "SIZE", "The size of their input (what each log shows)")
      .size_mb()
      .into(request.input_mb);
  request.parameters = read_parameters(form, "One of the job's own parameters in these runs");
  request.columns = read_columns(form);
  return {std::move(request)};
}

ParsedCommand read_jobs(Form& form, const RawRequest& raw) {
  const DescribeJobRequest description{first_argument(raw), read_catalog(form), read_confidence(form)};
  const std::optional<EditJobRequest> edit = read_job_edit(form, raw);
  const bool exports = form.flag("export", "Print the history, of one job or all, as a run table").is_set();
  const bool adds =
      form.flag("register", "Let the dashboard start the command after -- for this job, from this folder")
          .is_set();
  const bool removes = form.flag("unregister", "Forget that command").is_set();
  std::string target = local_target;
  form.option("on", "TARGET", "Where a registered command runs").text().into(target);
  const Field deadline = form.option(
      "deadline", "TIME", "Keep this as the job's deadline, for savings and advise; 'none' forgets it");

  const Field alert_on = form.option(
      "alert-on", "EVENTS", "Post only these events of the job to a webhook; 'default' forgets the choice");
  const std::optional<std::vector<std::string>> alerts = read_alerts(alert_on);

  if (alert_on.is_on_command_line()) {
    if (raw.arguments.empty())
      alert_on.reject("no job is named", "put its name first: pacer jobs NAME --alert-on late,failed");
    if (deadline.is_on_command_line())
      alert_on.reject("only one change can be made at a time", "give --deadline by itself");
    return {SetAlertsRequest{first_argument(raw), alerts}};
  }
  if (deadline.is_on_command_line()) return {deadline_request(deadline, raw)};
  if (adds || removes) return {registration_request(adds, target, raw)};
  if (raw.arguments.size() > 1)
    throw InputError(
        {.cause = "there is a command", .remedy = "add --register, to let the dashboard start it"});
  const bool names_a_job = !raw.arguments.empty();
  if (exports) return {names_a_job ? ExportRequest{description.name} : ExportRequest{}};
  if (edit) return {*edit};
  if (names_a_job) return {description};
  return {ListJobsRequest{}};
}

}  // namespace pacer
