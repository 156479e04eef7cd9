#include "mhics/tools/cli/remote/access_flags.h"

#include <string>

namespace mhics::cli {
namespace {

// An unset shell variable must not switch a protection off.
std::string CheckNotEmpty(const std::string& value) { return value.empty() ? "it is empty" : ""; }

}  // namespace

void AddRemoteFlags(CLI::App& command, Remote& remote) {
  command
      .add_option("--server", remote.address, "The server's --listen address; or set MHICS_SERVER")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  AddCredentialFlags(command, remote.flags, nullptr);
}

void AddCredentialFlags(CLI::App& command, Credentials& flags, CLI::Option* server) {
  const auto join = [server](CLI::Option* option) {
    option->group("Credentials (or variables, such as MHICS_TOKEN_FILE)");
    if (server != nullptr) option->needs(server);
  };
  for (const auto& flag : kCredentialOptions) {
    join(command.add_option(flag.name, flags.*flag.field, flag.help)
             ->type_name(flag.type)
             ->check(CheckNotEmpty));
  }
  for (const auto& flag : kCredentialSwitches) {
    join(command.add_flag(flag.name, flags.*flag.field, flag.help));
  }
}

void AddAccessFlags(CLI::App& command, AccessOptions& options) {
  constexpr const char* kGroup = "Access";
  const auto add = [&](const char* flag, auto& value, const char* help) {
    return command.add_option(flag, value, help)
        ->type_name("FILE")
        ->check(CheckNotEmpty)
        ->group(kGroup);
  };
  add("--tls-cert-file", options.tls_cert_file, "Use TLS on both ports, with this certificate");
  add("--tls-key-file", options.tls_key_file, "The key of that certificate");
  add("--tls-client-ca-file", options.tls_client_ca_file,
      "Let in only clients with a certificate from these authorities");
  add("--game-token-file", options.game_token_file, "Tokens that may play");
  add("--read-token-file", options.read_token_file, "Tokens that may look at brains and metrics");
  add("--admin-token-file", options.admin_token_file, "Tokens that may do everything");
  add("--audit-log", options.audit_log,
      "Record admin changes and refusals here, in place of the server's log");
  add("--inspector-host", options.inspector_hosts,
      "Another name by which the inspector may be opened; may be repeated")
      ->type_name("NAME");
  command.add_flag("--insecure", options.insecure, "Listen beyond loopback without TLS or tokens")
      ->group(kGroup);
}

}  // namespace mhics::cli
