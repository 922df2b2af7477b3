#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/reference.h"
#include "core/errors.h"
#include "core/text.h"

namespace pacer {
namespace {

std::vector<OptionKind> options_of(const CommandKind& command) {
  std::vector<OptionKind> options = command.options();
  options.insert(options.begin(), config_option);
  return options;
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string roff(const std::string& text) {
  std::string escaped = "\\&";
  for (const char letter : text)
    escaped += letter == '-'    ? "\\-"
               : letter == '\\' ? "\\e"
               : letter == '\n' ? "\n.br\n\\&"
                                : std::string{letter};
  return escaped + "\n";
}

std::string man_page() {
  std::string page =
      ".TH PACER 1\n.SH NAME\npacer \\- run Spark and Hadoop jobs to a deadline on the cheapest cluster\n.SH "
      "SYNOPSIS\n"
      ".B pacer\n.I COMMAND\n.RI [ OPTION ]...\n.SH COMMANDS\n";
  for (const CommandKind& command : command_kinds()) {
    page += fmt::format(".SS {} {}\n{}", command.name, command.argument, roff(command.summary));
    for (const OptionKind& option : options_of(command))
      page += ".TP\n.B " + roff(fmt::format("--{} {}", option.name, option.placeholder)) + roff(option.help);
  }
  return page +
         ".SH ENVIRONMENT\nPACER_HOME is the store's folder, PACER_STORE the URL of a shared store,  "
         "PACER_TOKEN the dashboard's token, "
         "PACER_PLUGIN_TOKEN one that only lets Spark drivers report, and PACER_WEBHOOK where events go.\n"
         "SPARK_HOME and HADOOP_HOME name the engines.\n"
         ".SH EXIT STATUS\n0 done; 1 the job or a service failed; 2 bad usage or input; 3 no plan meets the "
         "goal; 4 late, with\n"
         "\\-\\-fail\\-if\\-late; 130 interrupted.\n.SH SEE ALSO\nThe manual and examples in "
         "share/doc/pacer.\n";
}

std::string bash_completion() {
  std::vector<std::string> names;
  std::string cases;
  for (const CommandKind& command : command_kinds()) {
    names.push_back(command.name);
    std::string flags;
    for (const OptionKind& option : options_of(command)) flags += " --" + option.name;
    cases += fmt::format("    {}) words='--help{}' ;;\n", command.name, flags);
  }
  return fmt::format(R"sh(_pacer() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *" -- "* ]] && return
  if ((COMP_CWORD == 1)); then words='{}'; elif [[ $word == -* ]]; then
  case ${{COMP_WORDS[1]}} in
{}  esac; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _pacer pacer
)sh",
                     join(names, " "), cases);
}

std::string zsh_completion() {
  std::string names;
  std::string cases;
  for (const CommandKind& command : command_kinds()) {
    names += " " + shell_quoted(command.name + ":" + command.summary);
    cases += fmt::format("  {}) flags=(", command.name);
    for (const OptionKind& option : options_of(command))
      cases += " " + shell_quoted(fmt::format("--{}:{}", option.name, first_line(option.help)));
    cases += ") ;;\n";
  }
  return fmt::format(
      "#compdef pacer\nlocal -a names flags\nnames=({})\ncase $words[2] in\n{}esac\n"
      "if ((CURRENT == 2)); then _describe command names; elif [[ $PREFIX == -* ]]; then _describe option "
      "flags; else _files; fi\n",
      names, cases);
}

}  // namespace

ExitStatus answer(const ManualRequest& request, Console& /*console*/) {
  static const std::map<std::string, std::string (*)()> forms = {{"man", man_page},
                                                                 {"bash", bash_completion},
                                                                 {"zsh", zsh_completion},
                                                                 {"options", options_reference},
                                                                 {"settings", settings_reference},
                                                                 {"json", json_reference}};
  if (!forms.contains(request.form))
    throw InputError(
        {request.form, "there is no such form", "use man, bash, zsh, options, settings or json"});
  std::fputs(forms.at(request.form)().c_str(), stdout);
  return Done;
}

}  // namespace pacer
