#include "mhics/codec/wire/lasting_input.h"

#include "mhics/engine/last_input.h"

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
  v1::NpcFrame npc;
  for (int i = 0; i < std::ssize(spec.perceptions); ++i) {
    const std::optional<int> value = LastValueOf(brain, member, i);
    const PerceptionSpec& perception = spec.perceptions[i];
    if (!value || !perception.is_sent()) continue;
    google::protobuf::Value& sent = (*npc.mutable_perceptions())[perception.name];
    if (const std::optional<double> number = LastNumberOf(brain, member, i)) {
      sent.set_number_value(*number);
    } else {
      WriteValue(perception, *value, sent);
    }
  }
  for (int m = 0; m < std::ssize(spec.motivations); ++m) {
    const LastSignals& last = LastSignalsOf(brain, member, m);
    if (!last.own && !last.rival && !last.personality) continue;
    v1::MotivationSignal& signal = (*npc.mutable_motivations())[spec.motivations[m].name];
    if (last.own && spec.motivations[m].signal == Signal::kNeed) signal.set_need(*last.own);
    if (last.own && spec.motivations[m].signal == Signal::kScore) signal.set_own(*last.own);
    if (last.rival) signal.set_rival(*last.rival);
    if (last.personality) signal.set_personality(*last.personality);
  }
  if (const std::string& cohort = CohortOf(brain, member); !cohort.empty()) npc.set_cohort(cohort);
  if (const std::optional<double> skill = SentSkillOf(brain, member)) npc.set_skill(*skill);
  return npc;
}

}  // namespace mhics
