#include <netdb.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "mhics/client/route.h"
#include "mhics/codec/text.h"

namespace mhics::internal {
namespace {

// One handshake, through buffers: OpenSSL's own socket calls could raise SIGPIPE in the game.
class TlsProbe {
 public:
  TlsProbe(const Route& route, SSL_CTX& context, const std::atomic<bool>& cancelled)
      : ssl_(SSL_new(&context), SSL_free), cancelled_(cancelled) {
    SSL* ssl = ssl_.get();
    SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_verify(ssl, SSL_VERIFY_PEER, nullptr);
    SSL_set1_host(ssl, route.server_name.c_str());
    SSL_set_tlsext_host_name(ssl, route.server_name.c_str());
    SSL_set_alpn_protos(ssl, reinterpret_cast<const unsigned char*>("\x02h2"), 3);
    const auto note = [](SSL* /*ssl*/, void* asked) {
      *static_cast<bool*>(asked) = true;
      return 1;
    };
    SSL_set_cert_cb(ssl, note, &asked_for_certificate_);
    SSL_set_connect_state(ssl);
    if (Dial(route)) Converse();
  }
  TlsProbe(const TlsProbe&) = delete;
  TlsProbe& operator=(const TlsProbe&) = delete;

  ~TlsProbe() {
    if (socket_ >= 0) close(socket_);
    ERR_clear_error();
  }

  bool answered() const { return first_byte_.has_value(); }
  bool speaks_tls() const {
    return first_byte_ == SSL3_RT_HANDSHAKE || first_byte_ == SSL3_RT_ALERT;
  }
  int verdict() const { return static_cast<int>(SSL_get_verify_result(ssl_.get())); }
  bool refused_our_certificate() const { return asked_for_certificate_ && !let_in_ && !timed_out_; }

 private:
  using Clock = std::chrono::steady_clock;

  bool Await(int16_t events) {
    constexpr int kSliceMs = 5;
    pollfd wanted{.fd = socket_, .events = events};
    timed_out_ = true;
    while (timed_out_ && !cancelled_ && Clock::now() < deadline_) {
      timed_out_ = poll(&wanted, 1, kSliceMs) <= 0;
    }
    return !timed_out_ && (wanted.revents & events) != 0;
  }

  bool Dial(const Route& route) {
    const addrinfo wanted{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (getaddrinfo(route.host.c_str(), route.port.c_str(), &wanted, &found) != 0) return false;
    socket_ = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    std::ignore = connect(socket_, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    int error = 0;
    socklen_t size = sizeof error;
    return socket_ >= 0 && Await(POLLOUT) &&
           getsockopt(socket_, SOL_SOCKET, SO_ERROR, &error, &size) == 0 && error == 0;
  }

  // A gRPC server speaks first once the handshake is done. Under TLS 1.3 only that shows that it
  // took the client's certificate.
  void Converse() {
    std::array<char, 4096> block{};
    while (true) {
      ERR_clear_error();
      const int read = SSL_read(ssl_.get(), block.data(), 1);
      let_in_ = read > 0;
      if (SSL_get_error(ssl_.get(), read) != SSL_ERROR_WANT_READ) return;
      for (int size = 0;
           (size = BIO_read(SSL_get_wbio(ssl_.get()), block.data(), block.size())) > 0;) {
        send(socket_, block.data(), size, MSG_NOSIGNAL);
      }
      const ssize_t size = Await(POLLIN) ? recv(socket_, block.data(), block.size(), 0) : 0;
      if (size <= 0) return;
      if (!first_byte_) first_byte_ = block[0];
      BIO_write(SSL_get_rbio(ssl_.get()), block.data(), static_cast<int>(size));
    }
  }

  const std::unique_ptr<SSL, decltype(&SSL_free)> ssl_;
  const std::atomic<bool>& cancelled_;
  const Clock::time_point deadline_ = Clock::now() + std::chrono::seconds(2);
  int socket_ = -1;
  std::optional<char> first_byte_;
  bool asked_for_certificate_ = false;
  bool let_in_ = false;
  bool timed_out_ = false;
};

std::string VerdictAdvice(int verdict, const Route& route) {
  if (verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH) {
    return absl::StrCat("its certificate is not for ", Quoted(route.server_name),
                        "; call it by a name that the certificate has, or give that name in "
                        "--server-name");
  }
  const bool dated =
      verdict == X509_V_ERR_CERT_HAS_EXPIRED || verdict == X509_V_ERR_CERT_NOT_YET_VALID;
  return absl::StrCat("its certificate is not trusted (", X509_verify_cert_error_string(verdict),
                      dated ? "); renew it, or set this machine's clock"
                            : "); give the authority that signed it in --server-ca-file");
}

}  // namespace

std::string DiagnoseTls(const Route& route, const std::atomic<bool>& cancelled) {
  const absl::StatusOr<Tls> tls = route.tls ? *route.tls : LoadTls({});
  if (!tls.ok()) return "";
  if (route.tls && tls->authorities.empty()) SSL_CTX_set_default_verify_paths(tls->context.get());
  const TlsProbe probe(route, *tls->context, cancelled);
  if (!probe.answered() || (!route.tls && !probe.speaks_tls())) return "";
  if (!route.tls) {
    return "it uses TLS; give --server-ca-file, or --tls if this system trusts its certificate";
  }
  if (!probe.speaks_tls()) {
    return "it does not use TLS; leave out --tls, --server-ca-file, --server-name and the client "
           "certificate, and their MHICS_ variables";
  }
  if (probe.verdict() != X509_V_OK) return VerdictAdvice(probe.verdict(), route);
  if (!probe.refused_our_certificate()) return "";
  return tls->certificate.empty()
             ? "it needs a client certificate; give --client-cert-file and --client-key-file"
             : "it refused the client certificate; use one that an authority in its "
               "--tls-client-ca-file signed";
}

}  // namespace mhics::internal
