#include "core/failure_text.h"

#include <gmock/gmock.h>

namespace pacer {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Masking, HidesWhatIsNamedOrShapedLikeASecret) {
  for (const char* line :
       {"jdbc:postgresql://db/sales?user=etl&password=hunter22&ssl=true",
        "postgresql://etl:hunter22@db:5432/sales", "spark.hadoop.fs.s3a.secret.key=hunter22",
        "Authorization: Bearer hunter22.hunter22", R"({"api_key": "hunter22 hunter22"})",
        "Map(password -> hunter22)", "job.py --db-password hunter22", "['--token', 'hunter22']",
        "https://a.blob.core.windows.net/c?sv=1&sig=hunter22", "PWD=hunter22;UID=etl",
        "jdbc:oracle:thin:scott/hunter22@db", "(spark.x.password,hunter22)", "Authorization: Token hunter22",
        "dbPasswordValue=hunter22"}) {
    EXPECT_THAT(masked(line), Not(HasSubstr("hunter22"))) << line;
  }
  EXPECT_EQ(masked("key AKIA" + std::string(16, 'Q') + " refused"), "key *** refused");
}

TEST(Masking, LeavesOrdinaryErrorsAlone) {
  for (const char* line :
       {"org.apache.spark.sql.AnalysisException: Path does not exist: s3://lake/sales/day=2026-01-02",
        "Lost task 1.3 in stage 1.0 (TID 6) (10.0.0.1 executor 1): java.lang.OutOfMemoryError",
        "ValueError: tokenizer=None is not supported"}) {
    EXPECT_EQ(masked(line), line);
  }
}

TEST(Masking, HidesTheSecretsOfACommandWhereverTheyShow) {
  const std::vector<std::string> secrets =
      secrets_in({{{"DB_PASSWORD", "first-one"}, {"PWD", "/home/etl"}}},
                 {"spark-submit", "--conf", "my.token=second-one", "--secret", "third-one"});
  EXPECT_EQ(masked("first-one, second-one and third-one in /home/etl", secrets),
            "***, *** and *** in /home/etl");
}

TEST(Masking, CutsALongLineBetweenWords) {
  EXPECT_EQ(masked("value " + std::string(1'000'000, 'x')), "value ...");
}

TEST(FailureText, FindsTheLastErrorRaised) {
  EXPECT_EQ(error_line_in("Exception in thread \"main\" a.b.SparkException: aborted\nCaused by: "
                          "java.io.IOException: full\nbye"),
            "java.io.IOException: full");
  EXPECT_EQ(error_line_in("Traceback:\n  File \"job.py\", line 3\nKeyError: 'day'\n"), "KeyError: 'day'");
  EXPECT_EQ(error_line_in("all is well"), "");
}

TEST(FailureText, TellsTheHeapFromTheContainer) {
  EXPECT_EQ(memory_fault_in("Command exited with code 52"), MemoryFault::Heap);
  EXPECT_EQ(memory_fault_in("Container killed by YARN for exceeding physical memory limits"),
            MemoryFault::Container);
  EXPECT_EQ(memory_fault_in("termination reason: OOMKilled"), MemoryFault::Container);
  EXPECT_EQ(memory_fault_in("worker lost"), MemoryFault::None);
}

}  // namespace
}  // namespace pacer
