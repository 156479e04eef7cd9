#ifndef MHICS_CLIENT_TRANSPORT_CHANNEL_H_
#define MHICS_CLIENT_TRANSPORT_CHANNEL_H_

#include <memory>

#include "mhics/client/transport/route.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace mhics::internal {

// A channel whose every call carries the route's token. The route's host is numeric. It connects
// when it is first used. Any thread may call it.
std::shared_ptr<grpc::Channel> MakeChannel(const Route& route);

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_TRANSPORT_CHANNEL_H_
