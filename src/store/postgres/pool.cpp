#include "store/postgres/pool.h"

#include "core/store_errors.h"

namespace pacer {
namespace {

constexpr int most_pooled_connections = 10;
/// The rest are kept for those that a job waits for.
constexpr int most_lent_for_long = 6;
/// A migration of a large store is the slowest.
constexpr Seconds slowest_answer{600};

}  // namespace

/// A connection goes back only after an action that has succeeded.
class PostgresPool::Loan {
 public:
  Loan(PostgresPool& pool, bool is_prompt) : pool_(pool), is_prompt_(is_prompt) {
    std::unique_lock lock{pool.mutex_};
    const bool has_turn = pool.changed_.wait_for(lock, is_prompt ? prompt_answer : slowest_answer, [&] {
      return pool.absence_ || (pool.lent_ < most_pooled_connections &&
                               (is_prompt || pool.lent_for_long_ < most_lent_for_long));
    });
    if (pool.absence_) throw StoreAway(*pool.absence_);
    if (!has_turn)
      throw StoreAway({pool.url_.shown, "the database cannot keep up", "give it more resources"});
    ++pool.lent_;
    pool.lent_for_long_ += is_prompt ? 0 : 1;
    if (pool.idle_.empty()) return;
    connection_ = std::move(pool.idle_.back());
    pool.idle_.pop_back();
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  ~Loan() {
    const std::scoped_lock lock{pool_.mutex_};
    if (has_succeeded_) pool_.idle_.push_back(std::move(connection_));
    --pool_.lent_;
    pool_.lent_for_long_ -= is_prompt_ ? 0 : 1;
    pool_.changed_.notify_all();
  }

  void run(const Database::Action& action) {
    if (!connection_ || connection_->was_hung_up())
      connection_ = std::make_unique<PostgresConnection>(pool_.url_);
    connection_->give_up_when([this](Seconds waited) {
      return waited > (is_prompt_ || pool_.absence() ? prompt_answer : slowest_answer);
    });
    action(*connection_);
    has_succeeded_ = true;
  }

 private:
  PostgresPool& pool_;
  bool is_prompt_;
  bool has_succeeded_ = false;
  std::unique_ptr<PostgresConnection> connection_;
};

void PostgresPool::use_once(bool is_prompt, const Database::Action& action) {
  Loan loan{*this, is_prompt};
  try {
    loan.run(action);
  } catch (const StoreAway& away) {
    note_its_absence(away.problem());
    throw;
  }
}

void PostgresPool::use_promptly(const Database::Action& action) { use_once(true, action); }

void PostgresPool::use(Seconds patience, const Database::Action& action) {
  // A database that comes and goes must not keep one caller for ever.
  const Time start = std::chrono::steady_clock::now();
  for (;;) {
    try {
      return use_once(false, action);
    } catch (const StoreAway&) {
      std::unique_lock lock{mutex_};
      const Time limit = std::min(start, away_since_) + patience;
      changed_.wait_until(lock, limit, [&] { return !absence_ || !waits_; });
      if (absence_ || std::chrono::steady_clock::now() > limit) throw;
    }
  }
}

std::optional<Problem> PostgresPool::absence() const {
  const std::scoped_lock lock{mutex_};
  return absence_;
}

void PostgresPool::note_its_absence(const Problem& problem) {
  const std::scoped_lock lock{mutex_};
  if (!absence_) away_since_ = std::chrono::steady_clock::now();
  absence_ = problem;
  idle_.clear();
  changed_.notify_all();
}

void PostgresPool::note_that_it_answers() {
  const std::scoped_lock lock{mutex_};
  if (absence_) back_since_ = std::chrono::steady_clock::now();
  absence_.reset();
  changed_.notify_all();
}

Seconds PostgresPool::time_back() const {
  const std::scoped_lock lock{mutex_};
  return back_since_ ? Seconds{std::chrono::steady_clock::now() - *back_since_} : Seconds::max();
}

void PostgresPool::stop_waiting() {
  const std::scoped_lock lock{mutex_};
  waits_ = false;
  changed_.notify_all();
}

}  // namespace pacer
