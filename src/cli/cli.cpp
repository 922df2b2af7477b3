#include "cli/cli.h"

#include <CLI/CLI.hpp>

#include "cli/catching_up.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/process.h"
#include "core/clock.h"
#include "core/errors.h"
#include "core/failure_text.h"

namespace pacer {
namespace {

/// What CLI11 fills in.
struct CommandLine {
  std::map<std::string, std::vector<std::string>> options;
  std::optional<std::string> config;
  std::vector<std::string> arguments;
};

void declare_option(CLI::App& command, const OptionKind& option, CommandLine& line) {
  const std::string flag = "--" + option.name;
  if (option.shape == OptionKind::Shape::Flag) {
    const auto keep = [&line, name = option.name](int64_t count) {
      line.options[name] = {count > 0 ? "true" : "false"};
    };
    command.add_flag_function(flag, keep, option.help);
    return;
  }
  const bool repeats = option.shape == OptionKind::Shape::Repeated;
  command.add_option(flag)
      ->description(option.help)
      ->type_name(option.placeholder)
      ->each([&line, name = option.name](const std::string& word) { line.options[name].push_back(word); })
      ->multi_option_policy(repeats ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::Throw);
}

void declare_command(CLI::App& app, const CommandKind& kind, CommandLine& line) {
  CLI::App& command = *app.add_subcommand(kind.name, kind.summary);
  if (kind.most_arguments != 0) {
    command.add_option(kind.argument, line.arguments)
        ->expected(1, kind.most_arguments)
        ->required(kind.least_arguments > 0)
        ->type_name("");
  }
  for (const OptionKind& option : kind.options()) declare_option(command, option, line);
  command.add_option("--" + config_option.name, line.config, config_option.help)
      ->type_name(config_option.placeholder);
}

/// Takes the job's own command, which follows `--`, off the end of the words.
std::vector<std::string> take_job_command(std::vector<std::string>& words) {
  const auto dashes = std::ranges::find(words, "--");
  if (dashes == words.end() || (words.front() != "run" && words.front() != "jobs")) return {};
  std::vector<std::string> command(dashes + 1, words.end());
  words.erase(dashes, words.end());
  return command;
}

/// False if the line only asked for the help or the version, which is then printed.
bool parse_line(CLI::App& app, std::vector<std::string> words) try {
  std::ranges::reverse(words);  // As CLI11 takes them.
  app.parse(words);
  return true;
} catch (const CLI::Success& wish) {
  app.exit(wish);
  flush_output();
  return false;
}

/// A job has succeeded or failed whether or not pacer can say so.
bool runs_a_job(const AnyRequest& request) {
  const auto* run = std::get_if<RunRequest>(&request);
  const auto* attach = std::get_if<AttachRequest>(&request);
  if (const auto* conduct = std::get_if<ConductRequest>(&request)) return !conduct->pipeline.run.dry_run;
  return (run != nullptr && !run->dry_run) || std::holds_alternative<ResumeRequest>(request) ||
         (attach != nullptr && !attach->wrap.dry_run);
}

ExitStatus carry_out_line(const CommandKind& kind, const CommandLine& line, const Environment& environment,
                          Terminal& terminal) {
  RawRequest raw{.arguments = line.arguments, .environment = environment, .started_at = unix_now()};
  for (const auto& [name, words] : line.options) raw.options.set(name, {words, "--" + name});
  if (const std::string note = add_config_file(raw, kind.name, line.config); !note.empty())
    terminal.note(note);
  const ParsedCommand parsed = kind.parse(raw);

  terminal.configure(parsed.output.json, parsed.output.verbose);
  for (const Deadline& deadline : parsed.deadlines) terminal.note(deadline.in_words());
  Signals signals;
  const auto place = std::make_shared<StorePlace>(home_in(environment), parsed.store);
  const CatchingUp catching_up{*place, terminal, std::holds_alternative<ServeRequest>(parsed.request)};
  Services services{place, environment, terminal, actor_in(environment)};
  Console console{parsed.output, terminal, signals, services};
  const ExitStatus status =
      std::visit([&](const auto& request) { return answer(request, console); }, parsed.request);
  try {
    flush_output();
  } catch (const ServiceError& error) {
    if (!runs_a_job(parsed.request)) throw;
    terminal.warn(error.what());
  }
  return status;
}

Problem usage_problem(const std::string& cause, const CommandKind* kind) {
  if (kind == nullptr) return {.cause = cause, .remedy = "see 'pacer --help'"};
  const std::string hint = kind->name == "run" ? "put the job's own command after --, and " : "";
  return {.cause = cause, .remedy = hint + "see 'pacer " + kind->name + " --help'"};
}

ExitStatus complain(Terminal& terminal, const Problem& problem, ExitStatus status) {
  terminal.error(problem);
  (void)terminal.finish_run(Signals{});
  return status;
}

}  // namespace

int run_cli(std::vector<std::string> words) {
  const std::vector<std::string> job_command = take_job_command(words);
  const CommandKind* kind = words.empty() ? nullptr : command_named(words.front());
  CommandLine line;
  CLI::App app{"pacer runs Spark and Hadoop jobs to a deadline on the cheapest cluster that will do.",
               "pacer"};
  app.set_version_flag("--version", "pacer " PACER_VERSION);
  app.require_subcommand(0, 1);
  for (const CommandKind& each : command_kinds()) declare_command(app, each, line);

  const Environment environment = process_environment();
  tidy_up_at_signals();
  Terminal terminal{environment};
  try {
    if (!parse_line(app, std::move(words))) return Done;
    if (kind == nullptr) {
      std::cerr << app.help();
      return BadInput;
    }
    line.arguments.insert(line.arguments.end(), job_command.begin(), job_command.end());
    return carry_out_line(*kind, line, environment, terminal);
  } catch (const CLI::ParseError& error) {
    return complain(terminal, usage_problem(masked(error.what()), kind), BadInput);
  } catch (const InputError& error) {
    return complain(terminal, error.problem(), BadInput);
  } catch (const Error& error) {
    return complain(terminal, error.problem(), Failed);
  } catch (const std::exception& error) {
    return complain(terminal, {.cause = error.what()}, Failed);
  }
}

}  // namespace pacer
