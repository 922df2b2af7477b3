#include "store/postgres/url.h"

#include <fmt/core.h>
#include <libpq-fe.h>

#include <algorithm>
#include <map>
#include <memory>

#include "core/errors.h"
#include "core/text.h"

namespace pacer {
namespace {

const std::string url_example = "write it like postgresql://pacer@db.example:5432/pacer";
const std::string escaping_advice =
    "write @ / % in a password as %40 %2F %25, or leave the password to ~/.pgpass or $PGPASSWORD";

/// Empty if libpq refuses it. Its own message would quote the password.
std::map<std::string, std::string> parts_of_url(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options{
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree};
  std::map<std::string, std::string> parts;
  for (const auto* option = options.get(); option != nullptr && option->keyword != nullptr; ++option)
    parts[option->keyword] = option->val == nullptr ? "" : option->val;
  return parts;
}

}  // namespace

PostgresUrl parse_postgres_url(std::string_view text, const std::string& where) {
  text = trim(text);
  const size_t slashes = text.find("://");
  std::string scheme = lower(text.substr(0, std::min(slashes, text.find('+'))));
  if (scheme.starts_with("jdbc:")) scheme.erase(0, scheme.find(':') + 1);
  if (slashes == std::string_view::npos || (scheme != "postgresql" && scheme != "postgres")) {
    throw InputError(
        {where, "it is not a URL of PostgreSQL", url_example + "; PACER_HOME names a folder for SQLite"});
  }

  const std::string url = "postgresql" + std::string{text.substr(slashes)};
  std::map<std::string, std::string> parts = parts_of_url(url);
  if (parts.empty())
    throw InputError(
        {where, "the URL is malformed, or has an unknown parameter", url_example + "; " + escaping_advice});
  // libpq takes the rest of such a password for the host, the port or the database, which messages show.
  if (contains(parts["host"], "@") || contains(parts["dbname"], "@") ||
      parts["port"].find_first_not_of("0123456789,") != std::string::npos)
    throw InputError({where, "the URL has a stray @ or /, or its port is no number", escaping_advice});

  const auto with = [&](const char* name, const char* before, const char* after) {
    return parts[name].empty() ? "" : before + parts[name] + after;
  };
  return {url, printable(fmt::format("postgresql://{}{}{}/{}", with("user", "", "@"), parts["host"],
                                     with("port", ":", ""), parts["dbname"]))};
}

}  // namespace pacer
