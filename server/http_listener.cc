#include "mhics/server/http_listener.h"

#include <httplib.h>
#include <sys/socket.h>

#include <atomic>
#include <chrono>
#include <future>
#include <semaphore>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/server/access/gate.h"
#include "mhics/server/http_connection.h"

namespace mhics {
namespace {

// No client can send a header with this name.
constexpr const char* kCertificateHeader = "mhics:certificate";

httplib::Headers FixedHeaders() {
  return {{"Allow", "GET"},
          {"Cache-Control", "no-store"},
          {"Content-Security-Policy",
           "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
           "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
           "require-trusted-types-for 'script'"},
          {"Cross-CallOrigin-Resource-Policy", "same-origin"},
          {"Referrer-Policy", "no-referrer"},
          {"X-Content-Type-Options", "nosniff"}};
}

// Accepts no faster than it serves, so that a flood cannot use up the store's file descriptors.
class BoundedPool final : public httplib::ThreadPool {
 public:
  BoundedPool() : ThreadPool(HttpListener::kThreads) {}

  void enqueue(std::function<void()> job) override {
    free_.acquire();
    ThreadPool::enqueue([this, job = std::move(job)] {
      job();
      free_.release();
    });
  }

 private:
  std::counting_semaphore<> free_{HttpListener::kThreads};
};

}  // namespace

std::string_view HttpExchange::path() const { return request_.path; }

std::string HttpExchange::Header(const char* name) const { return request_.get_header_value(name); }

std::string HttpExchange::Parameter(const char* name) const {
  return request_.get_param_value(name);
}

absl::Status HttpExchange::Admit(std::string_view call) const {
  const std::string authorization = Header("Authorization");
  return gate_.Admit({.call = call, .authorization = authorization, .origin = [this] {
                        return CallOrigin{
                            Address{request_.remote_addr, request_.remote_port}.ToString(),
                            Header(kCertificateHeader)};
                      }});
}

void HttpExchange::Reply(int status, std::string_view type, std::string_view body) const {
  response_.status = status;
  if (status == 401) response_.set_header("WWW-Authenticate", "Bearer");
  response_.set_content(body.data(), body.size(), std::string(type) + "; charset=utf-8");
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

class HttpListener::Acceptor final : public httplib::Server {
 public:
  Acceptor(Gate& gate, HttpListener::Handler handler) : gate_(gate), handler_(std::move(handler)) {
    new_task_queue = [] { return new BoundedPool; };
    set_default_headers(FixedHeaders());
    set_tcp_nodelay(true);
    // The library's own choice would share the port with a second server.
    set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      const HttpExchange exchange(gate_, request, response);
      if (request.method == "GET") {
        handler_(exchange);
      } else {
        exchange.ReplyText(405, "only GET is served");
      }
      return HandlerResponse::Handled;
    });
  }

  ~Acceptor() override {
    stopping_ = true;
    if (!accepting_.valid()) return;
    // The library ignores an order to stop that comes before it has begun.
    while (!is_running() &&
           accepting_.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
    }
    stop();
    accepting_.wait();
  }

  // Sets the port, if it was 0.
  bool Open(Address& address) {
    if (address.port == 0) {
      address.port = bind_to_any_port(address.host);
      if (address.port < 0) return false;
    } else if (!bind_to_port(address.host, address.port)) {
      return false;
    }
    ::listen(svr_sock_, SOMAXCONN);  // The library lets only five connections wait.
    accepting_ = std::async(std::launch::async, [this] { listen_after_bind(); });
    return true;
  }

 private:
  bool process_and_close_socket(socket_t socket) override {
    const std::shared_ptr<const Tls> tls = gate_.tls();
    HttpConnection connection(socket, tls == nullptr ? nullptr : tls->context.get(), stopping_);
    const auto prepare = [&connection](httplib::Request& request) {
      request.headers.emplace(kCertificateHeader, connection.Certificate());
      // With these a small request could cost much work.
      request.ranges.clear();
      request.headers.erase("Accept-Encoding");
    };
    bool closed = false;
    return connection.Handshake() &&
           process_request(connection, /*close_connection=*/true, closed, prepare);
  }

  Gate& gate_;
  const HttpListener::Handler handler_;
  std::atomic<bool> stopping_ = false;
  std::future<void> accepting_;
};

absl::StatusOr<std::unique_ptr<HttpListener>> HttpListener::Start(const Address& address,
                                                                  Gate& gate, Handler handler) {
  auto acceptor = std::make_unique<Acceptor>(gate, std::move(handler));
  Address opened = address;
  if (!acceptor->Open(opened)) {
    return absl::UnavailableError(absl::StrCat("cannot serve metrics on ", address.ToString()));
  }
  return std::unique_ptr<HttpListener>(new HttpListener(std::move(opened), std::move(acceptor)));
}

HttpListener::HttpListener(Address address, std::unique_ptr<Acceptor> acceptor)
    : address_(std::move(address)), acceptor_(std::move(acceptor)) {}

HttpListener::~HttpListener() = default;

}  // namespace mhics
