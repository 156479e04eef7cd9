#include "mhics/tests/engine/small_games.h"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/engine/step.h"
#include "mhics/tests/engine/first_seed.h"
#include "mhics/tests/engine/harness.h"

namespace mhics::engine_test {
namespace {

constexpr int kIdleBits = 5;
constexpr int kSecondsAPull = 2;

std::shared_ptr<const Archetype> BanditArchetype(int arms, const std::string& written = "") {
  std::string actions;
  std::string rules;
  for (int arm = 0; arm < arms; ++arm) {
    absl::StrAppend(&actions, "arm", arm, ": {uses: [hands]}, ");
    absl::StrAppend(&rules, "{do: arm", arm, "}, ");
  }
  return Parse(absl::StrCat(R"(
name: bandit
resources: [hands]
perceptions: {cue: [x, y, z], b0: bool, b1: bool, b2: bool, b3: bool, b4: bool}
actions: {)",
                            actions, "}\nmotivations: {pay: {signal: score, rules: [",
                            written.empty() ? rules : written, "]}}"));
}

int CueOf(uint64_t seen) { return static_cast<int>((seen >> kIdleBits) % 3); }

void Show(uint64_t seen, ObservationBuilder& frame) {
  frame.Perceive(0, CueOf(seen));
  for (int bit = 0; bit < kIdleBits; ++bit) {
    frame.Perceive(1 + bit, static_cast<double>(seen >> bit & 1));
  }
}

// Returns the action to run, or -1.
int Send(const ObservationBuilder& frame, bool died, Brain& brain, Member* member,
         Workspace& workspace) {
  Decision decision;
  if (!Step(brain, member, frame.View(), died, workspace, decision).ok()) std::abort();
  return decision.actions.empty() ? -1 : decision.actions.front().ref.action;
}

}  // namespace

Bandit::Bandit(Options options, uint64_t seed)
    : options_(std::move(options)),
      brain_(BanditArchetype(options_.arms, options_.rules), seed, "bandit"),
      players_(std::max(1, options_.members)),
      random_(seed) {
  for (int i = 0; i < options_.members; ++i) {
    players_[i].member.emplace(brain_.archetype(), seed, absl::StrCat("member-", i));
  }
  for (Player& player : players_) player.seen = random_();
}

void Bandit::KeepMembers(int count) {
  for (; std::ssize(players_) > count; players_.pop_back()) {
    Leave(brain_, players_.back().member.value(), workspace_);
  }
}

double Bandit::Play(int seconds, const std::function<bool(const Pull&)>& right) {
  ObservationBuilder frame;
  double rights = 0;
  for (const int end = time_ + seconds; time_ < end; ++time_) {
    for (Player& player : players_) {
      frame.Begin(time_);
      if (player.arm >= 0 && time_ - player.since >= kSecondsAPull) {
        const Pull pull = {player.arm, CueOf(player.seen), 1.0 * time_,
                           std::uniform_real_distribution()(random_)};
        player.score += options_.pay(pull);
        rights += right(pull) ? 1 : 0;
        player.seen = random_();
        frame.Finished({std::exchange(player.arm, -1)});
      }
      Show(player.seen, frame.Signal(0, SignalField::kOwn, player.score));
      Member* const member = player.member ? &*player.member : nullptr;
      const int arm = Send(frame, /*died=*/false, brain_, member, workspace_);
      if (std::exchange(player.arm, arm) != arm) player.since = time_;
      fallbacks_ += workspace_.activity().fell_back ? 1 : 0;
    }
  }
  return rights * kSecondsAPull / seconds / static_cast<double>(players_.size());
}

std::vector<double> MediansOf(int seeds,
                              const std::function<std::vector<double>(uint64_t)>& trial) {
  std::vector<std::vector<double>> figures;
  for (int seed = FirstSeed(); seed < FirstSeed() + seeds; ++seed) {
    const std::vector<double> one = trial(seed);
    figures.resize(one.size());
    for (size_t i = 0; i < one.size(); ++i) figures[i].push_back(one[i]);
  }
  std::vector<double> medians;
  for (std::vector<double>& values : figures) {
    std::ranges::sort(values);
    medians.push_back(values[seeds / 2]);
  }
  return medians;
}

std::vector<double> PlayMage(Mode mode, uint64_t seed, int fights) {
  enum Action { kBolt, kWand };
  constexpr double kBoltMana = 18;
  ArchetypeSpec spec = Parse(R"(
name: mage
resources: [hands]
perceptions: {fighting: bool, mana: {bands: [low, medium, high], cuts: [25, 60]}}
actions: {bolt: {uses: [hands]}, wand: {uses: [hands]}}
motivations:
  damage:
    signal: score
    rules:
      - {when: {fighting: true}, do: bolt, strength: 4}
      - {when: {fighting: true}, do: wand, strength: 2}
learning: {horizon: 8})")
                           ->spec();
  spec.learning.mode = mode;
  Brain brain(Archetype::Create(spec).value(), seed, "mages");
  std::mt19937 random(seed);
  Workspace workspace;
  ObservationBuilder frame;
  std::vector<double> damages;
  double time = 0;
  for (int fight = 0; fight < fights; ++fight) {
    Member member(brain.archetype(), seed, absl::StrCat("mage-", fight));
    double mana = 100;
    double damage = 0;
    const auto begin = [&](bool fighting) -> ObservationBuilder& {
      frame.Begin(time).Perceive(0, fighting ? 1 : 0).Perceive(1, mana);
      return frame.Signal(0, SignalField::kOwn, damage);
    };
    for (int i = 0; i < 6; ++i, time += 30) Send(begin(false), false, brain, &member, workspace);
    int action = -1;
    for (int left = 15 + static_cast<int>(random() % 21); left >= 0; --left, ++time) {
      damage += action == kBolt ? 10 : action == kWand ? 1 : 0;
      mana = std::min(100.0, mana + 1 - (action == kBolt ? kBoltMana : 0));
      begin(true);
      if (action >= 0) frame.Finished({action});
      if (mana < kBoltMana) frame.Unavailable({kBolt});
      action = Send(frame, /*died=*/left == 0, brain, &member, workspace);
    }
    damages.push_back(damage);
  }
  return damages;
}

double PlayOneMoveGames(double delay, uint64_t seed, int games) {
  Brain brain(BanditArchetype(3), seed, "players");
  std::mt19937_64 random(seed);
  Workspace workspace;
  ObservationBuilder frame;
  const int counted = games / 5;
  double rights = 0;
  for (int game = 0; game < games; ++game) {
    Member member(brain.archetype(), seed, absl::StrCat("player-", game));
    const uint64_t seen = random();
    Show(seen, frame.Begin(game).Signal(0, SignalField::kOwn, 0));
    const int arm = Send(frame, /*died=*/false, brain, &member, workspace);
    const double reward = arm == CueOf(seen) ? 1 : 0;
    frame.Begin(game + delay).Signal(0, SignalField::kOwn, reward);
    if (arm >= 0) frame.Finished({arm});
    Send(frame, /*died=*/true, brain, &member, workspace);
    if (game >= games - counted) rights += reward;
  }
  return rights / counted;
}

}  // namespace mhics::engine_test
