#include "engine/spark_executors.h"

#include <gmock/gmock.h>

#include "core/text.h"
#include "engine/yarn_command.h"
#include "support/jobs.h"

namespace pacer {
namespace {

const InstanceType eight_by_32 = {.name = "m5.2xlarge", .vcpus = 8, .memory_gib = 32};

SparkCommand submitting(const std::string& line) { return SparkCommand{split("spark-submit " + line, ' ')}; }

SizedExecutor shape_of_line(const std::string& line, Scheduler scheduler, int logged_slots = 0,
                            const InstanceType& node = eight_by_32) {
  return executor_shape(submitting(line), {.node = node, .part = node, .logged_slots = logged_slots},
                        scheduler);
}

}  // namespace

TEST(ExecutorShape, KeepsWhatTheOwnerSetAndFillsTheNodeWithTheRest) {
  using enum Scheduler;
  const struct {
    const char* line;
    Scheduler scheduler;
    int logged_slots, cores, heap_mb, slots;
  } cases[] = {
      // 80% of 32 GiB is 26214 MiB.
      {"a.jar", Standalone, 0, 8, 23831, 8},
      {"a.py", OwnYarn, 0, 8, 18724, 8},
      {"--executor-cores 2 a.jar", Standalone, 0, 2, 5957, 8},
      {"a.jar", SiteYarn, 0, 1, 1024, 8},
      {"--executor-memory 2g a.jar", Standalone, 0, 8, 2048, 8},
      {"--executor-memory 2g a.jar", Standalone, 4, 4, 2048, 8},
      {"--executor-memory 2g a.jar", OwnYarn, 4, 1, 2048, 8},
      {"--master yarn --executor-memory 6g a.jar", Standalone, 0, 1, 6144, 5},
      {"--executor-cores 2 --executor-memory 12g a.jar", Standalone, 0, 2, 12288, 4},
      {"--executor-cores 2 --executor-memory 10g a.jar", OwnYarn, 0, 2, 10240, 4},
      {"--executor-cores 5 --executor-memory 1g -c spark.task.cpus=2 a.jar", Standalone, 0, 5, 1024, 2},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.line);
    const SizedExecutor shape = shape_of_line(c.line, c.scheduler, c.logged_slots);
    EXPECT_EQ(shape.cores, c.cores);
    EXPECT_EQ(shape.heap_mb, c.heap_mb);
    EXPECT_EQ(shape.slots_on(eight_by_32), c.slots);
  }
}

TEST(ExecutorShape, IsSparksOwnWhereTheMemoryIsNotKnown) {
  EXPECT_THAT(shape_of_line("a.py", Scheduler::Standalone, 0, {.vcpus = 2}).chosen, testing::IsEmpty());
  EXPECT_EQ(shape_of_line("a.py", Scheduler::OwnYarn, 0, {.vcpus = 2}).cores, 1);
}

TEST(ExecutorShape, SizesAContainerAsSparkDoes) {
  const std::string line =
      "--executor-memory 10g -c spark.memory.offHeap.enabled=true -c spark.memory.offHeap.size=1073741824 -c "
      "spark.executor.pyspark.memory=512 -c spark.executor.memoryOverheadFactor=0.2 a.py";
  const Containers containers = containers_for(submitting(line), shape_of_line(line, Scheduler::OwnYarn), {});
  EXPECT_EQ(containers.each_mb, 10240 + 1024 + 512 + 2048);
  EXPECT_EQ(containers.per_node(eight_by_32), 2);
}

TEST(ExecutorShape, IsRefusedIfNoTaskCouldStart) {
  const auto refusal = [](const std::string& line) {
    return test::complaint([&] { check_fits(shape_of_line(line, Scheduler::Standalone), eight_by_32); });
  };
  EXPECT_THAT(refusal("--executor-cores 16 a.py"), testing::HasSubstr("--node-cores 16"));
  EXPECT_THAT(refusal("--executor-cores 1 -c spark.task.cpus=2 a.py"),
              testing::HasSubstr("--executor-cores"));
  EXPECT_THAT(refusal("--executor-memory 32g a.py"), testing::HasSubstr("m5.2xlarge has 32 GiB"));
  EXPECT_THAT(refusal("--executor-memory 1.5g a.py"), testing::HasSubstr("1536m"));
}

}  // namespace pacer
