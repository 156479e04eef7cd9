// How often brains would have done what the game's own AI did, and where they would not.

#ifndef MHICS_ENGINE_POPULATION_AGREEMENT_H_
#define MHICS_ENGINE_POPULATION_AGREEMENT_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"

namespace mhics {

// For the frames of one archetype version. One thread at a time may change it.
class Agreement {
 public:
  // Of NPC frames.
  struct Counts {
    uint64_t frames = 0;
    uint64_t agreed = 0;
    uint64_t ties = 0;  // Among `agreed`; see Activity::Watched.
    // Those in which the AI started or dropped an action, which are the hard ones.
    uint64_t changes = 0;
    uint64_t agreed_changes = 0;
  };

  struct Disagreement {
    std::string text;  // "the AI did heal where the brain would strike"
    uint64_t frames = 0;
    std::vector<std::string> when;  // What held in all of those frames, and not in every other.
  };

  // Takes the frame that `member`, or else the brain's own NPC, has just watched.
  void Add(const Brain& brain, const Member* member, const Observation& observation,
           const Activity& activity, const Decision& decision);

  const Counts& counts() const { return counts_; }
  // The commonest first.
  std::vector<Disagreement> Disagreements(const Archetype& archetype) const;

 private:
  static constexpr int kNothing = -1;
  // The AI's action, the brain's in its place, and whether the AI's target was not in the frame.
  using Kind = std::tuple<int, int, bool>;

  // The values of the NPC's own perceptions, as far as some frames had the same.
  struct Common {
    void Add(const Brain& brain, const Member* member);

    uint64_t frames = 0;
    std::vector<std::optional<int>> values;
  };

  Counts counts_;
  Common all_;
  std::map<Kind, Common> kinds_;
};

}  // namespace mhics

#endif  // MHICS_ENGINE_POPULATION_AGREEMENT_H_
