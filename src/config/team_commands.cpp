#include <fmt/core.h>

#include "config/common_options.h"
#include "config/readers.h"
#include "core/text.h"

namespace pacer {
namespace {

constexpr size_t longest_token_name = 64;

void check_token_name(const std::string& name) {
  const bool is_plain =
      lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-@") == std::string::npos;
  if (is_plain && !name.empty() && name.size() <= longest_token_name) return;
  throw InputError(
      {.cause = fmt::format("a token's name has up to {} letters, digits and . _ - @", longest_token_name),
       .remedy = "write it like: pacer tokens airflow --role report"});
}

void read_sign_in(Form& form, SignIn& sign_in) {
  form.option("trusted-proxy", "ADDRESS",
              "Take the user's name from a sign-in proxy at this address, or in this network")
      .list()
      .into(sign_in.proxies);
  form.option("user-header", "NAME", "The header in which that proxy names the user")
      .trimmed()
      .into(sign_in.header);
  const Field operators =
      form.option("operators", "USERS", "Those of its users who may start and cancel runs; * for all (none)");
  operators.list().into(sign_in.operators);
  if (operators.is_given() && sign_in.proxies.empty())
    operators.reject("no proxy is trusted to name users", "add --trusted-proxy ADDRESS");
}

void read_chores(Form& form, Chores& chores) {
  form.option("import", "PATH", "Import new logs from this History Server, folder or bucket, again and again")
      .words()
      .into(chores.imports);
  form.option("import-every", "DURATION", "How often to look for them").duration().into(chores.import_period);
  form.option("thin-after", "DURATION",
              "Thin the samples and the tasks of runs that are older than this (never)")
      .duration()
      .into(chores.thin_after);
}

}  // namespace

void read_team_options(Form& form, ServeRequest& request) {
  request.advertised = read_http_url(form.option(
      "advertise", "URL", "Where the other servers of a shared store reach this one (where it listens)"));
  read_sign_in(form, request.sign_in);
  form.option("rate-limit", "N", "Requests a second for each token or user, with ten times that at once")
      .count(1, 1'000'000)
      .into(request.rate_limit);
  read_chores(form, request.chores);
}

ParsedCommand read_tokens(Form& form, const RawRequest& raw) {
  MakeTokenRequest request{first_argument(raw)};
  const Field role =
      form.option("role", "ROLE",
                  "Make a token that may:\n  report: only report a job, as the plugin does\n"
                  "  view: read all, and change nothing\n  operate: also start and cancel runs");
  const Field nodes = form.option("max-nodes", "N", "The most nodes that one of its runs may have");
  const Field cost =
      form.option("max-cost", "COST", "The most that one of its runs may cost before it stops growing");
  const Field revoke = form.flag("revoke", "Revoke the token");
  const bool revokes = revoke.is_set();
  const auto access = role.choice(access_names(), "role");
  // A max-nodes at the top of pacer.toml is meant for runs.
  if (nodes.is_on_command_line()) request.ceiling.nodes = nodes.count();
  request.ceiling.cost = cost.positive();

  if (raw.arguments.empty() && !revokes && !access) return {ListTokensRequest{}};
  check_token_name(request.name);
  if (revokes && access) revoke.reject("it contradicts --role", "keep one or the other");
  if (revokes) return {RevokeTokenRequest{request.name}};
  if (!access) role.reject("it is missing", "add --role report, view or operate; or --revoke");
  request.access = access_named(*access).value_or(Access::View);
  if (request.access == Access::View && (request.ceiling.nodes || request.ceiling.cost))
    role.reject("a token that views starts no run, so a ceiling means nothing", "use report or operate");
  return {std::move(request)};
}

ParsedCommand read_actions(Form& form, const RawRequest& raw) {
  ListDeedsRequest request{first_argument(raw)};
  form.option("limit", "N", "How many to list").count().into(request.limit);
  return {std::move(request)};
}

ParsedCommand read_migrate(Form& form, const RawRequest& raw) {
  const Field to =
      form.option("to", "URL", "The database, such as postgresql://pacer@db.example/pacer ($PACER_STORE)");
  const std::string variable{trim(raw.environment.variable("PACER_STORE"))};
  const MigrateRequest request{{to.trimmed().value_or(variable), to.is_given() ? "--to" : "$PACER_STORE"}};
  if (request.to.text.empty() && !form.is_blank())
    to.reject("it is missing", "write it like: pacer migrate --to postgresql://pacer@db.example/pacer");
  return {request};
}

}  // namespace pacer
