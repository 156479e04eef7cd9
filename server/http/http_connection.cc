#include "mhics/server/http/http_connection.h"

#include <netdb.h>
#include <openssl/err.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string_view>

#include "mhics/codec/credentials/tls.h"

namespace mhics {
namespace {

constexpr int kStopCheckMs = 50;

void NameEnd(int socket, decltype(&getpeername) ask, std::string& ip, int& port) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> service{};
  if (ask(socket, address, &size) == 0 &&
      getnameinfo(address, size, host.data(), host.size(), service.data(), service.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV) == 0) {
    ip = host.data();
    port = std::stoi(service.data());
  }
}

}  // namespace

HttpConnection::HttpConnection(int socket, SSL_CTX* tls, const std::atomic<bool>& stopping)
    : socket_(socket),
      secure_(tls != nullptr),
      ssl_(secure_ ? SSL_new(tls) : nullptr, SSL_free),
      stopping_(stopping) {}

HttpConnection::~HttpConnection() {
  if (ssl_ != nullptr && SSL_is_init_finished(ssl_.get()) == 1) SSL_shutdown(ssl_.get());
  // Closing with unread input would reset the connection, and could lose the answer.
  shutdown(socket_, SHUT_WR);
  recv(socket_, nullptr, kMaxRequestBytes, MSG_TRUNC);
  close(socket_);
}

bool HttpConnection::Await(int events) const {
  pollfd wanted{.fd = socket_, .events = static_cast<int16_t>(events)};
  while (!stopping_ && Clock::now() < deadline_) {
    if (poll(&wanted, 1, kStopCheckMs) > 0) return true;
  }
  return false;
}

template <typename Step>
ssize_t HttpConnection::Retry(int events, Step step) {
  do {
    ERR_clear_error();
    const ssize_t result = step();
    if (result > 0) return result;
    if (secure_) {
      const int error = SSL_get_error(ssl_.get(), static_cast<int>(result));
      if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) return -1;
      events = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else if (result == 0 || (errno != EAGAIN && errno != EINTR)) {
      return -1;
    }
  } while (Await(events));
  return -1;
}

bool HttpConnection::Handshake() {
  if (!secure_) return true;
  if (ssl_ == nullptr || SSL_set_fd(ssl_.get(), socket_) != 1) return false;
  if (Retry(POLLIN, [this] { return SSL_accept(ssl_.get()); }) > 0) return true;
  if (ERR_GET_REASON(ERR_peek_error()) == SSL_R_HTTP_REQUEST) {
    constexpr std::string_view kAnswer =
        "HTTP/1.0 400 Bad Request\r\n\r\nthis port uses TLS: write https://\n";
    send(socket_, kAnswer.data(), kAnswer.size(), MSG_NOSIGNAL);
  }
  return false;
}

std::string HttpConnection::Certificate() const {
  const X509* certificate = secure_ ? SSL_get0_peer_certificate(ssl_.get()) : nullptr;
  return certificate == nullptr ? "" : CertificateSubject(*certificate);
}

// The library reads a byte at a time.
ssize_t HttpConnection::read(char* bytes, size_t size) {
  if (taken_ == received_.size()) {
    if (taken_ >= kMaxRequestBytes) return -1;
    std::array<char, 4096> block{};
    const ssize_t got = Retry(POLLIN, [&] {
      return secure_ ? SSL_read(ssl_.get(), block.data(), block.size())
                     : recv(socket_, block.data(), block.size(), 0);
    });
    if (got < 0) return -1;
    received_.append(block.data(), got);
  }
  const size_t copied = received_.copy(bytes, size, taken_);
  taken_ += copied;
  return static_cast<ssize_t>(copied);
}

ssize_t HttpConnection::write(const char* bytes, size_t size) {
  constexpr size_t kPartBytes = 1 << 20;
  for (std::string_view rest(bytes, size); !rest.empty();) {
    const std::string_view part = rest.substr(0, kPartBytes);
    deadline_ = Clock::now() + kPatience;
    const ssize_t sent = Retry(POLLOUT, [&] {
      return secure_ ? SSL_write(ssl_.get(), part.data(), static_cast<int>(part.size()))
                     : send(socket_, part.data(), part.size(), MSG_NOSIGNAL);
    });
    if (sent < 0) return -1;
    rest.remove_prefix(sent);
  }
  return static_cast<ssize_t>(size);
}

void HttpConnection::get_remote_ip_and_port(std::string& ip, int& port) const {
  NameEnd(socket_, getpeername, ip, port);
}

void HttpConnection::get_local_ip_and_port(std::string& ip, int& port) const {
  NameEnd(socket_, getsockname, ip, port);
}

}  // namespace mhics
