#ifndef MHICS_CODEC_CREDENTIALS_CREDENTIAL_FILE_H_
#define MHICS_CODEC_CREDENTIALS_CREDENTIAL_FILE_H_

#include <string>

#include "absl/status/statusor.h"

namespace mhics {

// The text of a file of tokens, certificates or a key, as DecodeText gives it. `kind`, such as
// "token file", is for errors, which never show what the file holds. Any thread may call it.
absl::StatusOr<std::string> ReadCredentialFile(const char* kind, const std::string& path);

// People pass a secret where its file's name belongs. If there is no such file, do not show it.
bool LooksLikeASecret(const std::string& path);

}  // namespace mhics

#endif  // MHICS_CODEC_CREDENTIALS_CREDENTIAL_FILE_H_
