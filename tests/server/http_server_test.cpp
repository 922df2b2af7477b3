#include "server/http_server.h"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <future>
#include <list>
#include <mutex>
#include <semaphore>
#include <thread>

#include "core/errors.h"

namespace pacer {
namespace {

/// Sends bytes as they are, which no HTTP library would.
class RawClient {
 public:
  explicit RawClient(int port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const timeval patience{.tv_sec = 30};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const sockaddr_in server{AF_INET, htons(static_cast<uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&server), sizeof server), 0);
  }
  RawClient(const RawClient&) = delete;
  RawClient& operator=(const RawClient&) = delete;
  ~RawClient() { close(socket_); }

  /// False if the server would not take it all.
  bool send(const std::string& bytes) const {
    return ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == static_cast<ssize_t>(bytes.size());
  }
  void end_sending() const { shutdown(socket_, SHUT_WR); }

  /// All that comes until the server closes the connection.
  [[nodiscard]] std::string rest() const {
    std::string text;
    std::array<char, 4096> bytes{};
    while (true) {
      const ssize_t size = recv(socket_, bytes.data(), bytes.size(), 0);
      if (size <= 0) return text;
      text.append(bytes.data(), size);
    }
  }

 private:
  int socket_;
};

class Serving : public testing::Test {
 protected:
  void TearDown() override {
    stops = true;
    running.get();
  }

  static std::string get(const std::string& target) {
    return "GET " + target + " HTTP/1.1\r\nConnection: close\r\n\r\n";
  }

  std::string reply_to(const std::string& bytes) {
    const RawClient client{server.port()};
    client.send(bytes);
    return client.rest();
  }

  HttpRequest understood(const std::string& bytes) {
    EXPECT_THAT(reply_to(bytes), testing::StartsWith("HTTP/1.1 200"));
    const std::scoped_lock lock{mutex};
    return last;
  }

  HttpReply handle(const HttpRequest& request) {
    if (request.path == "/throw") throw std::runtime_error("broken");
    if (request.path == "/huge") return {.body = std::string(size_t{32} << 20, 'x')};
    if (request.path == "/wait") {
      waiting.release();
      answering.wait();
    }
    const std::scoped_lock lock{mutex};
    last = request;
    return {.body = "<" + request.path + ">"};
  }

  static Admission admit(const HttpRequest& head) {
    if (head.path == "/refused") return failure(401, "not you");
    if (head.path == "/unfit") throw std::runtime_error("broken");
    return head.path == "/roomy" ? BodyLimit{size_t{1} << 20} : BodyLimit{};
  }

  static constexpr int most_connections = 8;
  HttpServer server{Listening{}, most_connections};
  std::atomic<bool> stops = false;
  std::counting_semaphore<> waiting{0};
  std::promise<void> may_answer;
  std::shared_future<void> answering = may_answer.get_future();
  std::mutex mutex;
  HttpRequest last;
  std::future<void> running = std::async(std::launch::async, [this] {
    server.run({admit, [this](const HttpRequest& request) { return handle(request); }},
               [this] { return stops.load(); });
  });
};

TEST_F(Serving, DecodesTargets) {
  const struct {
    std::string target;
    std::string path;
    std::vector<std::string> segments;
    std::map<std::string, std::string> query;
  } cases[] = {
      {"/", "/", {}, {}},
      {"/a/", "/a/", {"a", ""}, {}},
      {"/a/b%2Fc+d%20e", "/a/b/c+d e", {"a", "b/c+d e"}, {}},
      {"/a?x=1+2%2B3&y%5Fz=a=b", "/a", {"a"}, {{"x", "1 2+3"}, {"y_z", "a=b"}}},
      {"/a?bare&empty=&&", "/a", {"a"}, {{"empty", ""}}},
      {"/a?x=1&x=2&x=", "/a", {"a"}, {{"x", "2"}}},
      {"/{a}|é?confidence=95%&x=[%2]", "/{a}|é", {"{a}|é"}, {{"confidence", "95%"}, {"x", "[%2]"}}},
      {"*", "", {}, {}},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.target);
    const HttpRequest request = understood(get(c.target));
    EXPECT_EQ(request.target, c.target);
    EXPECT_EQ(request.path, c.path);
    EXPECT_EQ(request.segments, c.segments);
    EXPECT_EQ(request.query, c.query);
  }
}

TEST_F(Serving, PassesOnTheMethodHeadersAndBody) {
  const HttpRequest request =
      understood("POST / HTTP/1.1\r\nHOST: a\r\nHost: b\r\nConnection: close\r\nContent-Length: 2\r\n\r\n{}");
  EXPECT_EQ(request.method, "POST");
  EXPECT_EQ(request.headers.at("host"), "a, b");
  EXPECT_EQ(request.body, "{}");
}

TEST_F(Serving, AnswersRequestsOnOneConnectionInOrder) {
  EXPECT_THAT(reply_to("GET /a HTTP/1.1\r\n\r\n" + get("/b")),
              testing::ContainsRegex("Cache-Control: no-store.*</a>HTTP/1.1 200.*</b>$"));
}

