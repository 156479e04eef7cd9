#ifndef MHICS_SERVER_HTTP_HTTP_LISTENER_H_
#define MHICS_SERVER_HTTP_HTTP_LISTENER_H_

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/access/tcp_listener.h"

namespace httplib {
struct Request;
struct Response;
}  // namespace httplib

namespace mhics {

class Gate;

// One request, to be answered once. For the thread that it is given to.
class HttpExchange {
 public:
  HttpExchange(Gate& gate, const httplib::Request& request, httplib::Response& response)
      : gate_(gate), request_(request), response_(response) {}

  std::string_view path() const;
  // These two are empty if the request has no such name.
  std::string Header(const char* name) const;
  std::string Parameter(const char* name) const;

  // Whether the Host header is localhost or one of `names`, where a wildcard address stands for any
  // numeric one. A web site can point a name of its own at this port (DNS rebinding), and its
  // scripts could then read the answers. The port may be any, as through a tunnel.
  bool IsAddressedTo(std::span<const std::string> names) const;

  // Whether the request's token allows `call`, as Gate::Admit.
  absl::Status Admit(std::string_view call) const;

  // Every answer forbids caching, framing, and loading anything from elsewhere.
  void Reply(int status, std::string_view type, std::string_view body) const;
  void ReplyText(int status, std::string_view line) const;

 private:
  Gate& gate_;
  const httplib::Request& request_;
  httplib::Response& response_;
};

// The HTTP status of a failure.
int HttpStatus(const absl::Status& failure);

// Serves HTTP GET on one port, with a thread for each request in progress.
class HttpListener {
 public:
  using Handler = std::function<void(const HttpExchange&)>;

  static constexpr int kThreads = 16;

  // `gate` gives the certificates, and must outlive the listener.
  // `handler` runs on several threads at once.
  static absl::StatusOr<std::unique_ptr<HttpListener>> Start(std::unique_ptr<TcpListener> port,
                                                             Gate& gate, Handler handler);
  // Waits for the handlers that are running.
  ~HttpListener();

 private:
  class Responder;

  HttpListener(std::unique_ptr<Responder> responder, std::unique_ptr<TcpListener> port);

  const std::unique_ptr<Responder> responder_;
  const std::unique_ptr<TcpListener> port_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HTTP_HTTP_LISTENER_H_
