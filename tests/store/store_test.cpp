#include "store/store.h"

#include <gmock/gmock.h>

#include "io/files.h"
#include "store/encoding.h"
#include "store/sqlite_database.h"
#include "support/jobs.h"

namespace pacer {
namespace {

TEST(StoredTrace, KeepsAStagesPlaceInItsQuery) {
  const Trace trace{
      .stages = {{.sql = {.query = 3, .shuffles_read = 2, .operators = 1U << 31, .pieces = 6}}}};
  EXPECT_EQ(decode_trace(encode_trace(trace)).stages.at(0).sql, trace.stages[0].sql);
}

TEST(Store, OfANewerFormatIsRefused) {
  const ScratchFolder folder;
  const Store store{folder.path()};
  SQLite::Database{folder.path() / "pacer.db", SQLite::OPEN_READWRITE}.exec("PRAGMA user_version = 99");
  EXPECT_THAT(test::complaint([&] { const Store again{folder.path()}; }),
              testing::HasSubstr("a newer pacer"));
}

TEST(Store, KeepsNoWriteAheadLogOnANetworkDisk) {
  const ScratchFolder folder;
  const auto mode_on = [&](Disk disk) {
    return SqliteDatabase{folder.path() / "pacer.db", disk}.text("PRAGMA journal_mode");
  };
  EXPECT_EQ(mode_on(Disk::Local), "wal");
  EXPECT_EQ(mode_on(Disk::Network), "delete");
}

}  // namespace
}  // namespace pacer
