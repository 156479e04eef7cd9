#include "mhics/server/http/http_listener.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http.hpp>
#include <charconv>
#include <chrono>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "mhics/server/access/gate.h"

namespace mhics {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;

constexpr size_t kMaxRequestBytes = 32 << 10;
constexpr size_t kReplyPartBytes = 1 << 20;
// For the handshake and the request together, and then for each part of the reply.
constexpr std::chrono::seconds kClientTimeout(5);
constexpr std::chrono::milliseconds kStopCheckInterval(50);

constexpr std::pair<const char*, const char*> kFixedHeaders[] = {
    {"Allow", "GET"},
    {"Cache-Control", "no-store"},
    {"Connection", "close"},
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
     "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"}};

std::pair<std::string, std::string> SplitOnce(const std::string& text, char separator) {
  return absl::StrSplit(text, absl::MaxSplits(separator, 1));
}

// A % without two hexadecimal digits stands for itself.
std::string PercentDecode(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const bool escape = text[i] == '%' && i + 2 < text.size() &&
                        std::from_chars(&text[i + 1], &text[i] + 3, byte, 16).ptr == &text[i] + 3;
    decoded += escape ? static_cast<char>(byte) : text[i];
    if (escape) i += 2;
  }
  return decoded;
}

}  // namespace

struct HttpExchange::Messages {
  CallOrigin origin;
  http::request<http::empty_body> request;
  std::string path;   // Decoded.
  std::string query;  // Not decoded.
  http::response<http::string_body> response;
};

std::string_view HttpExchange::path() const { return messages_.path; }

std::string HttpExchange::Header(const char* name) const {
  return std::string(messages_.request[name]);
}

std::string HttpExchange::Parameter(const char* name) const {
  for (const absl::string_view parameter : absl::StrSplit(messages_.query, '&')) {
    const auto [key, value] = SplitOnce(absl::StrReplaceAll(parameter, {{"+", " "}}), '=');
    if (PercentDecode(key) == name) return PercentDecode(value);
  }
  return "";
}

bool HttpExchange::IsAddressedTo(std::span<const std::string> names) const {
  const std::string header = Header("Host");
  absl::StatusOr<Address> named = ParseAddress(header);
  if (!named.ok()) named = ParseAddress(header + ":80");
  if (!named.ok()) return false;
  return absl::EqualsIgnoreCase(named->host, "localhost") ||
         std::ranges::any_of(names, [&](const std::string& own) {
           const bool every_address = own == "0.0.0.0" || own == "::";
           return every_address ? named->IsNumeric() : absl::EqualsIgnoreCase(named->host, own);
         });
}

absl::Status HttpExchange::Admit(std::string_view call) const {
  const std::string authorization = Header("Authorization");
  return gate_.Admit({.call = call, .authorization = authorization, .origin = [this] {
                        return messages_.origin;
                      }});
}

void HttpExchange::Reply(int status, std::string_view type, std::string_view body) const {
  http::response<http::string_body>& response = messages_.response;
  response.result(status);
  for (const auto& [name, value] : kFixedHeaders) response.set(name, value);
  if (status == 401) response.set("WWW-Authenticate", "Bearer");
  response.set("Content-Type", std::string(type) + "; charset=utf-8");
  response.content_length(body.size());
  if (messages_.request.method() != http::verb::head) response.body() = body;
}

void HttpExchange::ReplyText(int status, std::string_view line) const {
  Reply(status, "text/plain", std::string(line) + "\n");
}

int HttpStatus(const absl::Status& failure) {
  if (absl::IsInvalidArgument(failure) || absl::IsFailedPrecondition(failure)) return 400;
  if (absl::IsUnauthenticated(failure)) return 401;
  if (absl::IsPermissionDenied(failure)) return 403;
  if (absl::IsNotFound(failure)) return 404;
  return absl::IsResourceExhausted(failure) ? 429 : 500;
}

// One accepted socket, for one thread. Asio's blocking calls have no timeout, so it starts
// asynchronous ones, and runs an event loop of its own until each ends.
class HttpListener::Connection {
 public:
  // `socket` stays the caller's. Throws if there are no descriptors for the event loop.
  Connection(const HttpListener& listener, int socket)
      : listener_(listener), socket_(loop_, asio::ip::tcp::v6(), socket) {}
  ~Connection() { socket_.release(error_); }

