// The learner of Robert and Guillot's paper, with the constants of PaperSettings.

#ifndef MHICS_ENGINE_INTERNAL_PAPER_PAPER_LEARNER_H_
#define MHICS_ENGINE_INTERNAL_PAPER_PAPER_LEARNER_H_

#include "mhics/engine/internal/state/learning_algorithm.h"

namespace mhics::internal::paper {

std::unique_ptr<const LearningAlgorithm> Make(const ArchetypeSpec& spec);

}  // namespace mhics::internal::paper

#endif  // MHICS_ENGINE_INTERNAL_PAPER_PAPER_LEARNER_H_
