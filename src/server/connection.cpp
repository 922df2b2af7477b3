#include "server/connection.h"

#include <fmt/core.h>
#include <poll.h>

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/url/grammar/hexdig_chars.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <limits>
#include <sstream>

#include "core/text.h"

namespace pacer {
namespace {

namespace http = boost::beast::http;
namespace urls = boost::urls;

constexpr unsigned largest_header = 16 << 10;
/// Beast reads no more at a time than its buffer has room for.
constexpr size_t bytes_per_read = size_t{32} << 10;

/// For a request's headers to arrive, for its body, and for a whole reply to be taken.
constexpr std::chrono::seconds client_patience{10};

/// People write ?confidence=95% for curl, and browsers leave | and ^ as they are. Boost.URL refuses both.
std::string with_strays_escaped(const std::string& target) {
  const auto is_digit_at = [&](size_t at) {
    return at < target.size() && urls::grammar::hexdig_chars(target[at]);
  };
  std::string escaped;
  for (size_t at = 0; at < target.size(); ++at) {
    const char letter = target[at];
    const bool opens_escape = letter == '%' && is_digit_at(at + 1) && is_digit_at(at + 2);
    if (opens_escape || urls::pchars(letter) || letter == '/' || letter == '?')
      escaped += letter;
    else
      escaped += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return escaped;
}

std::map<std::string, std::string> query_of(const urls::url_view& url) {
  urls::encoding_opts as_in_forms;
  as_in_forms.space_as_plus = true;
  std::map<std::string, std::string> query;
  for (const urls::param_pct_view parameter : url.encoded_params()) {
    if (!parameter.has_value) continue;
    std::string& value = query[parameter.key.decode(as_in_forms)];
    if (!parameter.value.empty()) value = parameter.value.decode(as_in_forms);
  }
  return query;
}

HttpRequest head_of(const http::request_header<>& message) {
  HttpRequest request{.method = std::string{message.method_string()},
                      .target = std::string{message.target()}};
  // A header that comes twice matches nothing that is checked.
  for (const auto& field : message) {
    const auto [header, is_first] = request.headers.try_emplace(lower(std::string{field.name_string()}));
    header->second += (is_first ? "" : ", ") + std::string{field.value()};
  }

  const std::string target = with_strays_escaped(request.target);
  const auto url = urls::parse_origin_form(target);
  if (!url) return request;  // Such as `*`: it has no path, and so matches no route.
  request.path = url->path();
  for (const std::string& segment : url->segments()) request.segments.push_back(segment);
  request.query = query_of(*url);
  return request;
}

/// In one piece, which TLS then sends in as few records as it can.
std::string bytes_of(const HttpReply& reply, bool keep_alive) {
  http::response<http::string_body> message{static_cast<http::status>(reply.status), 11, reply.body};
  for (const auto& [name, value] : reply.headers) message.set(name, value);
  message.set("Cache-Control", "no-store");
  message.set("X-Content-Type-Options", "nosniff");
  message.set("Referrer-Policy", "no-referrer");
  message.keep_alive(keep_alive);
  message.prepare_payload();
  std::ostringstream bytes;
  bytes << message;
  return std::move(bytes).str();
}

HttpReply too_many_connections() { return failure(503, "there are too many connections", "try again later"); }

}  // namespace

Connection::Connection(boost::asio::ip::tcp::socket socket, boost::asio::ssl::context* tls,
                       const Handlers& handlers)
    : channel_(std::move(socket), tls), handlers_(handlers) {
  buffer_.max_size(bytes_per_read);  // A chunk's header has no other limit.
  buffer_.reserve(bytes_per_read);
}

void Connection::start() {
  channel_.tcp().expires_after(client_patience);
  channel_.greet([self = shared_from_this()](const ErrorCode& error) {
    if (!error) self->receive_head();
    if (Channel::is_plain_http(error))
      self->send(failure(400, "this port speaks only TLS", "start the address with https://"), false);
  });
}

void Connection::receive_head() {
  parser_.emplace();
  parser_->header_limit(largest_header);
  parser_->body_limit(std::numeric_limits<uint64_t>::max());  // Until the headers have told.
  channel_.tcp().expires_after(client_patience);
  http::async_read_header(channel_, buffer_, *parser_,
                          [self = shared_from_this()](const ErrorCode& error, size_t /*bytes*/) {
                            if (!self->takes_more_ || !self->is_open()) return;
                            if (error) return self->refuse_unread(error);
                            self->consider_head();
                          });
}

void Connection::consider_head() try {
  if (is_turned_away_) return send(too_many_connections(), false);
  request_ = head_of(parser_->get());
  request_.peer = channel_.tcp().socket().remote_endpoint().address().to_string();
  request_.has_gone = [socket = channel_.tcp().socket().native_handle()] {
    pollfd hangup{.fd = socket, .events = POLLRDHUP};
    return poll(&hangup, 1, 0) > 0;
  };
  const Admission admission = handlers_.admit(request_);
  if (const auto* refusal = std::get_if<HttpReply>(&admission))
    return send(*refusal, parser_->is_done() && parser_->keep_alive());

  limit_ = std::get<BodyLimit>(admission);
  if (parser_->content_length().value_or(0) > limit_.bytes) return refuse_unread(http::error::body_limit);
  idle_since_ = Time::max();
  if (parser_->is_done()) return start_handler();
  receive_body();
} catch (const std::exception&) {
  close();
}

void Connection::receive_body() {
  parser_->body_limit(limit_.bytes);  // For one that comes in chunks.
  channel_.tcp().expires_after(client_patience);
  http::async_read(channel_, buffer_, *parser_,
                   [self = shared_from_this()](const ErrorCode& error, size_t /*bytes*/) {
                     if (!self->takes_more_) return;
                     if (error) return self->refuse_unread(error);
                     self->request_.body = std::move(self->parser_->get().body());
                     self->start_handler();
                   });
}

/// Nothing is said to a client that has gone, or is too slow.
void Connection::refuse_unread(const ErrorCode& error) {
  const bool has_gone = error == http::error::end_of_stream || error == http::error::partial_message;
  const bool is_parsers = error.category() == ErrorCode{http::error::bad_method}.category();
  if (error == http::error::body_limit || error == http::error::buffer_overflow) {
    send(failure(413, fmt::format("the body is over {} KiB", limit_.bytes >> 10), "send less at a time"),
         false);
  } else if (error == http::error::header_limit) {
    send(failure(431, fmt::format("the headers are over {} KiB", largest_header >> 10), "send fewer"), false);
  } else if (is_parsers && !has_gone) {
    send(failure(400, "the request is malformed", "speak HTTP/1.1"), false);
  }
}

/// A handler may block for minutes, as the hook's does, so it gets a thread.
void Connection::start_handler() try {
  handler_ = std::jthread{[self = shared_from_this(), server = channel_.get_executor()]() mutable {
    std::optional<HttpReply> reply;
    try {
      reply = self->handlers_.handle(std::exchange(self->request_, {}));
    } catch (const std::exception&) {
      reply.reset();
    }
    // The connection is moved along, since a thread cannot destroy what must join it.
    boost::asio::post(server, [connection = std::move(self), answer = std::move(reply)] {
      connection->handler_.join();
      if (answer) connection->send(*answer, connection->parser_->keep_alive());
    });
  }};
} catch (const std::system_error&) {
  send(too_many_connections(), false);
}

void Connection::send(const HttpReply& reply, bool keep_alive) {
  const auto bytes = std::make_shared<std::string>(bytes_of(reply, keep_alive));
  channel_.tcp().expires_after(client_patience);
  boost::asio::async_write(
      channel_, boost::asio::buffer(*bytes),
      [self = shared_from_this(), bytes, keep_alive](const ErrorCode& error, size_t /*sent*/) {
        if (error || !self->takes_more_) return;
        self->idle_since_ = std::chrono::steady_clock::now();
        if (keep_alive) return self->receive_head();
        self->channel_.end_sending([self] { self->discard_the_rest(); });
      });
}

/// To close with bytes unread is to reset the connection, and a client that is still sending would never read
/// why. This ends when the client closes, or the time for the reply is up.
void Connection::discard_the_rest() {
  buffer_.clear();
  channel_.tcp().async_read_some(buffer_.prepare(bytes_per_read),
                                 [self = shared_from_this()](const ErrorCode& error, size_t /*bytes*/) {
                                   if (!error && self->takes_more_) self->discard_the_rest();
                                 });
}

}  // namespace pacer
