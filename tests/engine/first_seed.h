#ifndef MHICS_TESTS_ENGINE_FIRST_SEED_H_
#define MHICS_TESTS_ENGINE_FIRST_SEED_H_

#include <cstdlib>
#include <string>

namespace mhics {

// A test of learning judges a statistic over consecutive seeds from this one on. To see that its
// margin is no accident of those seeds, set MHICS_FIRST_SEED. None from 501 to 999 was used in
// tuning.
inline int FirstSeed() {
  const char* const chosen = std::getenv("MHICS_FIRST_SEED");
  return chosen != nullptr ? std::stoi(chosen) : 501;
}

}  // namespace mhics

#endif  // MHICS_TESTS_ENGINE_FIRST_SEED_H_
