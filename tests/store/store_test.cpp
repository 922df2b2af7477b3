#include "store/store.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <gmock/gmock.h>

#include <thread>

#include "io/files.h"
#include "store/database.h"
#include "store/encoding.h"
#include "support/jobs.h"
#include "support/spark_events.h"

namespace pacer {
namespace {

class Stored : public testing::Test {
 protected:
  ScratchFolder folder;
  Store store{folder.path()};
  PastRun whole = run_of(test::simple_job().end(11).trace(), "whole");
  PastRun cut = run_of(test::simple_job().trace(), "cut");
};

TEST_F(Stored, RunsComeBackWhole) {
  whole.parameters = {{"k", 3}};
  store.history().add({whole});
  const PastRun back = Store{folder.path()}.history().runs("etl", 1).at(0);
  EXPECT_EQ(back.parameters, whole.parameters);
  EXPECT_EQ(back.input_mb, 4);
  EXPECT_EQ(back.trace->stages.at(0).tasks.at(3).start_s, 6);
  EXPECT_EQ(encode_trace(*back.trace), encode_trace(*whole.trace));
}

TEST(StoredTrace, KeepsAStagesPlaceInItsQuery) {
  const Trace trace{
      .stages = {{.sql = {.query = 3, .shuffles_read = 2, .operators = 1U << 31, .pieces = 6}}}};
  EXPECT_EQ(decode_trace(encode_trace(trace)).stages.at(0).sql, trace.stages[0].sql);
}

TEST_F(Stored, OneApplicationIsOneRunInItsBestCopy) {
  EXPECT_EQ(store.history().add({cut}), 1);
  store.history().move("etl", "renamed");
  EXPECT_EQ(store.history().add({whole, cut}), 0);
  const auto runs = store.history().runs("renamed", 0);
  ASSERT_EQ(runs.size(), 1U);
  EXPECT_EQ(runs[0].source, "whole");
}

TEST_F(Stored, AFitServesOnlyTheRunsThatItWasMadeFrom) {
  store.history().keep_fit("etl", "gp", "key", {0.1, -2});
  EXPECT_EQ(store.history().fit("etl", "gp", "key"), (std::vector{0.1, -2.0}));
  EXPECT_FALSE(store.history().fit("etl", "gp", "other"));
}

TEST_F(Stored, TheJournalKeepsItsOrder) {
  const auto journal = store.run_log().journal("run");
  journal->append({Seconds{2}, event::Ordered{.token = "token", .role = Role::Master, .count = 3}});
  journal->append({Seconds{1}, event::Remembered{{{"step", 4}}}});
  const auto entries = Store{folder.path()}.run_log().journal("run")->entries();
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(std::get<event::Ordered>(entries[0].event).role, Role::Master);
  EXPECT_EQ(std::get<event::Remembered>(entries[1].event).state.at("step"), 4);
}

TEST_F(Stored, ANewerFormatIsRefused) {
  SQLite::Database{folder.path() / "pacer.db", SQLite::OPEN_READWRITE}.exec("PRAGMA user_version = 99");
  EXPECT_THAT(test::complaint([&] { const Store again{folder.path()}; }),
              testing::HasSubstr("a newer pacer"));
}

TEST(Store, KeepsNoWriteAheadLogOnANetworkDisk) {
  const ScratchFolder folder;
  const auto mode_on = [&](Disk disk) {
    return Database{folder.path() / "pacer.db", disk}.use(
        [](SQLite::Database& db) { return db.execAndGet("PRAGMA journal_mode").getString(); });
  };
  EXPECT_EQ(mode_on(Disk::Local), "wal");
  EXPECT_EQ(mode_on(Disk::Network), "delete");
}

TEST(Store, IsSharedSafelyFromItsFirstOpening) {
  const ScratchFolder folder;
  const auto write = [&](int writer) {
    const Store store{folder.path() / "new"};
    for (int i = 0; i < 20; ++i) {
      PastRun run = test::row("small", 2, 10);
      run.identity = std::to_string(100 * writer + i);
      store.history().add({run});
    }
  };
  {
    const std::jthread a{write, 1};
    const std::jthread b{write, 2};
    const std::jthread c{write, 3};
  }
  EXPECT_EQ(Store{folder.path() / "new"}.history().jobs().at(0).runs, 60);
}

}  // namespace
}  // namespace pacer
