#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "core/text.h"

namespace pacer {
namespace {

Json json_of_token(const std::string& name, Access access, const Ceiling& ceiling) {
  return {{"name", name},
          {"role", name_of(access)},
          {"max_nodes", or_null(ceiling.nodes)},
          {"max_cost", or_null(ceiling.cost)}};
}

std::string ceiling_in_words(const Ceiling& ceiling) {
  std::vector<std::string> parts;
  if (ceiling.nodes) parts.push_back(counted(*ceiling.nodes, "node"));
  if (ceiling.cost) parts.push_back(fmt::format("cost {:g}", *ceiling.cost));
  return join(parts);
}

}  // namespace

ExitStatus answer(const ListTokensRequest& /*request*/, Console& console) {
  Json list = Json::array();
  Rows rows = {{"token", "role", "ceiling", "made", "by", "revoked"}};
  for (const NamedToken& token : console.services.store().team().tokens()) {
    const std::string revoked = token.revoked_at ? format_time(*token.revoked_at) : "";
    list.emplace_back(json_of_token(token.name, token.access, token.ceiling))
        .update({{"made_at", format_time(token.made_at)},
                 {"made_by", token.made_by},
                 {"revoked_at", or_null(revoked)}});
    rows.push_back({token.name, name_of(token.access), ceiling_in_words(token.ceiling),
                    format_time(token.made_at), token.made_by, revoked});
  }
  if (console.output.json)
    print_json({{"tokens", list}});
  else if (list.empty())
    print_line("No tokens yet. Make one with: pacer tokens NAME --role view");
  else
    print_table(rows, "llllll");
  return Done;
}

ExitStatus answer(const MakeTokenRequest& request, Console& console) {
  const std::string token = make_token(request, console.services);
  console.terminal.note("only its hash is stored, so it cannot be shown again");
  Json document = json_of_token(request.name, request.access, request.ceiling);
  document["token"] = token;
  if (console.output.json)
    print_json(document);
  else
    print_line(token);
  return Done;
}

ExitStatus answer(const RevokeTokenRequest& request, Console& console) {
  revoke_token(request, console.services);
  if (console.output.json)
    print_json({{"name", request.name}, {"revoked", true}});
  else
    print_line(fmt::format("Revoked '{}'.", request.name));
  return Done;
}

ExitStatus answer(const ListDeedsRequest& request, Console& console) {
  const std::vector<Deed> deeds = console.services.store().team().deeds(request.subject, request.limit);
  Rows rows = {{"when", "who", "did", "", ""}};
  for (const Deed& deed : deeds)
    rows.push_back({format_time(deed.at), shortened(deed.who, 40), deed.what, shortened(deed.subject, 40),
                    shortened(deed.detail, 40)});
  if (console.output.json)
    print_json({{"actions", json_of(deeds)}});
  else if (deeds.empty())
    print_line("Nothing is on record.");
  else
    print_table(rows, "lllll");
  return Done;
}

ExitStatus answer(const SetAlertsRequest& request, Console& console) {
  History history = console.services.store().history();
  if (history.runs(request.job, 0).empty())
    console.terminal.warn(
        fmt::format("'{}' has no history; 'pacer runs' shows the names that alerts go by", request.job));
  std::string choice;
  if (request.alerts) choice = request.alerts->empty() ? "none" : join(*request.alerts, ",");
  history.keep_document(request.job, alerts_document, choice);
  console.services.record_deed("chose the alerts of", request.job, request.alerts ? choice : "default");
  if (console.output.json)
    print_json({{"job", request.job}, {"alert_on", or_null(request.alerts)}});
  else
    print_line(fmt::format("Alerts of '{}': {}.", request.job,
                           request.alerts ? choice : "as --alert-on of its run or server says"));
  return Done;
}

ExitStatus answer(const MigrateRequest& request, Console& console) {
  const Migrated result = migrate(request, console.services);
  if (console.output.json) {
    print_json({{"to", result.to}, {"history", result.copied.history}, {"runs", result.copied.runs}});
    return Done;
  }
  print_line(fmt::format("Copied {} and {} of pacer's own to {}.", counted(result.copied.history, "past run"),
                         counted(result.copied.runs, "run"), result.to));
  print_line("To use it, set PACER_STORE to that URL. This computer's store is as it was.");
  return Done;
}

}  // namespace pacer
