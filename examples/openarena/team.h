// The four bots that mhics drives, as members of one brain on a server. This is all the use that
// the bridge makes of the C API, besides the perceptions in senses.cc.

#ifndef MHICS_EXAMPLES_OPENARENA_TEAM_H_
#define MHICS_EXAMPLES_OPENARENA_TEAM_H_

#include <memory>
#include <string>
#include <vector>

#include "bot.h"
#include "game.h"
#include "mhics/capi/mhics.h"

namespace openarena {

class Team {
 public:
  // All players must have joined. `game` must outlive the team.
  Team(const Game& game, Colour colour, const std::string& server);

  // After each of the game's frames. The game waits while the brain decides.
  void Play(int milliseconds);
  // Returns once the server has saved the brain.
  void Leave();

  // Null for a bot of the other team.
  Bot* Find(int client);
  Goal GoalOf(Bot& bot, int travel) const;
  // The match so far, as one line of JSON.
  std::string Totals(int seconds) const;

 private:
  template <typename T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  void Describe(Bot& bot);
  void Obey(Bot& bot, int index);

  const Game& game_;
  Side side_;
  Scene scene_;
  std::vector<Bot> bots_;
  int next_frame_ = 0;
  Owned<mhics_client> client_{nullptr, mhics_client_free};
  Owned<mhics_frame> frame_{mhics_frame_new(), mhics_frame_free};
  Owned<mhics_reply> reply_{mhics_reply_new(), mhics_reply_free};
};

}  // namespace openarena

#endif  // MHICS_EXAMPLES_OPENARENA_TEAM_H_
