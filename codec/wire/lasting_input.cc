#include "mhics/codec/wire/lasting_input.h"

#include "mhics/engine/internal/brain_state.h"

namespace mhics {
namespace {

void WriteValue(const PerceptionSpec& spec, size_t position, google::protobuf::Value& value) {
  if (spec.kind == PerceptionKind::kBool) {
    value.set_bool_value(position != 0);
  } else if (spec.hysteresis > 0 && position > 0 && position < spec.cuts.size()) {
    // The name of a narrow band is refused as ambiguous.
    value.set_number_value(spec.cuts[position - 1] / 2 + spec.cuts[position] / 2);
  } else {
    value.set_string_value(spec.values[position].name);
  }
}

}  // namespace

v1::NpcFrame LastingInput(const Brain& brain, const Member* member) {
  const ArchetypeSpec& spec = brain.archetype()->spec();
  const internal::NpcState& state = member != nullptr ? member->state() : brain.state().npc;
  v1::NpcFrame npc;
  for (size_t position = 0; position < spec.perceptions.size(); ++position) {
    if (state.perceptions[position] == internal::kUnknown) continue;
    const PerceptionSpec& perception = spec.perceptions[position];
    WriteValue(perception, state.perceptions[position] - 1,
               (*npc.mutable_perceptions())[perception.name]);
  }
  for (size_t m = 0; m < spec.motivations.size(); ++m) {
    const internal::Drive& drive = state.drives[m];
    if (!drive.own && !drive.rival && !drive.personality) continue;
    v1::MotivationSignal& signal = (*npc.mutable_motivations())[spec.motivations[m].name];
    if (drive.own && spec.motivations[m].signal == Signal::kNeed) signal.set_need(*drive.own);
    if (drive.own && spec.motivations[m].signal == Signal::kScore) signal.set_own(*drive.own);
    if (drive.rival) signal.set_rival(*drive.rival);
    if (drive.personality) signal.set_personality(*drive.personality);
  }
  return npc;
}

}  // namespace mhics
