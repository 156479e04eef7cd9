// How the members of a shared brain teach it when they do not take turns: on several cores, or on
// another node. See frame/lanes.h.

#ifndef MHICS_ENGINE_INTERNAL_STATE_CROWD_H_
#define MHICS_ENGINE_INTERNAL_STATE_CROWD_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/internal/state/npc_state.h"

namespace mhics::internal {

struct Encounter {
  float skill = 1;  // At which it was played.
  bool won = false;
};

// What members have gone through, for a brain to learn from later. Past its bounds, no more is
// kept.
struct Experience {
  static constexpr uint32_t kMostChoices = 4'000;  // In a group.
  static constexpr size_t kMostEvents = 20'000;    // Of a kind.

  void Add(const Layout& layout, int group, const LoggedChoice& choice) {
    logs.resize(layout.group_count);
    if (logs[group].size() < kMostChoices) logs[group].Append(layout, choice);
  }
  void Add(const Stint& stint) {
    if (stints.size() < kMostEvents) stints.push_back(stint);
  }
  void Add(Encounter encounter) {
    if (encounters.size() < kMostEvents) encounters.push_back(encounter);
  }
  bool empty() const { return logs.empty() && stints.empty() && encounters.empty(); }

  std::vector<ChoiceLog> logs;  // By group, or none.
  std::vector<Stint> stints;
  std::vector<Encounter> encounters;
  std::vector<double> peaks;  // By motivation, or none: Critic::peak where it happened.
  uint64_t ticks = 0;         // Of all members together.
};

// All that the frames of some of a crowd's members change. No two share a cache line.
struct alignas(64) Lane {
  std::vector<Critic> critics;  // By motivation.
  Experience experience;
  uint32_t frames = 0;  // At Crowd::time.
};

// None of it is stored, as no member is.
struct Crowd {
  double time = 0;        // Of the last member's frame.
  uint32_t frames = 0;    // At that time, outside the lanes.
  bool thronged = false;  // Since the last gathering, many members have had a frame at one time.
  double gathered_at = 0;
  std::vector<Lane> lanes;  // Empty while members take turns.
  uint32_t round = 0;       // The Floor's, when the lanes got their critics.
  // Set in a copy of another node's brain, which gets all that this one learns from.
  std::optional<Experience> outbox;
  std::vector<std::string> news;  // Adoptions and their withdrawals, until someone takes them.
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_STATE_CROWD_H_
