#ifndef MHICS_SERVER_HTTP_LISTENER_H_
#define MHICS_SERVER_HTTP_LISTENER_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "mhics/server/address.h"

struct mg_connection;
struct mg_context;

namespace mhics {

// One request, to be answered once. For the thread that it is given to.
class HttpExchange {
 public:
  explicit HttpExchange(mg_connection* connection) : connection_(connection) {}

  std::string_view method() const;
  std::string_view path() const;
  // These two are empty if the request has no such name.
  std::string_view Header(const char* name) const;
  std::string Parameter(const char* name) const;

  // Returns when the answer is sent or the caller has been given up on. Every answer forbids
  // caching, framing, and loading anything from elsewhere.
  void Reply(int status, std::string_view type, std::string_view body) const;
  void ReplyText(int status, std::string_view line) const;

 private:
  mg_connection* connection_;
};

// Serves HTTP GET on one port, with a thread for each request in progress.
class HttpListener {
 public:
  using Handler = std::function<void(const HttpExchange&)>;

  static constexpr int kThreads = 16;

  // The host of `address` is numeric. `handler` runs on several threads at once.
  static absl::StatusOr<std::unique_ptr<HttpListener>> Start(const Address& address,
                                                             Handler handler);
  HttpListener(const HttpListener&) = delete;
  HttpListener& operator=(const HttpListener&) = delete;
  // Waits for the requests in progress.
  ~HttpListener();

  // With the port that was really opened.
  const Address& address() const { return address_; }

 private:
  HttpListener(Address address, Handler handler);

  static int Serve(mg_connection* connection);

  Address address_;
  const Handler handler_;
  mg_context* context_ = nullptr;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HTTP_LISTENER_H_
