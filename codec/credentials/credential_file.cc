#include "mhics/codec/credentials/credential_file.h"

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/credentials/tokens.h"
#include "mhics/codec/text.h"

namespace mhics {
namespace {

// Several times a system's whole bundle of authorities.
constexpr uintmax_t kMaxCredentialBytes = 1 << 20;

}  // namespace

bool LooksLikeASecret(const std::string& path) {
  if (absl::StrContains(path, "-----BEGIN")) return true;
  return IsToken(path) && (path.ends_with('=') || path.find_first_of("/.") == std::string::npos);
}

absl::StatusOr<std::string> ReadCredentialFile(const char* kind, const std::string& path) {
  const auto failure = [&](const std::string& cause) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot read the ", kind, " ", Printable(path), ": ", cause));
  };
  std::error_code error;
  const bool regular = std::filesystem::is_regular_file(path, error);
  if (error && LooksLikeASecret(path)) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot find the ", kind, ": give the file's name, not what it holds"));
  }
  if (error) return failure(error.message());
  // A pipe could not be read a second time.
  if (!regular) return failure("it is not a regular file");
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return failure(error.message());
  if (size > kMaxCredentialBytes) return failure("it is larger than 1 MiB");

  std::ifstream file(path, std::ios::binary);
  std::string bytes(size, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(size));
  if (!file.is_open() || file.bad()) return failure(std::generic_category().message(errno));
  bytes.resize(file.gcount());
  absl::StatusOr<std::string> text = DecodeText(bytes, path);
  if (!text.ok()) return failure("it is not text in UTF-8 or UTF-16");
  return text;
}

}  // namespace mhics
