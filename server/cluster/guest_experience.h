// A guest is one node's copy of a shared brain that another owns. It learns from its own members at
// once, and every few game seconds sends their experience to the owner and takes the owner's state.

#ifndef MHICS_SERVER_CLUSTER_GUEST_EXPERIENCE_H_
#define MHICS_SERVER_CLUSTER_GUEST_EXPERIENCE_H_

#include "mhics/server/host/residents/resident.h"
#include "mhics/v1/cluster.pb.h"

namespace mhics {

// These two take the guest's lock.
bool HasExperienceToSend(Resident& guest);
void TakeExperience(Resident& guest, v1::WantedBrain& wanted);

// Returns false if the Resident has no brain that the experience fits.
bool AbsorbExperience(const v1::WantedBrain& wanted, Resident& resident)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(resident.mutex());

// Gives a guest the owner's state, and on top of that all that the owner has not had from it. Its
// members keep their open credit.
void RenewCopy(VersionedBrain original, const v1::WantedBrain& undelivered, Resident& guest)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(guest.mutex());

}  // namespace mhics

#endif  // MHICS_SERVER_CLUSTER_GUEST_EXPERIENCE_H_
