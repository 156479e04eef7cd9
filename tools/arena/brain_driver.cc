#include "mhics/tools/arena/brain_driver.h"

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/engine/brain.h"
#include "mhics/engine/step.h"

namespace mhics::arena {
namespace {

KnownMotivation Describe(const Brain& brain, int motivation) {
  const Archetype& archetype = *brain.archetype();
  KnownMotivation known = {.name = archetype.spec().motivations[motivation].name};
  for (const LearnedRule& learned : brain.Rules(motivation)) {
    known.rules.push_back({.text = archetype.Describe(learned.rule),
                           .action = archetype.spec().actions[learned.rule.action].name,
                           .strength = learned.rule.strength.value_or(0),
                           .use = learned.use,
                           .eval = learned.eval,
                           .authored = learned.rule.origin == Origin::kAuthored,
                           .name = learned.rule.name});
  }
  return known;
}

// What both drivers need to know of their NPCs.
class Roster : public Driver {
 public:
  Roster(std::shared_ptr<const Archetype> archetype, uint64_t seed, std::vector<std::string> ids)
      : archetype_(std::move(archetype)), seed_(seed), ids_(std::move(ids)), lives_(ids_.size()) {}

  const std::shared_ptr<const Archetype>& archetype() const override { return archetype_; }

 protected:
  // A Brain or a Member.
  template <typename Mind>
  Mind Newborn(size_t slot) {
    return Mind(archetype_, seed_, absl::StrCat(ids_[slot], "-", lives_[slot]++));
  }

  template <typename Mind>
  std::vector<Intensity> IntensitiesOf(const Brain& brain, const Mind& mind) const {
    std::vector<Intensity> intensities;
    for (const MotivationSpec& motivation : archetype_->spec().motivations) {
      const auto m = static_cast<int>(intensities.size());
      intensities.push_back(
          IntensityOf(motivation, brain.personality(m), mind.motivation_value(m)));
    }
    return intensities;
  }

  Knowledge KnowledgeOf(const Brain& brain, size_t slot) const {
    Knowledge known = {.id = ids_[slot]};
    for (int m = 0; m < std::ssize(archetype_->spec().motivations); ++m) {
      known.motivations.push_back(Describe(brain, m));
    }
    return known;
  }

 private:
  std::shared_ptr<const Archetype> archetype_;
  uint64_t seed_;
  std::vector<std::string> ids_;
  std::vector<int> lives_;  // Begun in each slot.
};

class BrainDriver final : public Roster {
 public:
  BrainDriver(const std::shared_ptr<const Archetype>& archetype, uint64_t seed,
              const std::vector<std::string>& ids, bool mortal)
      : Roster(archetype, seed, ids), mortal_(mortal) {
    for (const std::string& id : ids) brains_.emplace_back(archetype, seed, id);
  }

  absl::Status Decide(std::span<const Observation> observations,
                      std::span<Decision> decisions) override {
    for (size_t i = 0; i < brains_.size(); ++i) {
      if (mortal_ && observations[i].reset) brains_[i] = Newborn<Brain>(i);
      RETURN_IF_ERROR(
          Step(brains_[i], nullptr, observations[i], /*died=*/false, workspace_, decisions[i]));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<Intensity>> Intensities() override {
    return IntensitiesOf(brains_.front(), brains_.front());
  }

  absl::StatusOr<std::vector<Knowledge>> Finish() override {
    std::vector<Knowledge> known(brains_.size());
    for (size_t i = 0; i < brains_.size(); ++i) known[i] = KnowledgeOf(brains_[i], i);
    return known;
  }

 private:
  bool mortal_;
  std::vector<Brain> brains_;
  Workspace workspace_;
};

class SharedBrainDriver final : public Roster {
 public:
  SharedBrainDriver(const std::shared_ptr<const Archetype>& archetype, uint64_t seed,
                    const std::vector<std::string>& ids)
      : Roster(archetype, seed, ids), brain_(archetype, seed, ids.front()) {
    for (size_t i = 0; i < ids.size(); ++i) members_.push_back(Newborn<Member>(i));
  }

  absl::Status Decide(std::span<const Observation> observations,
                      std::span<Decision> decisions) override {
    for (size_t i = 0; i < members_.size(); ++i) {
      Member& member = members_[i];
      if (observations[i].reset && member.last_time()) {
        RETURN_IF_ERROR(member.Settle(brain_, workspace_));
        member = Newborn<Member>(i);
      }
      RETURN_IF_ERROR(
          Step(brain_, &member, observations[i], /*died=*/false, workspace_, decisions[i]));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<Intensity>> Intensities() override {
    return IntensitiesOf(brain_, members_.front());
  }

  absl::StatusOr<std::vector<Knowledge>> Finish() override {
    return std::vector<Knowledge>{KnowledgeOf(brain_, 0)};
  }

 private:
  Brain brain_;
  std::vector<Member> members_;
  Workspace workspace_;
};

}  // namespace

std::unique_ptr<Driver> MakeBrainDriver(const std::shared_ptr<const Archetype>& archetype,
                                        uint64_t seed, const std::vector<std::string>& ids) {
  return std::make_unique<BrainDriver>(archetype, seed, ids, /*mortal=*/false);
}

std::unique_ptr<Driver> MakeMortalBrainDriver(const std::shared_ptr<const Archetype>& archetype,
                                              uint64_t seed, const std::vector<std::string>& ids) {
  return std::make_unique<BrainDriver>(archetype, seed, ids, /*mortal=*/true);
}

std::unique_ptr<Driver> MakeSharedBrainDriver(const std::shared_ptr<const Archetype>& archetype,
                                              uint64_t seed, const std::vector<std::string>& ids) {
  return std::make_unique<SharedBrainDriver>(archetype, seed, ids);
}

}  // namespace mhics::arena
