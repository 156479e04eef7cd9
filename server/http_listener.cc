#include "mhics/server/http_listener.h"

#include <civetweb.h>

#include <array>
#include <chrono>
#include <future>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"

namespace mhics {
namespace {

// A caller that stops sending or reading keeps its thread for this long.
constexpr const char* kPatienceMs = "5000";

constexpr const char* kFixedHeaders =
    "Allow: GET\r\n"
    "Cache-Control: no-store\r\n"
    "Connection: close\r\n"
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "X-Content-Type-Options: nosniff\r\n";

std::string_view OrEmpty(const char* text) { return text == nullptr ? "" : text; }

}  // namespace

std::string_view HttpExchange::method() const {
  return OrEmpty(mg_get_request_info(connection_)->request_method);
}

std::string_view HttpExchange::path() const {
  return OrEmpty(mg_get_request_info(connection_)->local_uri);
}

std::string_view HttpExchange::Header(const char* name) const {
  return OrEmpty(mg_get_header(connection_, name));
}

std::string HttpExchange::Parameter(const char* name) const {
  const std::string_view query = OrEmpty(mg_get_request_info(connection_)->query_string);
  std::string value(query.size() + 1, '\0');
  const int size = mg_get_var(query.data(), query.size(), name, value.data(), value.size());
  value.resize(size < 0 ? 0 : static_cast<size_t>(size));
  return value;
}

void HttpExchange::Reply(int status, std::string_view type, std::string_view body) const {
  const std::string head =
      absl::StrCat("HTTP/1.1 ", status, " ", mg_get_response_code_text(connection_, status), "\r\n",
                   kFixedHeaders, "Content-Type: ", std::string(type),
                   "; charset=utf-8\r\nContent-Length: ", body.size(), "\r\n\r\n");
  if (mg_write(connection_, head.data(), head.size()) > 0 && method() != "HEAD") {
    mg_write(connection_, body.data(), body.size());
  }
}

void HttpExchange::ReplyText(int status, std::string_view line) const {
  Reply(status, "text/plain", std::string(line) + "\n");
}

absl::StatusOr<std::unique_ptr<HttpListener>> HttpListener::Start(const Address& address,
                                                                  Handler handler) {
  static std::once_flag once;
  std::call_once(once, [] { mg_init_library(0); });

  std::unique_ptr<HttpListener> listener(new HttpListener(address, std::move(handler)));
  const std::string port = address.ToString();
  const std::string threads = absl::StrCat(kThreads);
  std::array<const char*, 9> options = {
      "listening_ports", port.c_str(),  "num_threads", threads.c_str(), "request_timeout_ms",
      kPatienceMs,       "tcp_nodelay", "1",           nullptr};
  const mg_callbacks callbacks = {.begin_request = Serve};
  listener->context_ = mg_start(&callbacks, listener.get(), options.data());
  mg_server_port opened{};
  if (listener->context_ == nullptr || mg_get_server_ports(listener->context_, 1, &opened) != 1) {
    return absl::UnavailableError(absl::StrCat("cannot serve metrics on ", port));
  }
  listener->address_.port = opened.port;
  return listener;
}

HttpListener::HttpListener(Address address, Handler handler)
    : address_(std::move(address)), handler_(std::move(handler)) {}

// The accepting thread looks for the order to stop only every two seconds, or when someone
// connects.
HttpListener::~HttpListener() {
  if (context_ == nullptr) return;
  const std::future<void> stopped = std::async(std::launch::async, [this] { mg_stop(context_); });
  while (stopped.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    Knock(address_);
  }
}

int HttpListener::Serve(mg_connection* connection) {
  const HttpExchange exchange(connection);
  if (exchange.method() == "GET") {
    static_cast<const HttpListener*>(mg_get_user_data(mg_get_context(connection)))
        ->handler_(exchange);
  } else {
    exchange.ReplyText(405, "only GET is served");
  }
  return 1;  // Answered: the library's own file server never sees a request.
}

}  // namespace mhics
