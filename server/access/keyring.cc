#include "mhics/server/access/keyring.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/credentials/credential_file.h"
#include "mhics/codec/credentials/tokens.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics {

void Keyring::FileWatch::Start(std::vector<std::string> paths) {
  paths_ = std::move(paths);
  std::erase(paths_, "");
  in_use_ = last_seen_ = Read();
}

bool Keyring::FileWatch::Changed() {
  const Digest now = Read();
  if (now != std::exchange(last_seen_, now)) return false;
  return now != std::exchange(in_use_, now);
}

// By content, since modification times miss a swapped symlink and a restored file.
Keyring::Digest Keyring::FileWatch::Read() const {
  std::string all;
  for (const std::string& path : paths_) {
    const absl::StatusOr<std::string> text = ReadCredentialFile("file", path);
    all += text.ok() ? *text : text.status().ToString();
    all += '\0';
  }
  return Sha256(all);
}

Keyring::Digest Keyring::Sha256(std::string_view text) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return digest;
}

absl::Status Keyring::Load() {
  if (options_.HasTls() == options_.tls_key_file.empty()) {
    return absl::InvalidArgumentError("--tls-cert-file and --tls-key-file go together");
  }
  if (!options_.HasTls() && !options_.tls_client_ca_file.empty()) {
    return absl::InvalidArgumentError(
        "--tls-client-ca-file needs --tls-cert-file and --tls-key-file");
  }
  token_files_.Start(
      {options_.game_token_file, options_.read_token_file, options_.admin_token_file});
  tls_files_.Start({options_.tls_cert_file, options_.tls_key_file, options_.tls_client_ca_file});
  absl::Status status = LoadTokens();
  if (options_.HasTls()) status.Update(LoadCertificates());
  return status;
}

bool Keyring::Refresh() {
  const bool tokens_changed = token_files_.Changed();
  if (tokens_changed) {
    if (const absl::Status status = LoadTokens(); !status.ok()) {
      options_.warn(absl::StrCat("only the tokens that can be read count: ", status.message()));
    }
    MutexLock lock(mutex_);
    const size_t in_use = tokens_.size();
    lock.Unlock();
    options_.info(absl::StrCat("reloaded the token files; tokens in use: ", in_use));
  }
  if (tls_files_.Changed()) {
    if (const absl::Status status = LoadCertificates(); status.ok()) {
      options_.info("reloaded the TLS files");
    } else {
      options_.warn(absl::StrCat("the earlier TLS files stay in use: ", status.message()));
    }
  }
  return tokens_changed || !blank_since_.empty();
}

bool Keyring::IsRevoked(std::string_view token, Role role) const {
  if (const std::optional<TokenHolder> holder = Find(token)) return holder->role != role;
  const auto blank = blank_since_.find(role);
  return blank == blank_since_.end() || Clock::now() - blank->second >= kRewriteGrace;
}

absl::Status Keyring::LoadTokens() {
  absl::Status status;
  // A token that is in two files keeps the first of these roles.
  std::map<Digest, TokenHolder> holders;
  for (const auto& [role, path] : {std::pair(Role::kGame, options_.game_token_file),
                                   std::pair(Role::kRead, options_.read_token_file),
                                   std::pair(Role::kAdmin, options_.admin_token_file)}) {
    if (path.empty()) continue;
    const absl::StatusOr<std::string> text = ReadCredentialFile("token file", path);
    status.Update(text.status());
    if (!text.ok() || absl::StripAsciiWhitespace(*text).empty()) {
      blank_since_.try_emplace(role, Clock::now());
    } else {
      blank_since_.erase(role);
    }
    const TokenFile file = ParseTokens(text.value_or(""), path);
    status.Update(file.fault);
    for (const Token& token : file.tokens) {
      const TokenHolder& first =
          holders.try_emplace(Sha256(token.secret), TokenHolder{role, token.name}).first->second;
      if (first.role == role) continue;
      status.Update(absl::InvalidArgumentError(
          absl::StrCat("the ", RoleName(role), " token ", Quoted(token.name), " is also a ",
                       RoleName(first.role), " token; give each role tokens of its own")));
    }
  }
  const MutexLock lock(mutex_);
  tokens_.swap(holders);
  return status;
}

absl::Status Keyring::LoadCertificates() {
  ASSIGN_OR_RETURN(Tls tls, LoadTls({options_.tls_cert_file, options_.tls_key_file,
                                     options_.tls_client_ca_file}));
  const MutexLock lock(mutex_);
  tls_ = std::make_shared<const Tls>(std::move(tls));
  return absl::OkStatus();
}

std::optional<TokenHolder> Keyring::Find(std::string_view token) const {
  const Digest digest = Sha256(token);
  std::optional<TokenHolder> found;
  const MutexLock lock(mutex_);
  for (const auto& [known, holder] : tokens_) {
    if (CRYPTO_memcmp(digest.data(), known.data(), digest.size()) == 0) found = holder;
  }
  return found;
}

std::shared_ptr<const Tls> Keyring::tls() const {
  const MutexLock lock(mutex_);
  return tls_;
}

}  // namespace mhics
