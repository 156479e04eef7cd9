#include "mhics/engine/internal/actor_critic/actor_critic.h"

#include <algorithm>
#include <cmath>

#include "mhics/engine/internal/actor_critic/credit.h"
#include "mhics/engine/internal/actor_critic/critic.h"
#include "mhics/engine/internal/actor_critic/discovery.h"
#include "mhics/engine/internal/actor_critic/tally.h"
#include "mhics/engine/internal/migration/name_mapping.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr double kTicksPerHorizon = 15;
constexpr double kHorizonsWaited = 3;
constexpr uint32_t kRoundsInWait = 8;
// Errors fade by a factor of e in this many horizons.
constexpr double kHorizonsToFade = 2.5;
constexpr double kMinImportance = 0.1;
constexpr int kMaxCubeRoots = 128;

class ActorCritic final : public LearningAlgorithm {
 public:
  explicit ActorCritic(const ArchetypeSpec& spec) : parameters_(spec) {}

  const Hyperparameters& parameters() const { return parameters_; }

  // One unit of a bonus is a factor of e in the odds at exploration 1.
  LearnerTraits Traits(const ArchetypeSpec& /*spec*/, const Vocabulary& vocabulary) const override {
    return {.exception_strength = 3,  // Overturned once in 400 choices, so still learnable.
            .tally_size = TallySize(vocabulary),
            .normalizes_weights = true,  // Or a satisfied NPC would choose by noise alone.
            .adds_gap_sum = true,
            .authored_bonus = 8,
            .idle_bonus = 4.5,  // Tried about one time in thirty.
            .incumbent_bonus = 2,
            .intensity_bonus = 6,
            .prior_experience = 30,  // About 150 close choices.
            .backs_off = true,
            .noise_hold = 10,
            .hold_scatter = 0.5,
            .redraws_on_change = true,
            .keeps_focus = true,
            .tick_length = parameters_.tick_length};
  }

  // Only while it is learning, and once it has had a reward to learn from.
  bool Explores(const Context& context, const Knowledge& knowledge) const override {
    const auto rewarded = [](const MotivationKnowledge& known) { return known.critic.peak > 0; };
    return context.learning() && std::ranges::any_of(knowledge.motivations, rewarded);
  }

  Idling IdlingIn(const Context& context, const Knowledge& knowledge) const override {
    return Explores(context, knowledge) ? Idling::kAlways : Idling::kIfAllWorse;
  }

  bool Observe(const Context& context, bool /*first_signal*/, Knowledge& knowledge,
               NpcState& npc) const override {
    const bool explored = Explores(context, knowledge);
    UpdateCritic(context, knowledge, npc);
    // The first reward changes the noise and the odds of idling, which must explain what runs.
    return Explores(context, knowledge) != explored;
  }

  // Rules change only here, so they always explain the actions that are running.
  void BeforeMatching(const Context& context, Knowledge& knowledge, NpcState& npc) const override {
    SettleDueCredit(context, knowledge, npc);
    ReheatAfterDrop(context, knowledge);
    if (context.mode == Mode::kDiscover) Cover(context, knowledge);
  }

  void AfterDecision(const Context& context, Knowledge& knowledge, NpcState& npc) const override {
    OpenCreditForPicks(context, knowledge, npc);
  }

  void SettleCredit(const Context& context, Knowledge& knowledge, NpcState& npc) const override {
    SettleAllCredit(context, knowledge, npc);
  }

  void WithdrawCredit(const Running& refused, NpcState& npc) const override {
    const std::span<OpenChoice> choices = npc.credit.choices.items();
    uint32_t left = refused.choices;
    for (auto choice = choices.rbegin(); choice != choices.rend() && left > 0; ++choice) {
      if (choice->chosen != refused.ref.action) continue;
      choice->refused = true;
      --left;
    }
  }

  void Reheat(MotivationKnowledge& known) const override {
    known.rules.Weaken();
    for (ChannelCritic& channel : known.critic.channels) channel.choices = 0;
    known.critic.drop = {};
  }

  void MigrateTally(const Migration& migration, TallyView old, Tally tally) const override {
    const Vocabulary& from = migration.from()->layout().vocabulary;
    const Vocabulary& to = migration.to()->layout().vocabulary;
    std::copy_n(old.begin(), kTallyHeader, tally.begin());
    ForEachKeptLiteral(
        migration, [&](int old_perception, int old_value, int perception, int value) {
          if (value <= 1) return;
          tally[ColumnOf(to, perception, value)] = ColumnFor(from, old, old_perception, old_value);
        });
  }

 private:
  Hyperparameters parameters_;
};

}  // namespace

Hyperparameters::Hyperparameters(const ArchetypeSpec& spec) {
  const double horizon = spec.learning.horizon;
  tick_length = std::max(1.0, horizon / kTicksPerHorizon);
  ticks_waited =
      static_cast<uint32_t>(std::max(2.0, std::ceil(kHorizonsWaited * horizon / tick_length)));
  ticks_in_round = 1 + ticks_waited / kRoundsInWait;
  trace_fade = static_cast<float>(std::exp(-tick_length / horizon));
  error_fade = std::exp(-tick_length / (kHorizonsToFade * horizon));

  double greatest = 0;
  for (const MotivationSpec& motivation : spec.motivations) {
    greatest = std::max(greatest, motivation.personality);
  }
  for (const MotivationSpec& motivation : spec.motivations) {
    const double relative = greatest == 0 ? 1 : motivation.personality / greatest;
    importances.push_back(std::max(kMinImportance, relative * std::sqrt(relative)));
  }
  for (int rules = 0; rules < std::min(spec.learning.max_rules, kMaxCubeRoots); ++rules) {
    cube_roots.push_back(std::cbrt(static_cast<float>(rules)));
  }
}

std::unique_ptr<const LearningAlgorithm> Make(const ArchetypeSpec& spec) {
  return std::make_unique<ActorCritic>(spec);
}

const Hyperparameters& HyperparametersOf(const Context& context) {
  return static_cast<const ActorCritic&>(*context.layout.learner).parameters();
}

}  // namespace mhics::internal::actor_critic
