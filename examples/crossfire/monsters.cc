// The plug-in for a server: the loop of frames and replies.

#include <map>
#include <memory>
#include <stdexcept>
#include <utility>

#include "merit.h"
#include "mhics/capi/mhics.h"
#include "orders.h"
#include "plugin.h"
#include "senses.h"
#include "settings.h"

namespace crossfire {
namespace {

constexpr int kTicksBetweenFrames = 4;  // Few monsters have turns more often.
// No action here has an end of its own. Ending each after a few turns gives the brain choices whose
// effects it can tell apart.
constexpr int kFramesInABout = 6;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

void Require(mhics_code code) {
  if (code != MHICS_OK) throw std::runtime_error(mhics_last_error());
}

// A monster from when it sees an enemy until it dies or sees none. Outside that, it is the stock
// AI's.
struct Fighter {
  std::string id;
  int64_t frames = 0;
  int64_t last_framed = 0;
  std::vector<Object> targets;
  std::optional<Square> rally_point;
  std::optional<Orders> orders;
};

class Monsters : public Plugin {
 public:
  explicit Monsters(Settings settings) : settings_(std::move(settings)) {
    const Owned<mhics_archetypes> archetypes(mhics_archetypes_new(), mhics_archetypes_free);
    const Owned<mhics_options> options(mhics_options_new(), mhics_options_free);
    Require(mhics_archetypes_load(archetypes.get(), settings_.archetype.c_str()));
    Require(mhics_options_set_credentials_from_environment(options.get()));
    Require(mhics_options_keep_warnings(options.get()));
    std::vector<const char*> servers;
    servers.reserve(settings_.servers.size());
    for (const std::string& server : settings_.servers) servers.push_back(server.c_str());
    mhics_client* client = nullptr;
    Require(mhics_client_start(archetypes.get(), servers.data(), static_cast<int>(servers.size()),
                               options.get(), &client));
    client_.reset(client);
  }

  void OnTurn(Object monster) override {
    ledger_.CloseBlow();
    Poll();
    const auto fighter = fighters_.find(monster.tag());
    if (fighter == fighters_.end()) return;
    const Fighter& known = fighter->second;
    if (known.orders) overrides_.Apply(monster, *known.orders, known.rally_point);
  }

  void OnAttacked(Object victim, Object hitter) override { ledger_.OpenBlow(victim, hitter); }
  void OnKill(Object victim) override { ledger_.CloseFatalBlow(victim); }

  void OnClock() override {
    ledger_.CloseBlow();
    overrides_.Undo();
    Poll();
    LogWarnings();
    // The clock starts with the first monster, so that a series repeats whenever it began.
    if (fighters_ever_ > 0 && ++tick_ % kTicksBetweenFrames != 0) return;
    // A frame that was refused may tell of a death, so it is kept until it is taken.
    if (!unsent_) unsent_ = BuildFrame();
    if (!unsent_) return;
    if (settings_.lockstep) {
      mhics_client_decide(client_.get(), frame_.get(), reply_.get());
      unsent_ = false;
      Obey();
    } else {
      unsent_ = mhics_client_submit(client_.get(), frame_.get()) != MHICS_OK;
    }
  }

 private:
  // Gives whether it has any NPC.
  bool BuildFrame() {
    mhics_frame_begin(frame_.get(), static_cast<double>(tick_) * kSecondsInATick);
    for (const auto& [path, species] : settings_.species_by_map) {
      const Map map = Map::WithPlayers(path);
      if (!map.valid()) continue;
      const std::vector<Creature> survey = Survey(map);
      bool fighting = false;
      for (const Creature& creature : survey) {
        if (creature.on_players_side || !species.contains(creature.body.Get(kSpecies))) continue;
        fighting |= Describe(creature, survey, path);
      }
      for (const Creature& creature : survey) {
        // Blows to one that has another plug-in's listener are not counted.
        if (fighting) std::ignore = creature.body.Subscribe(kAttacked, PluginName());
      }
    }
    const bool any = !fighters_.empty();
    std::erase_if(fighters_, [&](const auto& entry) {
      const auto& [tag, fighter] = entry;
      if (fighter.last_framed == tick_) return false;
      AddWithScore(tag, fighter);
      mhics_frame_died(frame_.get());
      tags_.erase(fighter.id);
      ledger_.accounts.erase(tag);
      return true;
    });
    return any;
  }

  bool Describe(const Creature& monster, const std::vector<Creature>& survey,
                const std::string& map) {
    const Object body = monster.body;
    if (body.Is(kAsleep) || body.Is(kUnaggressive) || body.Is(kBerserk)) return false;
    const View view = LookAround(monster, survey);
    if (view.enemies.empty()) return false;
    const bool is_new = !fighters_.contains(body.tag());
    if (is_new && !body.Subscribe(kTurn, PluginName())) return false;
    const std::string brain = settings_.world + "-" + body.Get(kSpecies);
    Fighter& fighter = fighters_[body.tag()];
    if (is_new) {
      fighter.id = brain + "-" + std::to_string(++fighters_ever_);
      tags_[fighter.id] = body.tag();
    }
    AddWithScore(body.tag(), fighter);
    mhics_frame_share_brain(frame_.get(), brain.c_str());
    mhics_frame_cohort(frame_.get(), map.c_str());
    fighter.targets = Perceive(monster, view, frame_.get());
    fighter.rally_point = RallyPoint(monster, view);
    fighter.last_framed = tick_;
    if (++fighter.frames % kFramesInABout == 0 && fighter.orders) {
      Finish(*fighter.orders, frame_.get());
    }
    return true;
  }

  void AddWithScore(int tag, const Fighter& fighter) {
    const Merit& merit = ledger_.accounts[tag];
    mhics_frame_add_npc(frame_.get(), fighter.id.c_str(), nullptr);
    mhics_frame_score_against(frame_.get(), "win", merit.gains, merit.costs);
  }

  void Poll() {
    while (mhics_client_poll(client_.get(), reply_.get()) != 0) Obey();
  }

  void Obey() {
    for (int i = 0; const mhics_npc* npc = mhics_reply_npc(reply_.get(), i); ++i) {
      const auto tag = tags_.find(npc->id);
      if (tag == tags_.end()) continue;
      Fighter& fighter = fighters_.at(tag->second);
      fighter.orders.reset();
      if (npc->code == MHICS_OK) {
        fighter.orders = ReadOrders(reply_.get(), i, fighter.targets);
      } else if (std::exchange(last_error_, npc->code) != npc->code) {
        Log("mhics: the stock AI keeps " + fighter.id + ": " + npc->error);
      }
    }
  }

  void LogWarnings() {
    for (std::string line; !(line = mhics_client_next_warning(client_.get())).empty();) {
      Log("mhics: " + line);
    }
  }

  const Settings settings_;
  int64_t tick_ = 0;
  int64_t fighters_ever_ = 0;
  std::map<int, Fighter> fighters_;  // By tag.
  std::unordered_map<std::string, int> tags_;
  Ledger ledger_;
  Overrides overrides_;
  bool unsent_ = false;
  mhics_code last_error_ = MHICS_OK;
  Owned<mhics_frame> frame_{mhics_frame_new(), mhics_frame_free};
  Owned<mhics_reply> reply_{mhics_reply_new(), mhics_reply_free};
  Owned<mhics_client> client_{nullptr, mhics_client_free};
};

}  // namespace

const char* PluginName() { return "mhics"; }

std::unique_ptr<Plugin> StartPlugin() {
  return std::make_unique<Monsters>(ReadSettings(ConfigurationFolder() + "/mhics"));
}

}  // namespace crossfire
