#ifndef MHICS_SERVER_HTTP_HTTP_CONNECTION_H_
#define MHICS_SERVER_HTTP_HTTP_CONNECTION_H_

#include <httplib.h>
#include <openssl/ssl.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <string>

namespace mhics {

// One accepted socket, with or without TLS, for one request. Unlike the HTTP library's own streams
// it bounds the request's size and time, and takes its certificates anew. For one thread.
class HttpConnection final : public httplib::Stream {
 public:
  // Closes `socket`, which is non-blocking, at the end. `tls` may be null. It waits no more once
  // `stopping` is set.
  HttpConnection(int socket, SSL_CTX* tls, const std::atomic<bool>& stopping);
  HttpConnection(const HttpConnection&) = delete;
  HttpConnection& operator=(const HttpConnection&) = delete;
  ~HttpConnection() override;

  // Whether a request may be read. A caller that should have used TLS is told so.
  bool Handshake();
  // The subject of the client's certificate; empty without one.
  std::string Certificate() const;

  // Reads and writes wait by themselves.
  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  ssize_t read(char* bytes, size_t size) override;
  ssize_t write(const char* bytes, size_t size) override;
  void get_remote_ip_and_port(std::string& ip, int& port) const override;
  void get_local_ip_and_port(std::string& ip, int& port) const override;
  socket_t socket() const override { return socket_; }

 private:
  using Clock = std::chrono::steady_clock;

  // For the whole of the request, and then for each part of the answer.
  static constexpr std::chrono::seconds kPatience{5};
  static constexpr size_t kMaxRequestBytes = 32 << 10;

  bool Await(int events) const;
  // Repeats a read, write or handshake while it asks to wait. Its result, or -1.
  template <typename Step>
  ssize_t Retry(int events, Step step);

  const int socket_;
  const bool secure_;
  const std::unique_ptr<SSL, decltype(&SSL_free)> ssl_;
  const std::atomic<bool>& stopping_;
  Clock::time_point deadline_ = Clock::now() + kPatience;
  std::string received_;
  size_t taken_ = 0;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HTTP_HTTP_CONNECTION_H_
