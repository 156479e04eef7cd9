#ifndef MHICS_SERVER_HOST_BRAIN_READER_H_
#define MHICS_SERVER_HOST_BRAIN_READER_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "mhics/server/host/archetypes/import_path.h"
#include "mhics/server/host/host.h"
#include "mhics/v1/explanation.pb.h"

namespace mhics {

// Picks brains; an empty field picks all.
struct BrainFilter {
  std::string prefix;
  std::string archetype;
  std::string id;
  std::optional<uint64_t> unused_since;  // In UnixSeconds.
};

// A copy of a brain at one moment.
struct InspectedBrain {
  bool of_member() const { return member || remote_decision != nullptr; }
  // The last decision of the id that was asked for, as ExplainByName.
  absl::StatusOr<v1::Explanation> Explain() const;

  BrainSummary summary;
  Brain brain;
  // Set if the id was a member's. The fields above are then of the brain that it shares.
  std::optional<Member> member;
  // In place of `member`, if that is on another node.
  std::shared_ptr<const absl::StatusOr<v1::Explanation>> remote_decision;
};

// One page of BrainReader::Capture.
struct CapturedBrains {
  std::vector<EncodedBrain> brains;
  std::vector<absl::Status> damaged;  // One for each brain that was left out as unreadable.
  std::string next;                   // The `after` of the next page; empty on the last.
};

// Lists and copies a host's brains, whether in memory, stored or on another node, and changes none.
// It has no state. Any thread may call it, and each method may wait for the disk.
class BrainReader {
 public:
  explicit BrainReader(Host& host) : host_(host) {}

  // Up to `limit` brains whose ids come after `after`, in the order of their ids' bytes, including
  // those not yet saved. Fewer than `limit` means that there are no more. Other nodes' brains are
  // as last saved, unless `ask_other_nodes` is set.
  absl::StatusOr<std::vector<BrainSummary>> List(const BrainFilter& filter, std::string_view after,
                                                 size_t limit, bool ask_other_nodes = false);

  // In a cluster, has the other nodes save these brains, so that List and Capture are up to date.
  absl::Status Gather(const BrainFilter& filter);
  absl::Status Gather(std::span<const std::string> ids);

  // Neither changes the brain nor makes it resident. kNotFound if there is none.
  absl::StatusOr<InspectedBrain> Inspect(std::string_view id);
  // As Inspect, but another node's brain is as last saved.
  absl::StatusOr<InspectedBrain> InspectHere(std::string_view id);

  // The next few brains after `after`, as List orders them; a page takes a few MiB at most. Each is
  // as it was at one moment, and none is made resident. A filter's `id` without a brain is
  // kNotFound.
  absl::StatusOr<CapturedBrains> Capture(const BrainFilter& filter, std::string_view after);

  // Why an id that a listing lacks has no brain: kNotFound, or kFailedPrecondition for a member.
  absl::Status NoBrain(std::string_view id) const;

 private:
  absl::StatusOr<InspectedBrain> InspectAnywhere(std::string_view id);
  Host& host_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_BRAIN_READER_H_
