#include "mhics/tools/cli/remote/remote.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics::cli {
namespace {

std::string ShellWord(const std::string& text) {
  const bool plain = std::ranges::all_of(
      text, [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("-._/:", c); });
  if (plain) return text;
  return absl::StrCat("'", absl::StrReplaceAll(Printable(text), {{"'", R"('\'')"}}), "'");
}

}  // namespace

std::string ServerFromEnvironment() {
  const char* server = std::getenv("MHICS_SERVER");
  return server == nullptr || *server == '\0' ? kDefaultServer : server;
}

absl::StatusOr<Credentials> Remote::credentials() const {
  absl::StatusOr<Credentials> all = Credentials::FromEnvironment();
  if (!all.ok()) return all;
  for (const auto& option : kCredentialOptions) {
    if (!(flags.*option.field).empty()) (*all).*option.field = flags.*option.field;
  }
  for (const auto& option : kCredentialSwitches) {
    if (flags.*option.field) (*all).*option.field = true;
  }
  return all;
}

absl::StatusOr<Client> Remote::Connect(ClientOptions options) const {
  ASSIGN_OR_RETURN(Credentials all, credentials());
  options.credentials = std::move(all);
  return Client::Connect(address, options);
}

std::string Remote::Arguments() const {
  std::string words;
  if (address != ServerFromEnvironment()) words = " --server " + ShellWord(address);
  for (const auto& option : kCredentialOptions) {
    const std::string& value = flags.*option.field;
    if (!value.empty()) absl::StrAppend(&words, " ", option.name, " ", ShellWord(value));
  }
  for (const auto& option : kCredentialSwitches) {
    if (flags.*option.field) absl::StrAppend(&words, " ", option.name);
  }
  return words;
}

}  // namespace mhics::cli
