#pragma once

#include <functional>
#include <memory>

#include "core/units.h"
#include "store/postgres/url.h"
#include "store/sql.h"

struct pg_conn;

namespace pacer {

/// Its failures are StoreAway if a later try may succeed. After any failure it must be closed, which also
/// ends its transaction.
class PostgresConnection : public Sql {
 public:
  /// Asked a few times a second while an answer is awaited.
  using GivesUp = std::function<bool(Seconds waited)>;

  explicit PostgresConnection(const PostgresUrl& url);

  void give_up_when(GivesUp gives_up) { gives_up_ = std::move(gives_up); }

  /// A server says nothing to an idle connection but that it ends it.
  [[nodiscard]] bool was_hung_up() const;

  std::vector<SqlRow> run(const std::string& statement, const std::vector<SqlValue>& values) override;
  void script(const std::string& statements) override;

 private:
  [[nodiscard]] std::vector<SqlRow> answer_to(int was_sent);
  void await_result();
  [[noreturn]] void fail(const std::string& state, const std::string& message) const;

  std::string where_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  GivesUp gives_up_;
};

/// How long an answer may take while a job waits for it.
inline constexpr Seconds prompt_answer{4};

}  // namespace pacer
