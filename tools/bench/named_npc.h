#ifndef MHICS_TOOLS_BENCH_NAMED_NPC_H_
#define MHICS_TOOLS_BENCH_NAMED_NPC_H_

#include <vector>

#include "mhics/client/client.h"
#include "mhics/engine/archetype.h"
#include "mhics/engine/observation.h"

namespace mhics::bench {

// Says through the client library what the frame's last NPC perceives in a Skirmish.
inline void Describe(const ArchetypeSpec& spec, const Observation& seen, Frame& frame) {
  const auto percept = [](const PerceptionSpec& perception, double value) -> Percept {
    if (perception.is_number()) return value;
    if (perception.kind == PerceptionKind::kBool) return value != 0;
    return perception.values[static_cast<size_t>(value)].name;
  };
  for (size_t i = 0; i < seen.perceptions.keys.size(); ++i) {
    const PerceptionSpec& perception = spec.perceptions[seen.perceptions.keys[i]];
    frame.Perceive(perception.name, percept(perception, seen.perceptions.values[i]));
  }
  for (size_t i = 0; i < seen.signals.keys.size(); ++i) {
    const MotivationSpec& motivation = spec.motivations[seen.signals.keys[i] / kSignalFields];
    motivation.signal == Signal::kNeed ? frame.Need(motivation.name, seen.signals.values[i])
                                       : frame.Score(motivation.name, seen.signals.values[i]);
  }
  for (size_t target = 0, i = 0; target < seen.targets.size(); ++target) {
    frame.AddTarget(seen.targets[target]);
    for (const size_t end = i + seen.target_sizes[target]; i < end; ++i) {
      const PerceptionSpec& perception = spec.target_perceptions[seen.target_perceptions.keys[i]];
      frame.PerceiveTarget(perception.name, percept(perception, seen.target_perceptions.values[i]));
    }
  }
}

}  // namespace mhics::bench

#endif  // MHICS_TOOLS_BENCH_NAMED_NPC_H_
