#pragma once

#include <condition_variable>
#include <mutex>

#include "store/database.h"
#include "store/postgres/connection.h"

namespace pacer {

/// The few connections that all threads of a process share, and whether the database is away. From a failure
/// until `note_that_it_answers`, nobody tries it. Any thread may call.
class PostgresPool {
 public:
  explicit PostgresPool(PostgresUrl url) : url_(std::move(url)) {}

  [[nodiscard]] const PostgresUrl& url() const { return url_; }

  /// Throws StoreAway if it is away, or slow to answer.
  void use_promptly(const Database::Action& action);
  /// Lets it take its time, and tries again until it has been away for `patience`.
  void use(Seconds patience, const Database::Action& action);

  /// Why, if it is.
  [[nodiscard]] std::optional<Problem> absence() const;
  void note_its_absence(const Problem& problem);
  void note_that_it_answers();
  /// Since it was last away; without end if it never was.
  [[nodiscard]] Seconds time_back() const;
  /// From now on, nobody waits for it to come back.
  void stop_waiting();

 private:
  using Time = std::chrono::time_point<std::chrono::steady_clock, Seconds>;
  class Loan;

  void use_once(bool is_prompt, const Database::Action& action);

  const PostgresUrl url_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::unique_ptr<PostgresConnection>> idle_;
  int lent_ = 0;
  int lent_for_long_ = 0;
  std::optional<Problem> absence_;
  Time away_since_;
  std::optional<Time> back_since_;
  bool waits_ = true;
};

}  // namespace pacer
