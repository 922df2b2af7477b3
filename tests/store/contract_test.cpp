// What every kind of store must do. cli/test_shared_store.py runs these against a PostgreSQL that it starts.

#include <gmock/gmock.h>

#include <cmath>
#include <thread>

#include "core/store_errors.h"
#include "io/files.h"
#include "store/encoding.h"
#include "store/postgres/connection.h"
#include "store/store_place.h"
#include "support/jobs.h"
#include "support/spark_events.h"

namespace pacer {
namespace {

using testing::ElementsAre;

std::vector<std::string> shared_kinds() {
  return std::getenv("TEST_POSTGRES") == nullptr ? std::vector<std::string>{}
                                                 : std::vector<std::string>{"Postgres"};
}

StoreUrl emptied_store(const std::string& kind) {
  if (kind == "Sqlite") return {};
  const std::string url = std::getenv("TEST_POSTGRES");
  PostgresConnection{parse_postgres_url(url, "")}.script("DROP SCHEMA IF EXISTS pacer CASCADE");
  return {url};
}

class Stored : public testing::TestWithParam<std::string> {
 protected:
  /// As another process would.
  [[nodiscard]] std::unique_ptr<Store> reopened() const { return StorePlace{folder.path(), url}.open({}); }

  ScratchFolder folder;
  StoreUrl url = emptied_store(GetParam());
  std::unique_ptr<Store> store = reopened();
  History history = store->history();
  RunLog log = store->run_log();
  PastRun whole = run_of(test::simple_job().end(11).trace(), "whole");
  PastRun cut = run_of(test::simple_job().trace(), "cut");
};

TEST_P(Stored, RunsComeBackWhole) {
  whole.parameters = {{"k", 3}};
  history.add({whole});
  const PastRun back = reopened()->history().runs("etl", 1).at(0);
  EXPECT_EQ(back.parameters, whole.parameters);
  EXPECT_EQ(back.input_mb, 4);
  EXPECT_EQ(back.started_at, whole.started_at);
  EXPECT_EQ(encode_trace(*back.trace), encode_trace(*whole.trace));
}

TEST_P(Stored, OneApplicationIsOneRunInItsBestCopy) {
  EXPECT_EQ(history.add({cut}), 1);
  history.move("etl", "renamed");
  EXPECT_EQ(history.add({whole, cut}), 0);
  const auto runs = history.runs("renamed", 0);
  ASSERT_EQ(runs.size(), 1U);
  EXPECT_EQ(runs[0].source, "whole");
}

TEST_P(Stored, TheListOfJobsFollowsEveryChange) {
  const auto listed = [&] {
    std::vector<std::string> lines;
    for (const JobSummary& job : reopened()->history().jobs())
      lines.push_back(job.name + " " + std::to_string(job.runs));
    return lines;
  };
  PastRun other = test::row("small", 2, 10);
  other.job = "O'Neil; \"ü\" $1 %";
  other.identity = "other";
  history.add({whole, other});
  EXPECT_THAT(listed(), ElementsAre(other.job + " 1", "etl 1"));
  const long revision = history.revision();
  history.move(other.job, "etl");
  EXPECT_THAT(listed(), ElementsAre("etl 2"));
  EXPECT_NE(history.revision(), revision);
  EXPECT_EQ(history.forget("etl"), 2);
  EXPECT_THAT(listed(), ElementsAre());
}

TEST_P(Stored, TextThatIsNotUtf8StopsNothing) {
  whole.job = std::string{"caf\xe9 \0!", 7};
  history.add({whole});
  EXPECT_EQ(history.runs(whole.job, 0).size(), 1U);
}

TEST_P(Stored, AFitServesOnlyTheRunsThatItWasMadeFrom) {
  history.keep_fit("etl", "gp", "key", {0.1, -2});
  EXPECT_EQ(history.fit("etl", "gp", "key"), (std::vector{0.1, -2.0}));
  EXPECT_FALSE(history.fit("etl", "gp", "other"));
}

TEST_P(Stored, TheJournalKeepsItsOrder) {
  const auto journal = log.journal("run");
  journal->append({Seconds{2}, event::Ordered{.token = "token", .role = Role::Master, .count = 3}});
  journal->append({Seconds{1}, event::Remembered{{{"step", 4}}}});
  const auto entries = reopened()->run_log().journal("run")->entries();
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(std::get<event::Ordered>(entries[0].event).role, Role::Master);
  EXPECT_EQ(std::get<event::Remembered>(entries[1].event).state.at("step"), 4);
}

TEST_P(Stored, ARunsSpoolGoesWithItsEnd) {
  RunRecord record{.id = "run", .started_at = 1.7e9 + 0.125, .handover = "proof", .started_by = "ada"};
  log.save(record);
  store->spools().append("run", 0, 1, "a\n");
  store->spools().append("run", 0, 2, "a\nb\n");
  store->spools().append("run", 2, 1, "c\n");
  EXPECT_FALSE(store->spools().keep({.run = "run"}, "another's"));
  EXPECT_TRUE(store->spools().keep({.run = "run"}, "proof"));
  std::ostringstream lines;
  EXPECT_EQ(reopened()->spools().copy("run", lines), 3);
  EXPECT_EQ(lines.str(), "a\nb\nc\n");
  EXPECT_EQ(log.unfinished().at(0).started_at, record.started_at);

  record.state = RunState::Failed;
  log.save(record);
  EXPECT_EQ(log.records(5).at(0).started_by, "ada");
  EXPECT_EQ(store->spools().copy("run", lines), 0);
  EXPECT_FALSE(store->spools().last_report("run"));
}

TEST_P(Stored, RunsAreFoundAndCountedByHowTheyTurnedOut) {
  const auto save = [&](const std::string& id, const std::string& job, RunState state, double elapsed_s) {
    RunRecord record{.id = id, .job = job, .started_at = 1000 + elapsed_s, .deadline = Seconds{60}};
    record.state = state;
    record.elapsed = Seconds{elapsed_s};
    record.cost = 1;
    if (job == hook_cluster_job) record.deadline = {};
    log.save(record);
  };
  save("a", "etl", RunState::Running, 10);
  save("b", "etl", RunState::Succeeded, 20);
  save("c", "etl", RunState::Interrupted, 30);
  save("d", "etl", RunState::Interrupted, 40);
  save("e", "etl", RunState::Succeeded, 70);
  save("f", hook_cluster_job, RunState::Succeeded, 80);
  store->team().record({2000, "ana", "cancelled", "d", "etl"});

  const auto ids = [](const std::vector<RunRecord>& records) {
    std::string all;
    for (const RunRecord& record : records) all += record.id;
    return all;
  };
  EXPECT_EQ(ids(log.page({.search = "LATE"})), "e");
  EXPECT_EQ(ids(log.page({.search = "cancelled"})), "d");
  EXPECT_EQ(ids(log.page({.search = "overdue"}, {"a"})), "a");
  EXPECT_EQ(ids(log.page({.order = RunQuery::Order::State, .is_ascending = true})), "dcebaf");
  EXPECT_EQ(ids(log.troubled(0, 10)), "ec");
  const DayOfRuns day = log.days(0).at(0);
  EXPECT_EQ(std::tuple(day.cost, day.judged, day.on_time), std::tuple(5, 3, 1));
}

TEST_P(Stored, ATokensNameIsFreeAgainOnceItIsRevoked) {
  Team team = store->team();
  EXPECT_TRUE(team.add({"ci", "first", Access::Report, {.nodes = 4}}));
  EXPECT_FALSE(team.add({"ci", "second"}));
  EXPECT_EQ(team.tokens().at(0).ceiling.nodes, 4);
  EXPECT_TRUE(team.revoke("ci", 5));
  EXPECT_FALSE(team.revoke("ci", 6));
  EXPECT_TRUE(team.add({"ci", "second"}));
  EXPECT_EQ(team.tokens().at(0).hash, "second");
}

TEST_P(Stored, ThinningKeepsTheLastSampleTheLatestTracesAndAllThatIsNewOrLive) {
  for (const RunRecord& record :
       {RunRecord{.id = "old", .state = RunState::Succeeded}, RunRecord{.id = "live"},
        RunRecord{.id = "new", .started_at = 3e9, .state = RunState::Succeeded}}) {
    log.save(record);
    for (int second = 0; second < 25; ++second) log.add_sample(record.id, {Seconds{second}});
  }
  for (const char* identity : {"a", "b", "c"}) {
    whole.identity = identity;
    whole.started_at += 100;
    history.add({whole});
  }
  EXPECT_EQ(store->thin(2.9e9, 5, 2).traces, 1);
  EXPECT_EQ(log.samples("old").size(), 5U);
  EXPECT_EQ(log.samples("old").back().at, Seconds{24});
  EXPECT_EQ(log.samples("live").size() + log.samples("new").size(), 50U);
  EXPECT_FALSE(history.trace("a"));
  EXPECT_TRUE(history.trace("b"));
  EXPECT_EQ(history.digests("etl").size(), 3U);
}

TEST_P(Stored, IsSharedSafelyFromItsFirstOpening) {
  store.reset();
  url = emptied_store(GetParam());
  const auto open = [&] { return StorePlace{folder.path() / "new", url}.open({}); };
  const auto write = [&](int writer) {
    const std::unique_ptr<Store> own = open();
    for (int i = 0; i < 20; ++i) {
      PastRun run = test::row("small", 2, 10);
      run.identity = std::to_string(100 * writer + i);
      own->history().add({run});
    }
  };
  {
    const std::jthread a{write, 1};
    const std::jthread b{write, 2};
    const std::jthread c{write, 3};
  }
  EXPECT_EQ(open()->history().jobs().at(0).runs, 60);
}

class Leased : public Stored {};

TEST_P(Leased, WhoeverHasLostARunCanNeitherWriteItNorOrder) {
  const std::unique_ptr<Store> other = reopened();
  const Leases::Term first = store->leases()->take("run", "").value_or(0);
  log.save({.id = "run", .job = "first"});
  EXPECT_FALSE(other->leases()->take("run", ""));
  EXPECT_THROW(other->run_log().save({.id = "run"}), LeaseLost);

  EXPECT_GT(other->leases()->take("run", store->leases()->own_id()), first);
  EXPECT_THROW(log.journal("run")->append({Seconds{}, event::Ordered{.token = "token"}}), LeaseLost);
  EXPECT_THROW(log.save({.id = "run", .job = "late"}), LeaseLost);
  EXPECT_THROW(store->spools().append("run", 0, 1, "a\n"), LeaseLost);
  EXPECT_TRUE(store->leases()->is_lost(first));
  store->leases()->release(first);
  EXPECT_EQ(store->leases()->holder_of("run").value_or(Holder{}).id, other->leases()->own_id());
  EXPECT_EQ(log.records(1).at(0).job, "first");
  EXPECT_TRUE(log.journal("run")->entries().empty());
}

INSTANTIATE_TEST_SUITE_P(Sqlite, Stored, testing::Values("Sqlite"));
INSTANTIATE_TEST_SUITE_P(Postgres, Stored, testing::ValuesIn(shared_kinds()));
INSTANTIATE_TEST_SUITE_P(Postgres, Leased, testing::ValuesIn(shared_kinds()));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Leased);

}  // namespace
}  // namespace pacer
