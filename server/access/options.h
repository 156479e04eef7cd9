#ifndef MHICS_SERVER_ACCESS_OPTIONS_H_
#define MHICS_SERVER_ACCESS_OPTIONS_H_

#include <functional>
#include <string>
#include <vector>

namespace mhics {

// Who may call a server, on both of its ports; see docs/access.md. Each field is the flag of the
// same name. An empty path is a file that is not given.
struct AccessOptions {
  std::string tls_cert_file;
  std::string tls_key_file;
  std::string tls_client_ca_file;
  std::string game_token_file;
  std::string read_token_file;
  std::string admin_token_file;
  std::string audit_log;
  std::vector<std::string> inspector_hosts;
  bool insecure = false;

  // Each takes a line, from any thread. Without `audit_log`, audit records go to `audit`.
  std::function<void(const std::string&)> audit = [](const std::string& /*line*/) {};
  std::function<void(const std::string&)> info = [](const std::string& /*line*/) {};
  std::function<void(const std::string&)> warn = [](const std::string& /*line*/) {};

  bool HasTls() const { return !tls_cert_file.empty(); }
  bool HasTokens() const {
    return !game_token_file.empty() || !read_token_file.empty() || !admin_token_file.empty();
  }
};

}  // namespace mhics

#endif  // MHICS_SERVER_ACCESS_OPTIONS_H_