  void Serve() {
    const asio::ip::tcp::endpoint peer = socket_.remote_endpoint(error_);
    messages_.origin.peer = Address{peer.address().to_string(), peer.port()}.ToString();
    const std::shared_ptr<const Tls> tls = listener_.gate_.tls();
    if (tls == nullptr) return Exchange(socket_);

    SSL_CTX_up_ref(tls->context.get());
    asio::ssl::context context(tls->context.get());
    asio::ssl::stream<asio::ip::tcp::socket&> stream(socket_, context);
    if (!Await([&](auto done) { stream.async_handshake(stream.server, done); })) {
      if (error_.category() == asio::error::get_ssl_category() &&
          ERR_GET_REASON(error_.value()) == SSL_R_HTTP_REQUEST) {
        Write(socket_, "HTTP/1.0 400 Bad Request\r\n\r\nthis port uses TLS: write https://\n");
      }
      return;
    }
    if (const X509* certificate = SSL_get0_peer_certificate(stream.native_handle())) {
      messages_.origin.certificate = CertificateSubject(*certificate);
    }
    Exchange(stream);
    // Sends close_notify, without waiting for the client's.
    SSL_set_shutdown(stream.native_handle(), SSL_RECEIVED_SHUTDOWN);
    if (!error_) Await([&](auto done) { stream.async_shutdown(done); });
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Whether the operation that `start` begins succeeds, before the deadline and the listener's
  // stop. One that does not is still pending, so the loop must not run again.
  template <typename Start>
  bool Await(Start start) {
    error_ = asio::error::timed_out;
    start([this](const boost::system::error_code& error, size_t bytes = 0) {
      error_ = error;
      transferred_ = bytes;
    });
    loop_.restart();
    do {
      loop_.run_for(kStopCheckInterval);
    } while (!loop_.stopped() && !listener_.stopping_ && Clock::now() < deadline_);
    return !error_;
  }

  template <typename Stream>
  void Write(Stream& stream, std::string_view bytes) {
    for (asio::const_buffer rest = asio::buffer(bytes); rest.size() > 0; rest += transferred_) {
      deadline_ = Clock::now() + kClientTimeout;
      const asio::const_buffer part = asio::buffer(rest, kReplyPartBytes);
      if (!Await([&](auto done) { asio::async_write(stream, part, done); })) return;
    }
  }

  template <typename Stream>
  void Exchange(Stream& stream) {
    // Beast's own header limit forgets the fields that it has parsed, so the buffer is the bound.
    std::array<char, kMaxRequestBytes> bytes{};
    http::request_parser<http::empty_body> parser;
    parser.header_limit(kMaxRequestBytes);
    boost::system::error_code fault = http::error::need_more;
    for (size_t read = 0, parsed = 0; fault == http::error::need_more && read < bytes.size();) {
      if (!Await([&](auto done) { stream.async_read_some(asio::buffer(bytes) + read, done); })) {
        return;
      }
      read += transferred_;
      fault.clear();
      parsed += parser.put(asio::buffer(bytes, read) + parsed, fault);
    }
    messages_.request = parser.release();
    Respond(/*well_formed=*/!fault);
    Write(stream, (std::ostringstream() << messages_.response).str());
  }

  void Respond(bool well_formed) {
    const HttpExchange exchange(listener_.gate_, messages_);
    if (!well_formed) return exchange.ReplyText(400, "the request is malformed, or over 32 KiB");
    if (messages_.request.method() != http::verb::get) {
      return exchange.ReplyText(405, "only GET is served");
    }
    const auto [path, query] = SplitOnce(std::string(messages_.request.target()), '?');
    messages_.path = PercentDecode(path);
    messages_.query = query;
    try {
      listener_.handler_(exchange);
    } catch (const std::exception& failure) {
      exchange.ReplyText(500, failure.what());
    }
  }

  const HttpListener& listener_;
  asio::io_context loop_;
  asio::ip::tcp::socket socket_;
  Clock::time_point deadline_ = Clock::now() + kClientTimeout;
  boost::system::error_code error_;  // This and the next are of the last operation.
  size_t transferred_ = 0;
  HttpExchange::Messages messages_;
};

absl::Status HttpListener::Start() {
  return port_->Listen(kThreads, [this, &port = *port_](int socket) {
    try {
      Connection(*this, socket).Serve();
    } catch (const std::exception& failure) {
      port.WarnCannotAccept(failure.what());
    }
    // Closing with unread input would reset the connection, and could lose the reply.
    shutdown(socket, SHUT_WR);
    recv(socket, nullptr, kMaxRequestBytes, MSG_TRUNC | MSG_DONTWAIT);
    close(socket);
  });
}

}  // namespace mhics
