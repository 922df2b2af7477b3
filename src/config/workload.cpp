#include "config/workload.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/common_options.h"
#include "config/toml_files.h"
#include "core/text.h"

namespace pacer {
namespace {

/// People write a command as one text too.
std::vector<std::string> in_words_of_a_shell(std::vector<std::string> command) {
  std::error_code no_path;
  if (command.size() != 1 || !contains(command.front(), " ") ||
      std::filesystem::exists(command.front(), no_path))
    return command;
  std::vector<std::string> words = split(command.front(), ' ');
  std::erase(words, "");
  const bool needs_a_shell = command.front().find_first_of("|&;<>()$`\\\"'*?[#~\n\t") != std::string::npos ||
                             (!words.empty() && contains(words.front(), "="));
  return needs_a_shell ? std::vector<std::string>{"sh", "-c", command.front()} : words;
}

WorkloadJob read_workload_job(Form& keys, const std::vector<WorkloadJob>& earlier) {
  WorkloadJob job;
  const Field name = keys.option("name", "", "The job, as the store knows it");
  name.text().into(job.name);
  if (std::ranges::count(earlier, job.name, &WorkloadJob::name) > 0)
    name.reject(fmt::format("two jobs are named '{}'", job.name), "give each a name of its own");
  keys.option("from", "PATH", "Logs or a run table to learn from (the store)").words().into(job.from);
  job.input = read_job_input(keys);
  keys.option("deadline", "", "Its own deadline")
      .deadline(fmt::format("the deadline of '{}'", job.name))
      .into(job.deadline);
  keys.option("command", "", "What runs it, as a list of words or as one text").words().into(job.command);
  job.command = in_words_of_a_shell(std::move(job.command));
  keys.option("after", "", "The jobs that it waits for; any makes the file a pipeline")
      .words()
      .into(job.after);
  return job;
}

}  // namespace

std::vector<OptionKind> workload_keys() {
  return declared_by([](Form& blank) { return read_workload_job(blank, {}); });
}

std::vector<WorkloadJob> read_workload(const std::filesystem::path& file, Deadlines& deadlines) {
  const TableFile read = read_tables(file, "job", {}, workload_keys());
  std::vector<WorkloadJob> jobs;
  for (const Settings& table : read.tables) {
    Form keys{table, deadlines.now};
    jobs.push_back(read_workload_job(keys, jobs));
    std::ranges::move(keys.deadlines().read, std::back_inserter(deadlines.read));
  }
  return jobs;
}

}  // namespace pacer