TEST_F(Serving, RefusesWhatIsTooLargeOrMalformed) {
  const std::string post = "POST / HTTP/1.1\r\nConnection: close\r\nContent-Length: ";
  EXPECT_EQ(understood(post + "65536\r\n\r\n" + std::string(65536, 'x')).body.size(), 65536U);
  EXPECT_THAT(reply_to(post + "65537\r\n\r\n"), testing::StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(reply_to("GET / HTTP/1.1\r\nLong: " + std::string(17000, 'x')),
              testing::StartsWith("HTTP/1.1 431"));
  EXPECT_THAT(reply_to("hello there\r\n\r\n"), testing::StartsWith("HTTP/1.1 400"));
}

TEST_F(Serving, SaysNothingToAClientThatGivesUp) {
  const RawClient client{server.port()};
  client.send("GET / HT");
  client.end_sending();
  EXPECT_EQ(client.rest(), "");
}

TEST_F(Serving, OutlivesAHandlerThatThrows) {
  EXPECT_EQ(reply_to(get("/throw")), "");
  EXPECT_EQ(reply_to(get("/unfit")), "");
  EXPECT_EQ(understood(get("/a")).path, "/a");
}

TEST_F(Serving, TakesEachRequestsOwnLimitOfBody) {
  const std::string post = "POST /roomy HTTP/1.1\r\nConnection: close\r\n";
  const std::string mebibyte(size_t{1} << 20, 'x');
  EXPECT_EQ(understood(post + "Content-Length: 1048576\r\n\r\n" + mebibyte).body.size(), mebibyte.size());
  EXPECT_THAT(reply_to(post + "Content-Length: 1048577\r\n\r\n"),
              testing::ContainsRegex("^HTTP/1.1 413.*over 1024 KiB.*remedy"));

  const std::string chunks = post + "Transfer-Encoding: chunked\r\n\r\n100000\r\n" + mebibyte + "\r\n";
  EXPECT_EQ(understood(chunks + "0\r\n\r\n").body.size(), mebibyte.size());
  EXPECT_THAT(reply_to(chunks + "1\r\nx\r\n0\r\n\r\n"), testing::StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(reply_to(chunks + "1;" + mebibyte), testing::StartsWith("HTTP/1.1 413"));
}

TEST_F(Serving, RefusesFromTheHeadersAndTakesNoBodyForARequest) {
  const std::string head = "POST /refused HTTP/1.1\r\nContent-Length: ";
  EXPECT_THAT(reply_to(head + "10\r\n\r\n"), testing::StartsWith("HTTP/1.1 401"));
  EXPECT_THAT(reply_to(head + std::to_string(get("/a").size()) + "\r\n\r\n" + get("/a")),
              testing::EndsWith("}"));
  EXPECT_THAT(reply_to(head + "0\r\n\r\n" + get("/a")), testing::ContainsRegex("^HTTP/1.1 401.*</a>$"));
}

TEST_F(Serving, LetsARefusedClientFinishSendingAndReadWhy) {
  const RawClient client{server.port()};
  const std::string body(size_t{32} << 20, 'x');  // More than the sockets' buffers hold.
  EXPECT_TRUE(
      client.send("POST / HTTP/1.1\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body));
  EXPECT_THAT(client.rest(), testing::StartsWith("HTTP/1.1 413"));
}

TEST_F(Serving, ClosesTheLongestIdleConnectionForOneOverTheLimit) {
  std::list<RawClient> idle;
  for (int i = 0; i < most_connections; ++i) idle.emplace_back(server.port());
  EXPECT_EQ(understood(get("/a")).path, "/a");
  idle.front().send(get("/b"));
  EXPECT_EQ(idle.front().rest(), "");
  idle.back().send(get("/c"));
  EXPECT_THAT(idle.back().rest(), testing::EndsWith("</c>"));
}

TEST_F(Serving, TurnsAwayAConnectionOverTheLimitWhileAllAreBusy) {
  std::list<RawClient> busy;
  for (int i = 0; i < most_connections; ++i) {
    busy.emplace_back(server.port()).send(get("/wait"));
    waiting.acquire();
  }
  EXPECT_THAT(reply_to(get("/a")), testing::StartsWith("HTTP/1.1 503"));
  may_answer.set_value();
  for (const RawClient& client : busy) EXPECT_THAT(client.rest(), testing::EndsWith("</wait>"));
  EXPECT_EQ(understood(get("/b")).path, "/b");
}

TEST_F(Serving, AnswersOthersWhileAHandlerWaitsAndLetsItFinishAtTheStop) {
  const RawClient patient{server.port()};
  patient.send("GET /wait HTTP/1.1\r\n\r\n");
  waiting.acquire();
  EXPECT_EQ(understood(get("/a")).path, "/a");
  stops = true;
  EXPECT_EQ(running.wait_for(std::chrono::milliseconds{600}), std::future_status::timeout);
  may_answer.set_value();
  EXPECT_THAT(patient.rest(), testing::EndsWith("</wait>"));
}

TEST_F(Serving, StopsWithoutWaitingForClientsThatNeitherSendNorRead) {
  const RawClient silent{server.port()};
  const RawClient deaf{server.port()};
  deaf.send(get("/huge"));
  EXPECT_EQ(understood(get("/a")).path, "/a");
  stops = true;
  EXPECT_EQ(running.wait_for(std::chrono::seconds{8}), std::future_status::ready);
}

TEST_F(Serving, KeepsItsPortToItself) {
  EXPECT_THROW(HttpServer{Listening{.port = server.port()}}, ServiceError);
}

}  // namespace
}  // namespace pacer
