// What a bot's brain is told. A stock bot knows each of these too: its own state, whether each
// flag is home, the enemy that it has noticed, and where its teammates are and what they carry.

#ifndef MHICS_EXAMPLES_OPENARENA_SENSES_H_
#define MHICS_EXAMPLES_OPENARENA_SENSES_H_

#include <span>

#include "bot.h"
#include "game.h"
#include "mhics/capi/mhics.h"

namespace openarena {

News NewsFor(const Bot& bot, const Game& game, const Scene& scene, const Side& side);

// Updates how far the bot has advanced, where it has seen flags lie, and how long ours is missing.
void LookAround(Bot& bot, const Game& game, const Scene& scene, const Side& side, int milliseconds);

// Adds the perceptions of trooper.yaml to the frame's last NPC.
void Perceive(const Bot& bot, std::span<const Bot> team, const Game& game, const Scene& scene,
              const Side& side, mhics_frame* frame);

}  // namespace openarena

#endif  // MHICS_EXAMPLES_OPENARENA_SENSES_H_
