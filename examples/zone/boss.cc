// The boss fights raid after raid. Nothing that it perceives gives the players' tactic away, so
// when they change it, what it has learned is wrong and must be learned again.

#include <array>

#include "body.h"
#include "world.h"

namespace zone {
namespace {

constexpr const char* kBossId = "boss";
constexpr int kAttackSeconds = 2;

// A player's place in the raid is its id as a target.
constexpr std::array kRaid = {"tank", "healer", "archer", "archer"};
constexpr uint64_t kTank = 0;
constexpr uint64_t kHealer = 1;

// What the boss must find out. A huddle shields the healer, and a spread raid dodges area attacks.
double MeanDamage(const Deed& attack, Tactic tactic) {
  const bool huddled = tactic == Tactic::kHuddle;
  if (attack.action == "stomp") return huddled ? 100 : 10;
  if (attack.action == "breathe_fire") return huddled ? 130 : 30;
  if (huddled || attack.target == kTank) return 20;
  return attack.target == kHealer ? 110 : 50;
}

class Boss final : public Population {
 public:
  explicit Boss(uint64_t seed) : dice_(seed) {}

  void Describe(const World& /*world*/, mhics::Frame& frame) override {
    frame.AddNpc(kBossId, "boss").Score("menace", damage_);
    for (uint64_t player = 0; player < kRaid.size(); ++player) {
      frame.AddTarget(player).PerceiveTarget("role", kRaid[player]);
    }
    body_.Report(frame);
  }

  void Obey(const mhics::Reply::Npc& answer) override {
    if (answer.id == kBossId) body_.Obey(answer);
  }

  // Damage a second.
  double Tick(const World& world) override {
    const std::optional<Deed> attack = body_.Tick();
    if (!attack) return 0;
    const double damage = MeanDamage(*attack, world.tactic) * (0.5 + dice_.Uniform());
    damage_ += damage;
    return damage * kTicksPerSecond;
  }

 private:
  Dice dice_;
  Body body_{kAttackSeconds};
  double damage_ = 0;
};

}  // namespace

std::unique_ptr<Population> MakeBoss(uint64_t seed) { return std::make_unique<Boss>(seed); }

}  // namespace zone
