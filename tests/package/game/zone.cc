// The part of a game that links mhics::client, built as a shared plug-in.

#include "zone.h"

#include <array>
#include <iostream>
#include <random>

#include "mhics/client/client.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/v1/explanation.pb.h"

namespace {

constexpr std::array kPlaces = {"river", "orchard", "field"};
constexpr std::array kFeedingActions = {"fish", "pick", "dig"};

absl::Status Forage(const char* server, const char* npc, int first_frame, int frames) {
  const auto archetypes = mhics::LoadArchetypes("forager.yaml");
  if (!archetypes.ok()) return archetypes.status();
  auto client = mhics::Client::Connect(server, {.known_archetypes = *archetypes});
  if (!client.ok()) return client.status();

  std::mt19937 random(first_frame);
  mhics::Frame frame;
  mhics::Reply reply;
  int food = 0;
  for (int time = first_frame; time < first_frame + frames; ++time) {
    const size_t place = random() % kPlaces.size();
    frame.Begin(time).AddNpc(npc, "forager").Perceive("place", kPlaces[place]).Score("food", food);
    if (time == first_frame) frame.Reset();
    for (const mhics::Reply::Npc& last : reply.npcs()) {
      for (const mhics::Reply::Action& action : last.actions) frame.Finished(action.name);
    }
    if (absl::Status decided = client->Decide(frame, reply); !decided.ok()) return decided;
    const mhics::Reply::Npc& answer = reply.npcs().front();
    if (!answer.status.ok()) return answer.status;
    const bool fed = !answer.actions.empty() && answer.actions[0].name == kFeedingActions[place];
    food += fed ? 1 : 0;
    std::cout << fed;
  }
  mhics::v1::Explanation explanation;
  if (absl::Status asked = client->Explain(npc, explanation); !asked.ok()) return asked;
  return client->Close();
}

}  // namespace

int PlayZone(const char* server, const char* npc, int first_frame, int frames) {
  const absl::Status status = Forage(server, npc, first_frame, frames);
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
