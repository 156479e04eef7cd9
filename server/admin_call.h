// What the admin service's handlers share. A handler knows nothing of gRPC, may wait for the disk,
// and may run on several threads at once. It has one of these forms:
//
//   absl::StatusOr<Response> Handle(Host& host, const Request& request);
//   absl::Status Handle(Host& host, const Request& request, const Replies<Response>& replies);

#ifndef MHICS_SERVER_ADMIN_CALL_H_
#define MHICS_SERVER_ADMIN_CALL_H_

#include <functional>

namespace mhics {

// The stream of responses of one call.
template <typename Response>
struct Replies {
  std::function<bool(const Response&)> send;  // False if the caller has gone.
  std::function<bool()> cancelled;            // Also true when the server shuts down.
};

}  // namespace mhics

#endif  // MHICS_SERVER_ADMIN_CALL_H_
