// The way to the brains: the Play stream of a server, or the same protocol answered in process.

#ifndef MHICS_CLIENT_LINK_H_
#define MHICS_CLIENT_LINK_H_

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/client/client.h"
#include "mhics/engine/archetype.h"

namespace mhics::v1 {
class Explanation;
class PlayRequest;
class PlayResponse;
}  // namespace mhics::v1

namespace mhics::internal {

// One thread at a time may call Exchange or Explain; any thread may call Cancel meanwhile.
class Link {
 public:
  virtual ~Link() = default;

  // Waits for the other end. Call it once, before anything but Cancel.
  virtual absl::Status Open(std::chrono::milliseconds /*patience*/) { return absl::OkStatus(); }

  // Sends one request and waits for its response. After a failure it must not be called again.
  virtual absl::Status Exchange(const v1::PlayRequest& request, v1::PlayResponse& response) = 0;

  // An NPC's last decision. A failure leaves the stream as it was.
  virtual absl::Status Explain(const std::string& id, v1::Explanation& explanation) = 0;

  // Ends the stream, so that a call that is waiting returns soon.
  virtual void Cancel() = 0;
};

// To the first of `addresses` that answers. `timeout` bounds the wait for each response.
absl::StatusOr<std::unique_ptr<Link>> MakeStreamLink(const std::vector<std::string>& addresses,
                                                     const Credentials& credentials,
                                                     std::chrono::milliseconds timeout);

// Refuses an empty list, a null and two of one name.
absl::Status CheckArchetypes(const std::vector<std::shared_ptr<const Archetype>>& archetypes);

absl::StatusOr<std::unique_ptr<Link>> OpenLocalLink(
    std::vector<std::shared_ptr<const Archetype>> archetypes, LogFunction log = nullptr);

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_LINK_H_
