#include "mhics/arena/brain_driver.h"

#include "mhics/engine/brain.h"

namespace mhics::arena {
namespace {

KnownMotivation Describe(const Brain& brain, int motivation) {
  const Archetype& archetype = *brain.archetype();
  KnownMotivation known = {.name = archetype.spec().motivations[motivation].name};
  for (const LearnedRule& learned : brain.Rules(motivation)) {
    known.rules.push_back({.text = archetype.Describe(learned.rule),
                           .action = archetype.spec().actions[learned.rule.action].name,
                           .strength = learned.rule.strength.value_or(0),
                           .use = learned.use});
  }
  return known;
}

class BrainDriver final : public Driver {
 public:
  BrainDriver(const std::shared_ptr<const Archetype>& archetype, uint64_t seed,
              const std::vector<std::string>& ids)
      : archetype_(archetype), ids_(ids) {
    for (const std::string& id : ids) brains_.emplace_back(archetype, seed, id);
  }

  const std::shared_ptr<const Archetype>& archetype() const override { return archetype_; }

  absl::Status Decide(std::span<const Observation> observations,
                      std::span<Decision> decisions) override {
    for (size_t i = 0; i < brains_.size(); ++i) {
      absl::Status status = brains_[i].Decide(observations[i], workspace_, decisions[i]);
      if (!status.ok()) return status;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<Knowledge>> Finish() override {
    std::vector<Knowledge> known(brains_.size());
    for (size_t i = 0; i < brains_.size(); ++i) {
      known[i].id = ids_[i];
      for (int m = 0; m < std::ssize(archetype_->spec().motivations); ++m) {
        known[i].motivations.push_back(Describe(brains_[i], m));
      }
    }
    return known;
  }

 private:
  std::shared_ptr<const Archetype> archetype_;
  std::vector<std::string> ids_;
  std::vector<Brain> brains_;
  Workspace workspace_;
};

}  // namespace

std::unique_ptr<Driver> MakeBrainDriver(const std::shared_ptr<const Archetype>& archetype,
                                        uint64_t seed, const std::vector<std::string>& ids) {
  return std::make_unique<BrainDriver>(archetype, seed, ids);
}

}  // namespace mhics::arena
