#ifndef MHICS_SERVER_HOST_EDITOR_H_
#define MHICS_SERVER_HOST_EDITOR_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/host/brain_reader.h"
#include "mhics/v1/steering.pb.h"

namespace mhics {

// What to do to brains. A setting that is present but empty goes back to the archetype's value.
struct Steering {
  struct Personality {
    std::string motivation;
    std::optional<double> value;
  };

  bool sets() const { return mode || exploration || !personalities.empty(); }

  std::optional<std::optional<Mode>> mode;
  std::optional<std::optional<double>> exploration;
  std::vector<Personality> personalities;  // A brain without the motivation is left as it is.
  bool reheat = false;
  bool reset = false;  // To the rules of a new brain. Settings and running actions stay.
};

struct EditOutcome {
  uint64_t brains = 0;
  uint64_t damaged = 0;  // Left as they are.
};

// Patches and steers a host's brains, resident or stored, while frames go on. Every method waits
// for the disk, and what it has done is on disk when it succeeds. One thread at a time may call an
// editor; any number of editors may work on one host.
class Editor {
 public:
  explicit Editor(Host& host, Proceed proceed = nullptr)
      : host_(host), proceed_(std::move(proceed)) {}

  // Adds to `outcome` the counts of what Apply would do to the brains as they are now.
  absl::Status DryRun(const Patch& patch, v1::PatchOutcome& outcome);
  // As Catalog::Publish. When it returns, every frame is decided by the new versions.
  absl::StatusOr<std::vector<const ArchetypeVersion*>> Apply(std::span<const Patch> patches);

  // The brains that `filter` picks. Its `id` must be a brain's.
  absl::StatusOr<std::vector<BrainSummary>> Survey(const BrainFilter& filter);
  // Their ids.
  absl::StatusOr<std::vector<std::string>> Pick(const BrainFilter& filter);

  // Those of an archetype's brains for which `wanted` holds. It reads every one.
  absl::StatusOr<std::vector<std::string>> PickIf(
      const std::string& archetype, absl::FunctionRef<bool(const InspectedBrain&)> wanted);

  // Refuses what Steer would refuse, and changes nothing.
  absl::Status Check(const BrainFilter& filter, const Steering& steering);
  // If `filter` picks a whole archetype, or all, the settings also go to brains made later.
  absl::StatusOr<EditOutcome> Steer(const BrainFilter& filter, const Steering& steering);
  // `steering` has passed Check.
  absl::StatusOr<EditOutcome> SteerIds(std::span<const std::string> ids, const Steering& steering);

  // In a cluster: steers those of `ids` that this node has or can claim, and returns the others.
  absl::StatusOr<std::vector<std::string>> SteerHere(std::span<const std::string> ids,
                                                     const Steering& steering,
                                                     EditOutcome& outcome);

  // An NPC or a member that is in play carries on with a new brain.
  absl::StatusOr<EditOutcome> Delete(const BrainFilter& filter);

  // Gives `to` the rules and settings of `from`, and a generator of its own. Unless `overwrite` is
  // set, a `to` that exists is kAlreadyExists.
  absl::Status Clone(std::string_view from, const std::string& to, bool overwrite);

  // New brains of its archetype start with a copy of this brain's rules, which are those of the id
  // `promoted_from`. If that is empty, they start with the archetype's own.
  absl::Status Promote(VersionedBrain rules, std::string promoted_from);
  // The NPCs of the control group that hold the promoted rules as they got them.
  absl::StatusOr<std::vector<std::string>> ControlsWithPromotedRules(
      const ArchetypeVersion& version);

 private:
  // False if the rest is cancelled.
  bool Report(size_t done, size_t total) const;
  // Calls `edit` for a few ids at a time, so that other editors and loads get their turns.
  absl::Status InBatches(std::span<const std::string> ids,
                         const std::function<absl::Status(std::span<const std::string>)>& edit);
  absl::StatusOr<std::vector<const ArchetypeVersion*>> ArchetypesOf(const BrainFilter& filter);
  absl::Status SteerSpawns(const BrainFilter& filter, const Steering& steering);
  absl::Status SteerBatch(std::span<const std::string> ids, const Steering& steering,
                          EditOutcome& outcome);
  // `ids` ascend.
  absl::Status KeepUnused(uint64_t since, std::vector<std::string>& ids);
  // False if it has no brain.
  bool SteerResident(Resident& resident, const Steering& steering)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.mutex());

  Host& host_;
  const Proceed proceed_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_EDITOR_H_
