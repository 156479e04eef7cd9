#ifndef MHICS_CLIENT_UNSENT_INPUT_H_
#define MHICS_CLIENT_UNSENT_INPUT_H_

#include <cstddef>
#include <memory>

#include "absl/status/status.h"
#include "mhics/client/frame_data.h"
#include "mhics/engine/archetype.h"

namespace mhics::internal {

// What a game said about an NPC while its brain was loading, and will not say again. It is kept by
// name, since the archetype may be unknown until then. One thread at a time may use it.
class UnsentInput {
 public:
  bool empty() const { return facts_.empty(); }
  void Clear() { facts_ = {}; }

  // Keeps the lasting facts of this entry, each in place of an older one on the same subject.
  // Fails, keeping none of them, rather than hold more than any archetype could use.
  absl::Status Keep(const FrameData& frame, size_t npc);

  // The kept facts that this entry does not supersede.
  FactList Before(const FrameData& frame, size_t npc) const;

  // After the NPC was refused: drops the facts that a brain would refuse by themselves, which would
  // otherwise spoil every later frame.
  void DropFaulty(const std::shared_ptr<const Archetype>& archetype);

 private:
  FactList facts_;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_UNSENT_INPUT_H_
