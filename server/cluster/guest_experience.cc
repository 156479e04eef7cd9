#include "mhics/server/cluster/guest_experience.h"

#include <string>
#include <utility>

#include "mhics/codec/brain_codec.h"
#include "mhics/engine/population/crowd.h"

namespace mhics {
namespace {

// Of game time, so that a simulator at full speed shares as promptly as a live game. Each exchange
// costs the owner a save.
constexpr uint64_t kTicksPerExchange = 5;

}  // namespace

bool HasExperienceToSend(Resident& guest) {
  const MutexLock lock(guest.mutex());
  const std::optional<uint64_t> ticks = guest.brain() ? KeptTicks(*guest.brain()) : std::nullopt;
  return ticks && (*ticks == 0 || *ticks >= kTicksPerExchange * guest.members());
}

void TakeExperience(Resident& guest, v1::WantedBrain& wanted) {
  const MutexLock lock(guest.mutex());
  if (!guest.brain()) return;
  wanted.set_experience(TakeExperience(*guest.brain()));
  wanted.set_archetype_version(guest.version()->id);
}

bool AbsorbExperience(const v1::WantedBrain& wanted, Resident& resident) {
  if (wanted.experience().empty() || !resident.brain() ||
      resident.version()->id != wanted.archetype_version()) {
    return false;
  }
  resident.MarkChanged();
  return AbsorbExperience(wanted.experience(), *resident.brain()).ok();
}

void RenewCopy(VersionedBrain original, const v1::WantedBrain& undelivered, Resident& guest) {
  guest.Upgrade();
  if (!guest.brain() || guest.version() != original.version) {
    return guest.ReplaceBrain(std::move(original));
  }
  const std::string since = TakeExperience(*guest.brain());
  guest.Steer([&](VersionedBrain& copy) { RenewCopy(std::move(original.brain), copy.brain); },
              /*resets=*/false);
  KeepExperience(*guest.brain(), guest.guest());
  AbsorbExperience(undelivered, guest);
  AbsorbExperience(since, *guest.brain()).IgnoreError();  // It fits.
}

}  // namespace mhics
