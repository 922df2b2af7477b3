#include "store/postgres/connection.h"

#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>

#include <array>
#include <chrono>
#include <cstdlib>

#include "core/store_errors.h"
#include "core/text.h"
#include "core/variant.h"
#include "store/postgres/text.h"

namespace pacer {
namespace {

constexpr int answer_poll_ms = 200;

/// From pg_type.
enum TypeId : Oid { Bool = 16, Bytea = 17, Int8 = 20, Int4 = 23, Float8 = 701, Numeric = 1700 };

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

std::string first_line_of(const char* message) {
  const std::string_view text = message == nullptr ? "" : message;
  return printable(text.substr(0, text.find('\n')));
}

/// libpq gives no code for a failure to connect.
std::string remedy_for_refusal(const std::string& message) {
  if (contains(message, "password") || contains(message, "role \""))
    return "check the user and the password, which may be in the URL, ~/.pgpass or $PGPASSWORD";
  if (contains(message, "pg_hba.conf")) return "have this computer and user allowed in pg_hba.conf";
  if (contains(message, "does not exist")) return "check the database's name, or make it with createdb";
  if (contains(message, "too many") || contains(message, "connection slots")) return "raise max_connections";
  if (contains(message, "SSL") || contains(message, "certificate"))
    return "check sslmode and sslrootcert in the URL";
  return "check the host and the port, and that PostgreSQL runs there";
}

PGconn* connect_to(const PostgresUrl& url) {
  // What follows outranks what comes before, so the URL may change the first few.
  const std::array<const char*, 8> keys = {"connect_timeout",  "fallback_application_name",
                                           "keepalives_idle",  "keepalives_interval",
                                           "tcp_user_timeout", "dbname",
                                           "client_encoding",  nullptr};
  const std::array<const char*, 8> values = {"4",    "pacer", "20", "5", "30000", url.secret.c_str(),
                                             "UTF8", nullptr};
  return PQconnectdbParams(keys.data(), values.data(), 1);
}

SqlValue value_at(const PGresult* result, int row, int column) {
  if (PQgetisnull(result, row, column) != 0) return {};
  const char* text = PQgetvalue(result, row, column);
  switch (PQftype(result, column)) {
    case Bool:
      return int64_t{*text == 't' ? 1 : 0};
    case Int4:
    case Int8:
      return int64_t{std::strtoll(text, nullptr, 10)};
    case Float8:
    case Numeric:
      return std::strtod(text, nullptr);
    case Bytea: {
      size_t size = 0;
      const std::unique_ptr<unsigned char, decltype(&PQfreemem)> bytes{
          PQunescapeBytea(reinterpret_cast<const unsigned char*>(text), &size), PQfreemem};
      if (!bytes) throw std::bad_alloc{};
      return Blob{{reinterpret_cast<const char*>(bytes.get()), size}};
    }
    default:
      return from_postgres_text(text);
  }
}

std::vector<SqlRow> rows_in(const PGresult* result) {
  std::vector<SqlRow> rows(PQntuples(result));
  for (int row = 0; row < PQntuples(result); ++row) {
    for (int column = 0; column < PQnfields(result); ++column)
      rows[row].values.push_back(value_at(result, row, column));
  }
  return rows;
}

std::string parameter_of(const SqlValue& value) {
  return std::visit(Cases{[](std::monostate /*null*/) { return std::string{}; },
                          [](const Blob& blob) { return blob.bytes; },
                          [](const std::string& text) { return to_postgres_text(text); },
                          [](auto number) { return fmt::to_string(number); }},
                    value);
}

}  // namespace

PostgresConnection::PostgresConnection(const PostgresUrl& url)
    : where_(url.shown),
      connection_(connect_to(url), PQfinish),
      gives_up_([](Seconds waited) { return waited > prompt_answer; }) {
  if (PQstatus(connection_.get()) != CONNECTION_OK) {
    const std::string message = first_line_of(PQerrorMessage(connection_.get()));
    const std::string opening = " failed: ";
    const size_t cause_at = message.find(opening);
    throw StoreAway({where_,
                     cause_at == std::string::npos ? message : message.substr(cause_at + opening.size()),
                     remedy_for_refusal(message)});
  }
  PQsetNoticeProcessor(
      connection_.get(), [](void* /*unused*/, const char* /*notice*/) {}, nullptr);
  PQsetnonblocking(connection_.get(), 1);
  // A pacer that vanishes in a transaction must not keep its locks.
  PostgresConnection::script(
      "SET search_path = pacer; SET extra_float_digits = 3; SET idle_in_transaction_session_timeout = '60s';"
      "SET default_transaction_isolation = 'read committed'");
}

bool PostgresConnection::was_hung_up() const {
  pollfd socket{.fd = PQsocket(connection_.get()), .events = POLLIN};
  return poll(&socket, 1, 0) != 0;
}

void PostgresConnection::fail(const std::string& state, const std::string& message) const {
  const bool is_an_outage = state.empty() || state.starts_with("08") || state.starts_with("57P") ||
                            state == "25P03";  // Its transaction was idle for too long.
  if (is_an_outage) throw StoreAway({where_, message, "check that PostgreSQL runs, and can be reached"});
  std::string remedy = "see PostgreSQL's log";
  if (state == "42501") remedy = "have the user own the database, or its schema 'pacer'";
  if (state == "25006") remedy = "name the primary server, not a replica";
  if (state == "53100")
    remedy = "make room on the database's disk; 'pacer serve --thin-after' keeps it small";
  throw ServiceError({where_, message, remedy});
}

/// libpq's own waiting has no end, and a server that hangs must not hang the steering.
void PostgresConnection::await_result() {
  PGconn* connection = connection_.get();
  const auto start = std::chrono::steady_clock::now();
  for (int unsent = PQflush(connection); unsent != 0 || PQisBusy(connection) != 0;
       unsent = PQflush(connection)) {
    pollfd socket{.fd = PQsocket(connection),
                  .events = static_cast<short>(POLLIN | (unsent > 0 ? POLLOUT : 0))};
    if (poll(&socket, 1, answer_poll_ms) == 0 && gives_up_(std::chrono::steady_clock::now() - start))
      fail("", "the database does not answer");
    if (unsent < 0 || PQconsumeInput(connection) == 0) fail("", first_line_of(PQerrorMessage(connection)));
  }
}

std::vector<SqlRow> PostgresConnection::answer_to(int was_sent) {
  if (was_sent == 0) fail("", first_line_of(PQerrorMessage(connection_.get())));
  for (std::vector<SqlRow> rows;;) {
    await_result();
    const Result result{PQgetResult(connection_.get()), PQclear};
    if (!result) return rows;
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) {
      fail(first_line_of(PQresultErrorField(result.get(), PG_DIAG_SQLSTATE)),
           first_line_of(PQresultErrorMessage(result.get())));
    }
    rows = rows_in(result.get());
  }
}

std::vector<SqlRow> PostgresConnection::run(const std::string& statement,
                                            const std::vector<SqlValue>& values) {
  std::vector<std::string> texts(values.size());
  std::vector<const char*> starts(values.size());
  std::vector<int> lengths(values.size());
  std::vector<int> are_binary(values.size());
  for (size_t index = 0; index < values.size(); ++index) {
    texts[index] = parameter_of(values[index]);
    starts[index] = is<std::monostate>(values[index]) ? nullptr : texts[index].c_str();
    lengths[index] = static_cast<int>(texts[index].size());
    are_binary[index] = is<Blob>(values[index]) ? 1 : 0;
  }
  return answer_to(PQsendQueryParams(connection_.get(), statement.c_str(), static_cast<int>(values.size()),
                                     nullptr, starts.data(), lengths.data(), are_binary.data(), 0));
}

void PostgresConnection::script(const std::string& statements) {
  (void)answer_to(PQsendQuery(connection_.get(), statements.c_str()));
}

}  // namespace pacer
