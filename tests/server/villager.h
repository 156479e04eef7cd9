// The archetype, frames and requests that the host's and the server's tests share.

#ifndef MHICS_TESTS_SERVER_VILLAGER_H_
#define MHICS_TESTS_SERVER_VILLAGER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mhics/engine/archetype.h"
#include "mhics/v1/decision.pb.h"

namespace mhics::test {

inline constexpr const char* kVillagerYaml = R"(name: villager
resources: [legs, hands]
perceptions:
  raining: bool
  place: [home, field, market]
actions:
  work: {uses: [legs, hands], commit: 3}
  eat: {uses: [hands]}
  stroll: {uses: [legs]}
motivations:
  hunger:
    signal: need
    rules:
      - {when: {place: [home, market]}, do: eat}
      - {when: {raining: false}, do: stroll}
      - {name: day_job, do: work}
)";

// kVillagerYaml with each first text replaced by its second.
std::string EditedVillager(const std::vector<std::pair<std::string, std::string>>& edits);

std::shared_ptr<const Archetype> Parse(const std::string& yaml);

// The `step`th frame of a villager's life, for each of these NPCs, by name and packed.
v1::DecideRequest NamedFrame(int step, const std::vector<std::string>& ids);
v1::PackedFrame PackedFrame(int step, const std::vector<uint64_t>& handles);

v1::AttachRequest AttachRequest(const std::vector<std::string>& ids);
std::vector<uint64_t> Handles(const v1::AttachResponse& response);

// `prefix` followed by each number from 0 to `count` - 1, padded so that they sort in that order.
std::vector<std::string> NumberedIds(const std::string& prefix, int count);

}  // namespace mhics::test

#endif  // MHICS_TESTS_SERVER_VILLAGER_H_
