#include "cli/reference.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/commands.h"
#include "config/targets.h"
#include "config/workload.h"
#include "core/text.h"
#include "server/routes.h"

namespace pacer {
namespace {

std::string page_opening(const std::string& title, const std::string& form) {
  return fmt::format(
      "# {}\n\n`pacer manual {}` prints this page from the code, and `make reference` writes it.\n", title,
      form);
}

std::string table_row(const std::vector<std::string>& cells) {
  std::string row = "|";
  for (const std::string& cell : cells) {
    row += " ";
    for (const char letter : cell)
      row += letter == '\n' ? "<br>" : letter == '|' ? "\\|" : std::string{letter};
    row += " |";
  }
  return row + "\n";
}

std::string table_head(const std::vector<std::string>& titles) {
  return "\n" + table_row(titles) + table_row(std::vector<std::string>(titles.size(), "---"));
}

std::string option_row(const OptionKind& option) {
  const std::string value = option.placeholder.empty() ? "" : " " + option.placeholder;
  return table_row({fmt::format("`--{}{}`", option.name, value), option.help});
}

std::string as_toml_key(std::string name) {
  std::ranges::replace(name, '-', '_');
  return "`" + name + "`";
}

std::string type_in_words(const Json& schema) {
  if (schema.contains("$ref")) {
    const std::string name = split(schema["$ref"].get<std::string>(), '/').back();
    return fmt::format("[{}](#{})", name, lower(name));
  }
  std::vector<std::string> kinds;
  for (const Json& choice : schema.value("oneOf", Json::array())) kinds.push_back(type_in_words(choice));
  for (const Json& word : schema.value("enum", Json::array()))
    kinds.push_back("`" + word.get<std::string>() + "`");
  if (!kinds.empty()) return join(kinds, " or ");
  for (const Json& type : schema.value("type", Json("integer")))
    kinds.push_back(type == "array" ? "list of " + type_in_words(schema["items"]) : type.get<std::string>());
  return join(kinds, " or ");
}

std::string field_rows(const Json& schema, const std::string& prefix = "") {
  if (schema.contains("items")) return field_rows(schema["items"], prefix + "[]");
  std::string rows;
  for (const Json& part : schema.value("allOf", Json::array())) rows += field_rows(part, prefix);
  const Json fields = schema.value("properties", Json::object());
  for (const auto& [name, field] : fields.items()) {
    const std::string path = prefix.empty() ? name : fmt::format("{}.{}", prefix, name);
    rows += table_row({"`" + path + "`", type_in_words(field), field.value("description", "")}) +
            field_rows(field, path);
  }
  return rows;
}

std::string route_section(const std::string& method, const std::string& path, const Json& route) {
  std::string text = fmt::format("\n### `{} {}`\n\n{}.\n", method == "get" ? "GET" : "POST", path,
                                 route.value("summary", ""));
  std::string inputs = field_rows(
      route.value(Json::json_pointer{"/requestBody/content/application~1json/schema"}, Json::object()));
  for (const Json& parameter : route.value("parameters", Json::array())) {
    if (parameter.contains("name"))
      inputs += table_row(
          {"`" + parameter.value("name", "") + "`", "in the query", parameter.value("description", "")});
  }
  if (!inputs.empty()) text += table_head({"takes", "as", "meaning"}) + inputs;
  const Json reply = route["responses"].front().value(Json::json_pointer{"/content/application~1json/schema"},
                                                      Json::object());
  if (reply.contains("$ref")) return text + "\nIt gives " + type_in_words(reply) + ".\n";
  const std::string outputs = field_rows(reply);
  return outputs.empty() ? text : text + table_head({"gives", "as", "meaning"}) + outputs;
}

}  // namespace

std::string options_reference() {
  const std::vector<OptionKind> common = command_named("manual")->options();
  std::string page = page_opening("Commands and options", "options") +
                     "A default stands in brackets. Every command takes these:\n" +
                     table_head({"option", "meaning"}) + option_row(config_option);
  for (const OptionKind& option : common) page += option_row(option);
  for (const CommandKind& command : command_kinds()) {
    page += fmt::format("\n## {}\n\n`pacer {}`. {}.\n", command.name,
                        trim(command.name + " " + command.argument), command.summary);
    std::string rows;
    for (const OptionKind& option : command.options()) {
      if (std::ranges::count(common, option.name, &OptionKind::name) == 0) rows += option_row(option);
    }
    if (!rows.empty()) page += table_head({"option", "meaning"}) + rows;
  }
  return page;
}

std::string settings_reference() {
  std::string page = page_opening("Settings", "settings") +
                     "\n## pacer.toml\n\nAny [option](options.md) can be a key, such as `max_nodes = 20`. At "
                     "the top of the file it is for every\n"
                     "command that has it, and under a heading such as `[plan]` for that command alone.\n\n"
                     "## Targets\n\nThe keys under `[targets.NAME]` in `pacer.toml`.\n" +
                     table_head({"key", "for", "meaning"});
  std::map<std::string, std::vector<std::string>> providers_by_key;
  for (const ProviderKind& kind : provider_kinds()) {
    for (const OptionKind& key : target_keys(kind)) providers_by_key[key.name].push_back(kind.name);
  }
  for (const auto& [key, providers] : providers_by_key)
    page +=
        table_row({as_toml_key(key), providers.size() == provider_kinds().size() ? "all" : join(providers),
                   meaning_of_target_key(key)});
  page += "\n## Workloads\n\nThe keys under each `[[jobs]]` in the file of `--workload`.\n" +
          table_head({"key", "meaning"});
  for (const OptionKind& key : workload_keys()) page += table_row({as_toml_key(key.name), key.help});
  return page + "\n## The plugin\n\nThe `spark.pacer.` settings are on [its own page](../plugin.md).\n";
}

std::string json_reference() {
  const Json api = openapi_document();
  std::string page = page_opening("The API and its JSON", "json") + "\n" +
                     api["info"].value("description", "") + "\n\n## Routes\n";
  for (const auto& [path, methods] : api["paths"].items()) {
    for (const auto& [method, route] : methods.items()) page += route_section(method, path, route);
  }
  page += "\n## Objects\n";
  for (const auto& [name, schema] : api["components"]["schemas"].items()) {
    page += "\n### " + name + "\n";
    if (schema.contains("description")) page += "\n" + schema.value("description", "") + ".\n";
    if (const std::string rows = field_rows(schema); !rows.empty())
      page += table_head({"field", "type", "meaning"}) + rows;
  }
  return page;
}

}  // namespace pacer
