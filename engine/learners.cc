#include "mhics/engine/learners.h"

#include <array>

#include "mhics/engine/internal/actor_critic/actor_critic.h"
#include "mhics/engine/internal/paper/paper_learner.h"

namespace mhics {
namespace {

struct LearnerEntry {
  const char* name;
  std::unique_ptr<const internal::LearningAlgorithm> (*make)(const ArchetypeSpec&);
};

// In the order of Learner.
constexpr std::array kLearners = {
    LearnerEntry{"actor_critic", internal::actor_critic::Make},
    LearnerEntry{"paper", internal::paper::Make},
};

}  // namespace

std::vector<std::string> LearnerNames() {
  std::vector<std::string> names;
  names.reserve(kLearners.size());
  for (const LearnerEntry& entry : kLearners) names.emplace_back(entry.name);
  return names;
}

std::unique_ptr<const internal::LearningAlgorithm> internal::MakeLearner(
    const ArchetypeSpec& spec) {
  return kLearners[static_cast<size_t>(spec.learning.learner)].make(spec);
}

}  // namespace mhics
