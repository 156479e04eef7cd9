#include "mhics/server/rpc/grpc_access.h"

#include <google/protobuf/util/json_util.h>
#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#include <grpcpp/security/auth_context.h>
#include <grpcpp/security/tls_certificate_provider.h>

#include <cstdlib>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "absl/strings/str_replace.h"
#include "mhics/codec/util/mutex.h"
#include "mhics/v1/steering.pb.h"

namespace mhics {
namespace {

CallOrigin OriginOf(const grpc::ServerContextBase& context) {
  // gRPC writes a URI, such as ipv6:%5B::1%5D:40312.
  CallOrigin origin{
      .peer = absl::StrReplaceAll(context.peer(),
                                  {{"ipv4:", ""}, {"ipv6:", ""}, {"%5B", "["}, {"%5D", "]"}})};
  if (const auto auth = context.auth_context()) {
    for (const grpc::string_ref& subject :
         auth->FindPropertyValues(GRPC_X509_SUBJECT_PROPERTY_NAME)) {
      origin.certificate.assign(subject.data(), subject.size());
    }
  }
  return origin;
}

std::string RequestJson(const google::protobuf::Message& request) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  // The store keeps each version of an archetype, so its name is enough.
  v1::ApplyArchetypeRequest brief;
  const auto* patch = dynamic_cast<const v1::ApplyArchetypeRequest*>(&request);
  if (patch != nullptr) {
    brief = *patch;
    brief.clear_archetype();
    brief.mutable_archetype()->set_name(patch->archetype().name());
  }
  std::string json;
  // It fails only for types that are not linked in.
  std::ignore = google::protobuf::util::MessageToJsonString(patch != nullptr ? brief : request,
                                                            &json, options);
  return json;
}

// Asks the gate for certificates at each handshake, through gRPC's C API. gRPC's own file watcher
// would take files that the gate has not checked.
template <typename Base = grpc::ServerCredentials>
class ReloadingCredentials final : public Base {
 public:
  // No constructor of the base is in every gRPC: where it is concrete, it owns C credentials.
  explicit ReloadingCredentials(const Gate& gate)
    requires std::is_abstract_v<Base>
      : gate_(gate) {}
  explicit ReloadingCredentials(const Gate& gate) : Base(Create(gate, this)), gate_(gate) {}

  // The handlers check tokens, since a processor is not told who calls.
  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*processor*/) override {
    std::abort();
  }

 private:
  static grpc_server_credentials* Create(const Gate& gate, ReloadingCredentials* self) {
    const auto clients = gate.tls()->authorities.empty()
                             ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                             : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY;
    return grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(clients, Fetch, self));
  }

  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* credentials = Create(gate_, this);
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  // Called at the start, and before each handshake.
  static grpc_ssl_certificate_config_reload_status Fetch(
      void* user, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<ReloadingCredentials*>(user);
    const MutexLock lock(self.mutex_);
    const std::shared_ptr<const Tls> tls = self.gate_.tls();
    if (tls == std::exchange(self.current_, tls))
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const grpc_ssl_pem_key_cert_pair pair{tls->key.c_str(), tls->certificate.c_str()};
    // gRPC aborts without authorities here, even if it is to ask no client for a certificate.
    const std::string& authorities = tls->authorities.empty() ? tls->certificate : tls->authorities;
    *config = grpc_ssl_server_certificate_config_create(authorities.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const Gate& gate_;
  Mutex mutex_;
  std::shared_ptr<const Tls> current_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

Attempt AttemptOf(const grpc::ServerContextBase& context, std::string_view call,
                  const google::protobuf::Message* request) {
  Attempt attempt{.call = call, .origin = [&context] { return OriginOf(context); }};
  const auto& metadata = context.client_metadata();
  if (const auto header = metadata.find("authorization"); header != metadata.end()) {
    attempt.authorization = {header->second.data(), header->second.size()};
  }
  if (request != nullptr) attempt.request = [request] { return RequestJson(*request); };
  attempt.cancel = [&context](const absl::Status& why) {
    // What TryCancel does, which is const, but with a status that tells the caller why.
    grpc_call_cancel_with_status(const_cast<grpc::ServerContextBase&>(context).c_call(),
                                 static_cast<grpc_status_code>(why.code()),
                                 std::string(why.message()).c_str(), nullptr);
  };
  return attempt;
}

std::shared_ptr<grpc::ServerCredentials> MakeServerCredentials(const Gate& gate) {
  if (gate.tls() == nullptr) return grpc::InsecureServerCredentials();
  return std::make_shared<ReloadingCredentials<>>(gate);
}

}  // namespace mhics
