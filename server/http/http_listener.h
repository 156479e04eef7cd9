#ifndef MHICS_SERVER_HTTP_HTTP_LISTENER_H_
#define MHICS_SERVER_HTTP_HTTP_LISTENER_H_

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "mhics/server/access/tcp_listener.h"

namespace mhics {

class Gate;

// One request, to be answered once. For the thread that it is given to.
class HttpExchange {
 public:
  struct Messages;

  HttpExchange(Gate& gate, Messages& messages) : gate_(gate), messages_(messages) {}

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
  Messages& messages_;
};

// The HTTP status of a failure.
int HttpStatus(const absl::Status& failure);

// Serves HTTP GET on one port: one request a connection, and a thread for each in progress.
// Boost.Beast parses and writes the messages, and Boost.Asio does TLS.
class HttpListener {
 public:
  using Handler = std::function<void(const HttpExchange&)>;

  static constexpr int kThreads = 16;

  // `gate` gives each connection the latest certificates, and must outlive the listener.
  // `handler` runs on several threads at once.
  HttpListener(std::unique_ptr<TcpListener> port, Gate& gate, Handler handler)
      : gate_(gate), handler_(std::move(handler)), port_(std::move(port)) {}
  // Waits for the handlers that are running, but for no client.
  ~HttpListener() { stopping_ = true; }

  absl::Status Start();

 private:
  class Connection;

  Gate& gate_;
  const Handler handler_;
  std::atomic<bool> stopping_ = false;
  const std::unique_ptr<TcpListener> port_;  // Last, as its threads use the rest.
};

}  // namespace mhics

#endif  // MHICS_SERVER_HTTP_HTTP_LISTENER_H_
