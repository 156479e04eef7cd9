#include "mhics/client/transport/channel.h"

#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/client_interceptor.h>

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"

namespace mhics::internal {
namespace {

// gRPC's call credentials work only over TLS. This adds the header as a call is made and then
// intercepts nothing, so it costs a frame nothing.
class TokenHeader final : public grpc::experimental::ClientInterceptorFactoryInterface {
 public:
  explicit TokenHeader(const std::string& token) : value_("Bearer " + token) {}

  grpc::experimental::Interceptor* CreateClientInterceptor(
      grpc::experimental::ClientRpcInfo* call) override {
    call->client_context()->AddMetadata("authorization", value_);
    return nullptr;
  }

 private:
  const std::string value_;
};

std::string TargetUri(const Route& route) {
  if (route.host.find(':') == std::string::npos) return "ipv4:" + route.host + ":" + route.port;
  return "ipv6:[" + absl::StrReplaceAll(route.host, {{"%", "%25"}}) + "]:" + route.port;
}

}  // namespace

std::shared_ptr<grpc::Channel> MakeChannel(const Route& route) {
  grpc::ChannelArguments arguments;
  // Frames are split to fit the default, but an archetype version or a brain's rules cannot be.
  arguments.SetMaxReceiveMessageSize(-1);
  // A web proxy in the environment is not meant for a game's frames.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Otherwise a new client inherits the backoff of one that lost the same server.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // gRPC times its bandwidth probes with rand(), which would take numbers from a seeded game's
  // sequence. Without probes the window does not grow, so it starts at the size of a full message.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, GRPC_DEFAULT_MAX_RECV_MESSAGE_LENGTH);
  // The certificate, and a proxy's routes, go by the name and not by the number that it led to.
  if (!route.tls) {
    arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, route.address);
  } else if (route.server_name != route.host) {
    arguments.SetSslTargetNameOverride(route.server_name);
  }

  std::vector<std::unique_ptr<grpc::experimental::ClientInterceptorFactoryInterface>> headers;
  if (!route.token.empty()) headers.push_back(std::make_unique<TokenHeader>(route.token));
  return grpc::experimental::CreateCustomChannelWithInterceptors(
      TargetUri(route),
      route.tls ? grpc::SslCredentials({.pem_root_certs = route.tls->authorities,
                                        .pem_private_key = route.tls->key,
                                        .pem_cert_chain = route.tls->certificate})
                : grpc::InsecureChannelCredentials(),
      arguments, std::move(headers));
}

}  // namespace mhics::internal
