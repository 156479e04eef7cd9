// One end's certificates and key, read and checked. Any thread may call these.

#ifndef MHICS_CODEC_CREDENTIALS_TLS_H_
#define MHICS_CODEC_CREDENTIALS_TLS_H_

#include <openssl/types.h>

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace mhics {

// Paths of PEM files. Each may be empty, but the first two go together.
struct TlsFiles {
  std::string certificate;  // This end's, followed by any intermediate ones.
  std::string key;
  std::string authorities;  // Those that may sign the other end's certificate.
};

struct Tls {
  // The files' texts.
  std::string certificate;
  std::string key;
  std::string authorities;
  int64_t expiry_unix_seconds = 0;  // The earliest in the certificate's chain.
  // Holds all three. With authorities, it requires a certificate of the other end.
  std::shared_ptr<SSL_CTX> context;
};

// Refuses a file that is missing or damaged, a key that is encrypted or is not the certificate's,
// and a certificate that has expired. gRPC would start with these, and fail each connection.
absl::StatusOr<Tls> LoadTls(const TlsFiles& files);

// Such as "CN=zone-7,O=Studio".
std::string CertificateSubject(const X509& certificate);

}  // namespace mhics

#endif  // MHICS_CODEC_CREDENTIALS_TLS_H_
