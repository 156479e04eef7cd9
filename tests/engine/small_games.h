// Games of a few lines each, in which learners are known to go wrong.

#ifndef MHICS_TESTS_ENGINE_SMALL_GAMES_H_
#define MHICS_TESTS_ENGINE_SMALL_GAMES_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "mhics/engine/brain.h"
#include "mhics/engine/shared_brain.h"

namespace mhics::engine_test {

// NPCs pull one of `arms` levers again and again, at a frame a second. Each pull shows a cue, from
// 0 to 2, and five bits that mean nothing.
class Bandit {
 public:
  struct Pull {
    int arm = 0;
    int cue = 0;
    double time = 0;
    double luck = 0;  // Uniform from 0 to 1.
  };
  struct Options {
    int arms = 2;
    int members = 0;    // Of a shared brain; 0 for one NPC with its own.
    std::string rules;  // In YAML. Empty: one without conditions for each of arm0, arm1 and so on.
    std::function<double(const Pull&)> pay;
  };

  Bandit(Options options, uint64_t seed);

  // Returns the share of pulls that were `right`, of those that the time has room for.
  double Play(int seconds, const std::function<bool(const Pull&)>& right);
  void KeepMembers(int count);

  Brain& brain() { return brain_; }
  int fallbacks() const { return fallbacks_; }

 private:
  struct Player {
    std::optional<Member> member;
    uint64_t seen = 0;
    double score = 0;
    int arm = -1;
    int since = 0;
  };

  Options options_;
  Brain brain_;
  std::vector<Player> players_;
  std::mt19937_64 random_;
  Workspace workspace_;
  int time_ = 0;
  int fallbacks_ = 0;
};

// The median of each figure that `trial` returns, over consecutive seeds.
std::vector<double> MediansOf(int seeds, const std::function<std::vector<double>(uint64_t)>& trial);

// Members of a shared brain wait three minutes, fight for 15 to 35 s and die. A bolt deals 10 for
// 18 mana and a wand 1, so the rules as written are the best. Returns each fight's damage.
std::vector<double> PlayMage(Mode mode, uint64_t seed, int fights);

// Members make one move each, by a cue. Its reward and their death come `delay` seconds later.
// Returns the share of right moves in the last fifth.
double PlayOneMoveGames(double delay, uint64_t seed, int games);

}  // namespace mhics::engine_test

#endif  // MHICS_TESTS_ENGINE_SMALL_GAMES_H_
