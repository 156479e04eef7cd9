#include "mhics/codec/credentials/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <ctime>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/credentials/credential_file.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics {
namespace {

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Certificates = std::vector<std::shared_ptr<X509>>;

Bio Reading(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

// Without it, OpenSSL would ask at the terminal.
int NoPassphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*user*/) { return -1; }

absl::Status Unusable(const std::string& path, const std::string& why) {
  return absl::InvalidArgumentError(absl::StrCat(Printable(path), " ", why));
}

absl::Status RefusedByOpenSsl(const std::string& path) {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  return Unusable(path, absl::StrCat("cannot be used: ", reason == nullptr ? "no reason" : reason));
}

absl::StatusOr<Certificates> ReadCertificates(const char* kind, const std::string& path,
                                              std::string& text) {
  ASSIGN_OR_RETURN(text, ReadCredentialFile(kind, path));
  const Bio bio = Reading(text);
  Certificates found;
  while (X509* one = PEM_read_bio_X509(bio.get(), nullptr, NoPassphrase, nullptr)) {
    found.emplace_back(one, X509_free);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return Unusable(path, "holds a certificate that is damaged or cut short");
  }
  if (found.empty()) return Unusable(path, "holds no certificate in PEM form");
  return found;
}

int64_t ExpiryOf(const X509& certificate) {
  std::tm expiry{};
  ASN1_TIME_to_tm(X509_get0_notAfter(&certificate), &expiry);
  return timegm(&expiry);
}

absl::Status AddIdentity(const TlsFiles& files, Tls& tls) {
  ASSIGN_OR_RETURN(const auto chain,
                   ReadCertificates("certificate file", files.certificate, tls.certificate));
  X509* own = chain.front().get();
  tls.expiry_unix_seconds = ExpiryOf(*own);
  if (tls.expiry_unix_seconds < std::time(nullptr)) {
    return Unusable(files.certificate, "holds a certificate that has expired; renew it");
  }

  ASSIGN_OR_RETURN(tls.key, ReadCredentialFile("key file", files.key));
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(Reading(tls.key).get(), nullptr, NoPassphrase, nullptr),
      EVP_PKEY_free);
  if (key == nullptr) {
    return Unusable(files.key, absl::StrContains(tls.key, "ENCRYPTED")
                                   ? "has a passphrase; remove it with 'openssl pkey'"
                                   : "holds no private key in PEM form");
  }
  if (X509_check_private_key(own, key.get()) != 1) {
    return Unusable(files.key,
                    "is not the key of the first certificate in " + Printable(files.certificate));
  }

  SSL_CTX* context = tls.context.get();
  bool taken =
      SSL_CTX_use_certificate(context, own) == 1 && SSL_CTX_use_PrivateKey(context, key.get()) == 1;
  for (size_t i = 1; taken && i < chain.size(); ++i) {
    tls.expiry_unix_seconds = std::min(tls.expiry_unix_seconds, ExpiryOf(*chain[i]));
    taken = SSL_CTX_add1_chain_cert(context, chain[i].get()) == 1;
  }
  return taken ? absl::OkStatus() : RefusedByOpenSsl(files.certificate);
}

absl::Status AddAuthorities(const std::string& path, Tls& tls) {
  ASSIGN_OR_RETURN(const auto authorities, ReadCertificates("CA file", path, tls.authorities));
  SSL_CTX* context = tls.context.get();
  for (const std::shared_ptr<X509>& authority : authorities) {
    if (X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get()) != 1 ||
        SSL_CTX_add_client_CA(context, authority.get()) != 1) {
      return RefusedByOpenSsl(path);
    }
  }
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Tls> LoadTls(const TlsFiles& files) {
  Tls tls;
  tls.context.reset(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  if (tls.context == nullptr) return absl::InternalError("OpenSSL cannot be set up");
  SSL_CTX_set_min_proto_version(tls.context.get(), TLS1_2_VERSION);
  // No session resumption, so every connection's certificate is checked.
  SSL_CTX_set_session_cache_mode(tls.context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(tls.context.get(), SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(tls.context.get(), 0);

  absl::Status status;
  if (!files.certificate.empty()) status = AddIdentity(files, tls);
  if (status.ok() && !files.authorities.empty()) status = AddAuthorities(files.authorities, tls);
  ERR_clear_error();  // Or this thread's next TLS call would take them for its own.
  if (!status.ok()) return status;
  return tls;
}

std::string CertificateSubject(const X509& certificate) {
  const Bio bio(BIO_new(BIO_s_mem()), BIO_free);
  X509_NAME_print_ex(bio.get(), X509_get_subject_name(&certificate), 0, XN_FLAG_RFC2253);
  std::string subject(BIO_ctrl_pending(bio.get()), '\0');
  BIO_read(bio.get(), subject.data(), static_cast<int>(subject.size()));
  return subject;
}

}  // namespace mhics
