#include "mhics/server/host/frame_work.h"

namespace mhics {

void FrameWork::BeginFrame() {
  for (FrameTally::OfVersion& entry : tally_.versions) entry.npcs = 0;
  tally_.loading = 0;
  tally_.errors.fill(0);
}

absl::Status FrameWork::Decide(Brain& brain, const ArchetypeVersion& version,
                               const Observation& observation) {
  absl::Status status = brain.Decide(observation, workspace_, decision_);
  if (!status.ok()) return status;

  if (version.id >= tally_.versions.size()) tally_.versions.resize(version.id + 1);
  FrameTally::OfVersion& entry = tally_.versions[version.id];
  if (entry.npcs++ == 0) {
    entry.version = &version;
    entry.motivation_values.assign(version.archetype->spec().motivations.size(), 0);
  }
  int motivation = 0;
  for (double& sum : entry.motivation_values) sum += brain.motivation_value(motivation++);
  return status;
}

}  // namespace mhics
