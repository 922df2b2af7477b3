#include "config/commands.h"

#include <gmock/gmock.h>

#include <set>

#include "config/targets.h"
#include "support/installation.h"
#include "support/jobs.h"

namespace pacer {
namespace {

using testing::HasSubstr;

struct Commands : testing::Test {
  Installation place;
  RawRequest raw{.environment = place.environment};

  void flag(const std::string& name, const std::string& value) {
    raw.options.set(name, {{value}, "--" + name});
  }

  void configure(const std::string& command, const std::string& toml) {
    replace_file(place.environment.absolute("given.toml"), toml);
    add_config_file(raw, command, place.environment.absolute("given.toml"));
  }

  static std::string help_of(const std::string& command, const std::string& name) {
    const std::vector<OptionKind> options = command_named(command)->options();
    return std::ranges::find(options, name, &OptionKind::name)->help;
  }
};

TEST_F(Commands, EachDeclaresAnOptionOnceWithHelp) {
  for (const CommandKind& command : command_kinds()) {
    std::set<std::string> names;
    for (const OptionKind& option : command.options()) {
      SCOPED_TRACE(command.name + " --" + option.name);
      EXPECT_TRUE(names.insert(option.name).second);
      EXPECT_FALSE(option.help.empty());
      EXPECT_EQ(option.shape == OptionKind::Shape::Flag, option.placeholder.empty());
    }
  }
}

TEST_F(Commands, TheHelpShowsTheRequestsOwnDefaultAndThatCommandsUse) {
  EXPECT_THAT(help_of("backtest", "trials"), HasSubstr("(" + std::to_string(BacktestRequest{}.trials) + ")"));
  EXPECT_THAT(help_of("plan", "max-nodes"), HasSubstr("(100)"));
  EXPECT_THAT(help_of("run", "max-nodes"), HasSubstr("(8)"));
  EXPECT_NE(help_of("cleanup", "run"), help_of("run", "run"));
}

TEST_F(Commands, AFlagWinsOverItsCommandsTableAndThatOverTheTopLevel) {
  flag("deadline", "1h");
  configure(
      "plan",
      "deadline = '2h'\nbudget = 1\nmax_nodes = 7\npolicy = 'fixed'\n[plan]\nbudget = 3\n[run]\nbudget = 9");
  const auto request = parse_as<PlanRequest>("plan", raw);
  EXPECT_EQ(request.goal.deadline, Seconds{3600});
  EXPECT_EQ(request.goal.budget, 3);
  EXPECT_EQ(*request.market.max_nodes, 7);
  EXPECT_THAT(request.market.max_nodes.where, testing::EndsWith("given.toml:3: max_nodes"));
}

TEST_F(Commands, AKeyThatNoCommandTakesIsRefusedWithItsLine) {
  EXPECT_THAT(test::complaint([&] { configure("plan", "\ndedline = '1h'"); }),
              HasSubstr(":2: dedline: there is no such option"));
  EXPECT_THAT(test::complaint([&] { configure("plan", "[runs]\ndeadline = '1h'"); }),
              HasSubstr("runs has no such option"));
}

TEST_F(Commands, OptionsChooseAmongACommandsRequests) {
  const auto parsed = [&](const std::string& command) { return command_named(command)->parse(raw).request; };
  EXPECT_TRUE(is<ListJobsRequest>(parsed("jobs")));
  EXPECT_TRUE(is<ReplayRequest>(parsed("simulate")));
  flag("fluid", "true");
  EXPECT_TRUE(is<FluidRequest>(parsed("simulate")));
  raw.arguments = {"etl"};
  EXPECT_TRUE(is<DescribeJobRequest>(parsed("jobs")));
  flag("forget", "true");
  EXPECT_TRUE(is<EditJobRequest>(parsed("jobs")));
  flag("rename", "other");
  EXPECT_THAT(test::complaint([&] { parsed("jobs"); }), HasSubstr("only one change"));
}

TEST_F(Commands, ATargetIsOneProviderAndOneTopology) {
  configure("run", R"(
    [targets.own]
    provider = "ssh"
    hosts = ["a", "b", "c"]
    [targets.joined]
    provider = "ssh"
    hosts = ["a", "b", "c"]
    resource_manager = "rm:8088/cluster/apps"
    [targets.managed]
    provider = "EMR"
    region = "eu-west-1"
    cluster = "j-1"
    [targets.misspelt]
    provider = "ec2"
    imag = "ami-1")");
  const Target own = target_named("own", raw);
  EXPECT_TRUE(is<SshMachines>(own.machines) && is<OwnCluster>(own.site.topology));
  EXPECT_EQ(own.most_nodes, 2);

  const Target joined = target_named("joined", raw);
  EXPECT_THAT(std::get<ExistingYarn>(joined.site.topology).resource_managers,
              testing::ElementsAre("http://rm:8088"));
  EXPECT_TRUE(submits_from_here(joined));
  EXPECT_EQ(joined.most_nodes, 3);

  const Target managed = target_named("Managed", raw);
  EXPECT_TRUE(is<EmrMachines>(managed.machines) && is<ManagedYarn>(managed.site.topology));
  EXPECT_EQ(managed.surcharge, 0.25);
  EXPECT_THAT(test::complaint([&] { (void)target_named("misspelt", raw); }),
              HasSubstr("imag: a target of ec2 has no such key"));
}

TEST_F(Commands, TheStoreAndTheWebhookComeFromTheEnvironmentThatIsHandedIn) {
  raw.environment.variables = {{"HOME", "/home/a"}, {"PACER_WEBHOOK", "http://hook/secret"}};
  EXPECT_EQ(home_in(raw.environment), "/home/a/.local/share/pacer");
  EXPECT_EQ(parse_as<ResumeRequest>("resume", raw).webhook.url, "http://hook/secret");
  raw.environment.variables["PACER_HOME"] = "store";
  EXPECT_EQ(home_in(raw.environment), place.environment.working_folder / "store");
}

}  // namespace
}  // namespace pacer
