#include "run/script_names.h"

#include <gtest/gtest.h>

#include "support/installation.h"

namespace pacer {
namespace {

struct ScriptNames : testing::Test, Installation {
  std::string key_of(const std::string& path) { return add_program(path).string() + " "; }

  Store store{folder.path() / "home"};
};

TEST_F(ScriptNames, FollowADeployToANewRelease) {
  remember_script(store.history(), key_of("releases/20261201/etl-1.2.0.jar"), "orders");
  EXPECT_EQ(job_of_script(store.history(), key_of("releases/20261226/etl-1.3.0.jar")), "orders");
}

TEST_F(ScriptNames, TellAMovedScriptFromAnotherOfTheSameName) {
  remember_script(store.history(), key_of("orders/main.py"), "orders");
  EXPECT_EQ(job_of_script(store.history(), key_of("billing/main.py")), std::nullopt);
  std::filesystem::remove(environment.absolute("orders/main.py"));
  EXPECT_EQ(job_of_script(store.history(), key_of("jobs/orders/main.py")), "orders");
}

}  // namespace
}  // namespace pacer
