#include "mhics/tests/server/villager.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/engine/observation.h"

namespace mhics::test {
namespace {

double Time(int step) { return step * 2.0; }
bool Raining(int step) { return step % 7 < 2; }
int Place(int step) { return step / 2 % 3; }
double Hunger(int step) { return (step * 37 % 101) / 100.0; }

}  // namespace

std::string EditedVillager(const std::vector<std::pair<std::string, std::string>>& edits) {
  return absl::StrReplaceAll(kVillagerYaml, edits);
}

std::shared_ptr<const Archetype> Parse(const std::string& yaml) {
  return ParseArchetypeYaml(yaml, "test.yaml").value();
}

v1::DecideRequest NamedFrame(int step, const std::vector<std::string>& ids) {
  constexpr std::array kPlaces = {"home", "field", "market"};
  v1::DecideRequest frame;
  frame.set_time(Time(step));
  for (const std::string& id : ids) {
    v1::NpcFrame& npc = *frame.add_npcs();
    npc.set_id(id);
    (*npc.mutable_perceptions())["raining"].set_bool_value(Raining(step));
    (*npc.mutable_perceptions())["place"].set_string_value(kPlaces[Place(step)]);
    (*npc.mutable_motivations())["hunger"].set_need(Hunger(step));
  }
  return frame;
}

v1::PackedFrame PackedFrame(int step, const std::vector<uint64_t>& handles) {
  ObservationBuilder seen;
  seen.Begin(Time(step)).Perceive(0, Raining(step) ? 1 : 0).Perceive(1, Place(step));
  seen.Signal(0, SignalField::kNeed, Hunger(step));
  v1::PackedFrame frame;
  frame.set_time(Time(step));
  for (const uint64_t handle : handles) AppendObservation(handle, seen.View(), frame);
  return frame;
}

v1::AttachRequest AttachRequest(const std::vector<std::string>& ids) {
  v1::AttachRequest request;
  request.set_wait(true);
  for (const std::string& id : ids) request.add_npcs()->set_id(id);
  return request;
}

std::vector<uint64_t> Handles(const v1::AttachResponse& response) {
  std::vector<uint64_t> handles;
  for (const v1::Attached& npc : response.npcs()) handles.push_back(npc.handle());
  return handles;
}

std::vector<std::string> NumberedIds(const std::string& prefix, int count) {
  std::vector<std::string> ids(count);
  for (int i = 0; i < count; ++i) ids[i] = absl::StrCat(prefix, absl::Dec(i, absl::kZeroPad5));
  return ids;
}

}  // namespace mhics::test
