#ifndef MHICS_CLIENT_DECIDER_H_
#define MHICS_CLIENT_DECIDER_H_

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "mhics/client/client.h"
#include "mhics/client/frame_data.h"

namespace mhics::internal {

using SteadyTime = std::chrono::steady_clock::time_point;

// When the game wants a frame's reply by. Unset for lockstep, which waits for loading brains too.
using ReplyDue = std::optional<SteadyTime>;

// What answers a Client's calls, which these mirror. They may wait. One thread at a time may make
// them, and any thread may call Cancel meanwhile.
class Decider {
 public:
  virtual ~Decider() = default;

  virtual void Decide(const FrameData& frame, ReplyDue due, ReplyData& reply) = 0;
  virtual void Detach(std::span<const std::string> ids) = 0;
  virtual absl::Status Explain(std::string_view id, v1::Explanation& explanation) = 0;
  virtual absl::Status Flush() = 0;
  virtual absl::Status Close() = 0;
  // Makes a call that is waiting return soon.
  virtual void Cancel() = 0;

  // OK for as long as it can take frames.
  virtual const absl::Status& failure() const = 0;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_DECIDER_H_
