// Matching as the docs describe it, one condition at a time: the reference for the real matcher.

#ifndef MHICS_TESTS_ENGINE_PLAIN_MATCHER_H_
#define MHICS_TESTS_ENGINE_PLAIN_MATCHER_H_

#include <optional>
#include <vector>

#include "mhics/engine/brain.h"

namespace mhics::engine_test {

// Each perception's value by position; unset if it was never sent.
using Values = std::vector<std::optional<int>>;

bool Holds(const Conditions& conditions, const Values& own, const Values& target,
           bool unknown_holds);

// The rules that are eligible for one target, or for none.
std::vector<int> PlainlyEligible(const ArchetypeSpec& spec, const std::vector<LearnedRule>& rules,
                                 const Values& own, const Values* target);

}  // namespace mhics::engine_test

#endif  // MHICS_TESTS_ENGINE_PLAIN_MATCHER_H_
