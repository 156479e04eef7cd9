#ifndef MHICS_SERVER_HOST_ROLLOUTS_H_
#define MHICS_SERVER_HOST_ROLLOUTS_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/server/host/archetypes/rollout_slot.h"
#include "mhics/server/host/host.h"

namespace mhics {

// A running rollout at one moment, with what all nodes have seen of it.
struct RolloutStanding {
  std::shared_ptr<const RunningRollout> running;
  v1::RolloutReport report;
  bool proves_worse = false;
  std::vector<std::string> shared_brains;  // Whose members have taken part, ascending.
};

// The archetype's running rollout by this node's evidence alone, or how its last one ended. It
// waits for nothing.
v1::RolloutReport RolloutAsSeenHere(const ArchetypeVersion& version);

// Starts, judges and ends a host's rollouts. It has no state. Any thread may call it, and each
// method may wait for the disk and for other nodes.
class Rollouts {
 public:
  explicit Rollouts(Host& host) : host_(host) {}

  absl::StatusOr<v1::RolloutReport> Start(const v1::StartRolloutRequest& request);
  absl::StatusOr<v1::ListRolloutsResponse> List();

  // `archetype` may be empty if only one rollout runs.
  absl::StatusOr<RolloutStanding> Find(std::string_view archetype);
  // The NPCs that play by the candidate, and the shared brains whose members have taken part.
  absl::StatusOr<std::vector<std::string>> Reached(const RolloutStanding& standing,
                                                   const Proceed& proceed);
  // Makes the candidate the rules of those and of new brains. Returns how many brains that changed.
  absl::StatusOr<uint64_t> Complete(const RolloutStanding& standing, const Proceed& proceed);
  // Stores `report` as how it ended, and drops the candidate. Fails if it has ended already.
  absl::Status End(const RolloutStanding& standing, const v1::RolloutReport& report);

  bool AnyRuns() const { return !Running().empty(); }
  // Ends each that has proved worse, and announces that.
  absl::Status AbortWorse();

  // What this node alone has seen.
  std::vector<v1::RolloutEvidence> OwnEvidence() const;

 private:
  std::vector<std::shared_ptr<RunningRollout>> Running() const;
  absl::StatusOr<std::vector<RolloutStanding>> Survey();

  Host& host_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_ROLLOUTS_H_
