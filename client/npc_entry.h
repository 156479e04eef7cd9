// What the client knows of one NPC. The thread that has the ClientSession may use these.

#ifndef MHICS_CLIENT_NPC_ENTRY_H_
#define MHICS_CLIENT_NPC_ENTRY_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "mhics/client/frame_data.h"
#include "mhics/client/quiet_spell.h"
#include "mhics/client/resume_state.h"
#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"

namespace mhics::internal {

using SteadyTime = std::chrono::steady_clock::time_point;
inline constexpr SteadyTime kNoDeadline = SteadyTime::max();

// A brain in this process: one that learns for InProcess, or a frozen copy for an outage.
struct LocalBrain {
  std::shared_ptr<const NamedVersion> version;
  Brain brain;
};

// The rules last fetched for one of the server's brains.
struct RulesSlot {
  std::shared_ptr<LocalBrain> rules;  // Null until the first fetch.
  SteadyTime refresh_at = SteadyTime::min();
  uint64_t requested_on = 0;  // The stream that has yet to answer a fetch; 0 for none.
};

// An NPC that the game has named and not detached.
struct NpcEntry {
  enum class State : uint8_t { kDetached, kLoading, kReady };

  bool driven_elsewhere() const {
    return absl::IsAborted(refusal) || absl::IsAlreadyExists(refusal);
  }

  // Asks for what a quiet frame reads: the fields up to the start of `resume`.
  void Prefetch() const {
    const auto* const end = reinterpret_cast<const char*>(&resume) + 64;
    for (const auto* line = reinterpret_cast<const char*>(this); line < end; line += 64) {
      __builtin_prefetch(line);
    }
  }

  uint64_t last_frame = 0;  // That named it.
  // Whose positions its frames use. For Start, the game's own until the server has answered.
  std::shared_ptr<const NamedVersion> version;

  // Its brain on the server.
  State state = State::kDetached;
  bool take_over = false;  // Until the server decides for it.
  // For Start: the server made its last decision, and so needs no resume state.
  bool in_sync = false;
  uint64_t handle = 0;   // Kept in every state, for Detach.
  absl::Status refusal;  // The server's last answer, if that was an error.

  // Its brain in this process, if it has one now. It acts as `member` unless that is null.
  std::shared_ptr<LocalBrain> local;
  std::unique_ptr<Member> member;

  QuietSpell quiet;  // With `local` if there is one, and otherwise with the server's brain.
  ResumeState resume;

  std::string id;
  std::string shared_brain;      // Empty unless it is a member, or asks to be one.
  std::string wanted_archetype;  // Until an attach gives a handle or an error.
  // For Start.
  SteadyTime retry_at;
  std::shared_ptr<RulesSlot> rules_slot;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_NPC_ENTRY_H_
