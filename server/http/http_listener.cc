#include "mhics/server/http/http_listener.h"

#include <httplib.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "absl/strings/match.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/access/gate.h"
#include "mhics/server/http/http_connection.h"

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
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"Referrer-Policy", "no-referrer"},
          {"X-Content-Type-Options", "nosniff"}};
}

}  // namespace

std::string_view HttpExchange::path() const { return request_.path; }

std::string HttpExchange::Header(const char* name) const { return request_.get_header_value(name); }

std::string HttpExchange::Parameter(const char* name) const {
  return request_.get_param_value(name);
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

// The HTTP library only parses requests and writes answers.
class HttpListener::Responder final : public httplib::Server {
 public:
  Responder(Gate& gate, HttpListener::Handler handler) : gate_(gate), handler_(std::move(handler)) {
    set_default_headers(FixedHeaders());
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

  // Makes Serve wait no more for its client.
  void Abandon() { stopping_ = true; }

  void Serve(int socket) {
    const std::shared_ptr<const Tls> tls = gate_.tls();
    HttpConnection connection(socket, tls == nullptr ? nullptr : tls->context.get(), stopping_);
    const auto prepare = [&connection](httplib::Request& request) {
      request.headers.emplace(kCertificateHeader, connection.Certificate());
      // With these a small request could cost much work.
      request.ranges.clear();
      request.headers.erase("Accept-Encoding");
    };
    bool closed = false;
    if (connection.Handshake()) {
      process_request(connection, /*close_connection=*/true, closed, prepare);
    }
  }

 private:
  Gate& gate_;
  const HttpListener::Handler handler_;
  std::atomic<bool> stopping_ = false;
};

absl::StatusOr<std::unique_ptr<HttpListener>> HttpListener::Start(std::unique_ptr<TcpListener> port,
                                                                  Gate& gate, Handler handler) {
  auto responder = std::make_unique<Responder>(gate, std::move(handler));
  RETURN_IF_ERROR(port->Listen(kThreads, std::bind_front(&Responder::Serve, responder.get())));
  return std::unique_ptr<HttpListener>(new HttpListener(std::move(responder), std::move(port)));
}

HttpListener::HttpListener(std::unique_ptr<Responder> responder, std::unique_ptr<TcpListener> port)
    : responder_(std::move(responder)), port_(std::move(port)) {}

HttpListener::~HttpListener() { responder_->Abandon(); }

}  // namespace mhics
