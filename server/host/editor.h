#ifndef MHICS_SERVER_HOST_EDITOR_H_
#define MHICS_SERVER_HOST_EDITOR_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/server/host/host.h"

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

struct PatchForecast {
  const ArchetypeVersion* previous = nullptr;  // Null for a new name.
  bool changed = true;
  std::vector<std::string> losses;
  EditOutcome counted;
  // As in MigrationCounts, over all brains.
  uint64_t rules_kept = 0;
  uint64_t rules_added = 0;
  uint64_t rules_dropped = 0;
  uint64_t learned_rules_dropped = 0;
};

// Patches and steers a host's brains, resident or stored, while frames go on. Every method waits
// for the disk, and what it has done is on disk when it succeeds. One thread at a time may call an
// editor; any number of editors may work on one host.
class Editor {
 public:
  // Told of how many brains are done, out of how many. Returns false to cancel the rest.
  using Progress = std::function<bool(size_t, size_t)>;

  explicit Editor(Host& host, Progress progress = nullptr)
      : host_(host), progress_(std::move(progress)) {}

  // What Apply would do to the brains as they are now.
  absl::StatusOr<PatchForecast> Forecast(const std::shared_ptr<const Archetype>& archetype);
  // As Catalog::Publish. When it returns, every frame is decided by the new version.
  absl::StatusOr<Publication> Apply(const std::shared_ptr<const Archetype>& archetype,
                                    bool discard_learning);

  // The ids that `filter` picks. Its `id` must be a brain's.
  absl::StatusOr<std::vector<std::string>> Pick(const BrainFilter& filter);

  // Refuses what Steer would refuse, and changes nothing.
  absl::Status Check(const BrainFilter& filter, const Steering& steering);
  // If `filter` picks a whole archetype, or all, the settings also go to brains made later.
  absl::StatusOr<EditOutcome> Steer(const BrainFilter& filter, const Steering& steering);

  // In a cluster: steers those of `ids` that this node has or can claim, and returns the others.
  absl::StatusOr<std::vector<std::string>> SteerHere(std::span<const std::string> ids,
                                                     const Steering& steering,
                                                     EditOutcome& outcome);

  // An NPC or a member that is in play carries on with a new brain.
  absl::StatusOr<EditOutcome> Delete(const BrainFilter& filter);

  // Gives `to` the rules and settings of `from`, and a generator of its own. Unless `overwrite` is
  // set, a `to` that exists is kAlreadyExists.
  absl::Status Clone(std::string_view from, const std::string& to, bool overwrite);

  // New brains of its archetype start with a copy of this brain's rules. Returns that archetype.
  absl::StatusOr<std::string> Promote(std::string_view id);
  // Returns the id that had been promoted; empty if there was none.
  absl::StatusOr<std::string> Unpromote(std::string_view archetype);

 private:
  // Calls `edit` for a few ids at a time, so that other editors and loads get their turns.
  absl::Status InBatches(std::span<const std::string> ids,
                         const std::function<absl::Status(std::span<const std::string>)>& edit);
  absl::StatusOr<std::vector<const ArchetypeVersion*>> ArchetypesOf(const BrainFilter& filter);
  absl::Status SteerSpawns(const BrainFilter& filter, const Steering& steering);
  absl::Status SteerBatch(std::span<const std::string> ids, const Steering& steering,
                          EditOutcome& outcome);
  // Needs the resident's lock. False if it has no brain.
  bool SteerResident(Resident& resident, const Steering& steering);

  Host& host_;
  const Progress progress_;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_EDITOR_H_
