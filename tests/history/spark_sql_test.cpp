#include <gtest/gtest.h>

#include "support/spark_events.h"

namespace pacer {
namespace {

SqlPlace sql_place_in_log(const std::string& query, const std::string& scope) {
  const std::string job = R"({"Event":"SparkListenerJobStart","Properties":{"spark.sql.execution.id":")" +
                          query +
                          R"("},"Stage Infos":[{"Stage ID":2,"Parent IDs":[0,1],"RDD Info":[{"RDD ID":1},)"
                          R"({"Scope":"{\"id\":\"4\",\"name\":\")" +
                          scope + R"(\"}"}]}]})";
  return test::SparkEvents{}.line(job).trace().stages.at(0).sql;
}

TEST(SparkSql, PlacesAStageInItsQuery) {
  EXPECT_EQ(sql_place_in_log("7", "WholeStageCodegen (3)"),
            (SqlPlace{.query = 7, .shuffles_read = 2, .pieces = 8}));
  EXPECT_EQ(sql_place_in_log("7", "Scan parquet sales_monday"), sql_place_in_log("7", "Scan"));
  // Stores hold these bits, so they may never change.
  EXPECT_EQ(sql_place_in_log("7", "Scan").operators, 1U << 20);
  EXPECT_EQ(sql_place_in_log("7", "").operators, 0U);
  for (const char* query : {"", "none", "-1", "4000000000"})
    EXPECT_EQ(sql_place_in_log(query, "Scan"), SqlPlace{});
}

TEST(SparkSql, ChainedApplicationsShareNoQuery) {
  const Trace job{.stages = {{.sql = {.query = 0}}, {}}};
  const Trace both = chained({job, job});
  EXPECT_EQ(both.stages[2].sql.query, 1);
  EXPECT_EQ(both.stages[3].sql.query, -1);
}

}  // namespace
}  // namespace pacer
