#ifndef MHICS_ENGINE_LEARNERS_H_
#define MHICS_ENGINE_LEARNERS_H_

#include <string>
#include <vector>

namespace mhics {

// Every learner's name in an archetype file, indexed by its Learner.
std::vector<std::string> LearnerNames();

}  // namespace mhics

#endif  // MHICS_ENGINE_LEARNERS_H_
