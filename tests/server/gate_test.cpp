#include "server/gate.h"

#include <gtest/gtest.h>

#include "core/text.h"

namespace pacer {
namespace {

const std::string a_drivers_path = "/api/v1/drivers/0123456789abcdef0123456789ABCDEF";

/// The status of the refusal, or the KiB of body that may follow.
std::string verdict_of_gate(const Gate& gate, const std::string& method, const std::string& path,
                            std::map<std::string, std::string> headers) {
  const Admission admission = gate.admit({.method = method,
                                          .headers = std::move(headers),
                                          .path = path,
                                          .segments = split(path.substr(1), '/')});
  if (const auto* refusal = std::get_if<HttpReply>(&admission)) return std::to_string(refusal->status);
  return std::to_string(std::get<BodyLimit>(admission).bytes >> 10) + " KiB";
}

TEST(Gate, LetsEachTokenGoItsOwnWay) {
  const struct {
    std::string method, path, token, verdict;
  } cases[] = {
      {"POST", a_drivers_path, "plugin", "4096 KiB"},
      {"POST", a_drivers_path, "full", "4096 KiB"},
      {"POST", a_drivers_path, "other", "401"},
      {"GET", a_drivers_path, "plugin", "403"},
      {"POST", a_drivers_path + "/more", "plugin", "403"},
      {"POST", "/api/v1/drivers/0123", "plugin", "403"},
      {"POST", "/api/v1/drivers/0123", "full", "64 KiB"},
      {"POST", "/api/v1/hook", "plugin", "403"},
      {"POST", "/api/v1/hook", "full", "64 KiB"},
      {"GET", "/metrics", "plugin", "403"},
      {"GET", "/healthz", "other", "0 KiB"},
  };
  const Gate gate{{}, {.full = "full", .plugin = "plugin"}};
  for (const auto& c : cases) {
    SCOPED_TRACE(c.method + " " + c.path + " " + c.token);
    EXPECT_EQ(verdict_of_gate(gate, c.method, c.path,
                              {{"host", "localhost"}, {"authorization", "Bearer " + c.token}}),
              c.verdict);
  }
}

TEST(Gate, BelievesAUsersNameOnlyFromATrustedProxy) {
  const Gate gate{{}, {}, {.proxies = {"10.1.0.0/16", "fd00::7"}, .operators = {"ada"}}};
  const auto role_of = [&](const std::string& peer, const std::string& user) {
    const std::optional<Caller> caller =
        gate.caller_of({.headers = {{"x-forwarded-user", user}}, .peer = peer});
    return caller ? name_of(caller->access) : "none";
  };
  EXPECT_EQ(role_of("10.1.2.3", "Ada"), "operate");
  EXPECT_EQ(role_of("::ffff:10.1.2.3", "bob"), "view");
  EXPECT_EQ(role_of("fd00::7", "bob"), "view");
  EXPECT_EQ(role_of("10.2.0.1", "ada"), "none");
  EXPECT_EQ(role_of("10.1.2.3", "ada, bob"), "none");
  EXPECT_THROW((Gate{{}, {}, {.proxies = {"proxy.example"}}}), InputError);
}

TEST(Gate, OpensNothingForATokenThatIsNotSet) {
  EXPECT_EQ(verdict_of_gate({{}, {.full = "full"}}, "POST", a_drivers_path,
                            {{"host", "localhost"}, {"authorization", "Bearer "}}),
            "401");
}

TEST(Gate, ChecksTheHostOnLoopbackAndTheOriginEverywhere) {
  const TlsFiles files;
  const struct {
    Listening listening;
    std::string host, origin;
    bool is_admitted;
  } cases[] = {
      {{}, "LocalHost:1", "http://localhost:1", true},
      {{}, "localhost:1", "https://localhost:1", false},
      {{}, "localhost:1@site.example", "", false},
      {{}, "site.example", "", false},
      {{"127.0.0.9"}, "127.0.0.9:1", "", true},
      {{"127.0.0.9"}, "site.example", "", false},
      {{"::1"}, "[::1]:1", "http://[::1]:1", true},
      {{"::1"}, "[::2]:1", "", false},
      {{"localhost", 0, files}, "localhost", "https://localhost", true},
      {{"localhost", 0, files}, "site.example", "", false},
      {{"0.0.0.0"}, "pacer.example:1", "http://pacer.example:1", true},
      {{"0.0.0.0"}, "pacer.example", "https://pacer.example", true},
      {{"0.0.0.0"}, "pacer.example:1", "http://pacer.example:2", false},
      {{"::", 0, files}, "pacer.example", "https://pacer.example", true},
      {{"::", 0, files}, "pacer.example", "http://pacer.example", false},
      {{"::", 0, files}, "pacer.example", "https://site.example", false},
      {{"::", 0, files}, "pacer.example", "null", false},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.listening.address + " " + c.host + " " + c.origin);
    std::map<std::string, std::string> headers = {{"host", c.host}, {"authorization", "Bearer full"}};
    if (!c.origin.empty()) headers["origin"] = c.origin;
    EXPECT_EQ(verdict_of_gate({c.listening, {"full"}}, "GET", "/metrics", headers),
              c.is_admitted ? "64 KiB" : "403");
  }
}

}  // namespace
}  // namespace pacer
