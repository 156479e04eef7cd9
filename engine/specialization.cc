#include "mhics/engine/specialization.h"

#include "mhics/engine/internal/state/brain_state.h"

namespace mhics {

bool AddSpecialization(Brain& brain, int motivation, int parent, const Condition& condition,
                       float strength) {
  const internal::Layout& layout = brain.archetype()->layout();
  internal::ClassifierSystem& rules =
      brain.state().MutableKnowledge().motivations[motivation].rules;
  const int perception = layout.vocabulary.PerceptionOf(condition);
  const auto value = static_cast<internal::Sensed>(condition.values.front() + 1);
  if (rules.conditions().Constrains(layout.vocabulary, parent, perception) ||
      rules.FindSpecialization(layout, parent, perception, value) >= 0) {
    return false;
  }
  rules.Specialize(layout, parent, perception, value, strength);
  return true;
}

}  // namespace mhics
