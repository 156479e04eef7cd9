#ifndef MHICS_SERVER_ACCESS_KEYRING_H_
#define MHICS_SERVER_ACCESS_KEYRING_H_

#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "mhics/codec/credentials/tls.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/server/access/options.h"
#include "mhics/server/access/policy.h"

namespace mhics {

struct TokenHolder {
  Role role = Role::kGame;
  std::string name;
};

// The server's tokens and certificates, as their files last had them. One thread at a time may call
// Load, Refresh or IsRevoked. Any thread may call the rest, which never wait for the disk.
class Keyring {
 public:
  // `options` must outlive it.
  explicit Keyring(const AccessOptions& options) : options_(options) {}

  // Fails on any fault in the files.
  absl::Status Load();

  // Reloads files that have changed, once two calls in a row find them the same: one that is being
  // written must not lock anyone out. Faulty TLS files leave the old ones in use. A token that
  // cannot be read no longer counts, so that no mistake keeps a revoked one alive. Returns whether
  // IsRevoked may have changed.
  bool Refresh();

  // Whether a call that `token` began in `role` must end. A file that is missing or blank may be in
  // the middle of a slow rewrite, so its calls get kRewriteGrace.
  bool IsRevoked(std::string_view token, Role role) const;

  // Its time does not depend on how much of `token` is right.
  std::optional<TokenHolder> Find(std::string_view token) const;

  // Null without TLS.
  std::shared_ptr<const Tls> tls() const;

 private:
  using Clock = std::chrono::steady_clock;
  using Digest = std::array<unsigned char, 32>;

  static constexpr std::chrono::seconds kRewriteGrace{10};

  // Polls some files. A change counts once two polls in a row read the same.
  class FileWatch {
   public:
    void Start(std::vector<std::string> paths);
    bool Changed();

   private:
    Digest Read() const;

    std::vector<std::string> paths_;
    Digest in_use_{};
    Digest last_seen_{};
  };

  static Digest Sha256(std::string_view text);

  absl::Status LoadTokens();
  absl::Status LoadCertificates();

  const AccessOptions& options_;
  FileWatch token_files_;
  FileWatch tls_files_;
  std::map<Role, Clock::time_point> blank_since_;  // Of the token files that are missing or blank.
  mutable Mutex mutex_;
  std::map<Digest, TokenHolder> tokens_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<const Tls> tls_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace mhics

#endif  // MHICS_SERVER_ACCESS_KEYRING_H_
