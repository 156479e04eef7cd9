#include "mhics/tools/arena/drivers/brain_driver.h"

#include "absl/strings/str_cat.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/engine/brain.h"
#include "mhics/engine/population/trials.h"
#include "mhics/engine/steering.h"
#include "mhics/engine/step.h"

namespace mhics::arena {
namespace {

void ReportRule(const Archetype& archetype, const LearnedRule& learned, v1::RuleReport& report) {
  report.set_text(archetype.Describe(learned.rule));
  report.set_name(learned.rule.name);
  report.set_action(archetype.spec().actions[learned.rule.action].name);
  report.set_strength(learned.rule.strength.value_or(0));
  report.set_use(learned.use);
  report.set_eval(learned.eval);
  if (learned.rule.origin == Origin::kDiscovered)
    report.set_origin(v1::RuleSpec::ORIGIN_DISCOVERED);
}

class BrainDriver final : public Driver {
 public:
  BrainDriver(BrainKind kind, const std::shared_ptr<const Archetype>& archetype, uint64_t seed,
              const std::vector<std::string>& ids)
      : Driver(archetype), kind_(kind), seed_(seed), ids_(ids), lives_(ids.size()) {
    for (size_t slot = 0; slot < ids.size(); ++slot) {
      if (shared()) members_.emplace_back(archetype, seed, NextId(slot));
      if (!shared() || slot == 0) brains_.emplace_back(archetype, seed, ids[slot]);
    }
  }

  absl::Status Decide(std::span<const Observation> observations,
                      std::span<Decision> decisions) override {
    for (size_t slot = 0; slot < ids_.size(); ++slot) {
      Brain& brain = brains_[shared() ? 0 : slot];
      Member* const member = shared() ? &members_[slot] : nullptr;
      const Observation& seen = observations[slot];
      if (seen.reset && kind_ == BrainKind::kMortal)
        brain = Brain(archetype(), seed_, NextId(slot));
      if (seen.reset && member != nullptr && Leave(brain, *member, workspace_)) {
        *member = Member(archetype(), seed_, NextId(slot));
      }
      RETURN_IF_ERROR(Step(brain, member, seen, /*died=*/false, workspace_, decisions[slot]));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<BrainReport> Sample() override { return Report(0, /*with_rules=*/false); }

  absl::StatusOr<std::vector<BrainReport>> Finish() override {
    // As on a server, when the stream ends.
    for (Member& member : members_) Leave(brains_.front(), member, workspace_);
    std::vector<BrainReport> reports(brains_.size());
    for (size_t i = 0; i < brains_.size(); ++i) reports[i] = Report(i, /*with_rules=*/true);
    return reports;
  }

  std::vector<ArchetypeSpec> Export() const override { return {ExportArchetype(brains_.front())}; }

 private:
  BrainReport Report(size_t slot, bool with_rules) const {
    const Brain& brain = brains_[slot];
    BrainReport report;
    report.mutable_summary()->set_id(ids_[slot]);
    for (int m = 0; m < std::ssize(archetype()->spec().motivations); ++m) {
      v1::MotivationReport& motivation = *report.add_motivations();
      motivation.set_name(archetype()->spec().motivations[m].name);
      motivation.set_personality(brain.personality(m));
      motivation.set_value(shared() ? members_[0].motivation_value(m) : brain.motivation_value(m));
      if (!with_rules) continue;
      for (const LearnedRule& rule : brain.Rules(m))
        ReportRule(*archetype(), rule, *motivation.add_rules());
    }
    if (!with_rules) return report;
    for (const Adoption& adoption : TrialsOf(brain).adoptions) {
      report.mutable_trials()->add_adoptions()->set_line(adoption.line);
    }
    return report;
  }

  bool shared() const { return kind_ == BrainKind::kShared; }
  std::string NextId(size_t slot) { return LifeId(ids_[slot], lives_[slot]++); }

  BrainKind kind_;
  uint64_t seed_;
  std::vector<std::string> ids_;
  std::vector<int> lives_;  // Begun in each slot.
  std::vector<Brain> brains_;
  std::vector<Member> members_;
  Workspace workspace_;
};

}  // namespace

std::string LifeId(const std::string& slot, int life) { return absl::StrCat(slot, "-", life); }

std::unique_ptr<Driver> MakeBrainDriver(BrainKind kind,
                                        const std::shared_ptr<const Archetype>& archetype,
                                        uint64_t seed, const std::vector<std::string>& ids) {
  return std::make_unique<BrainDriver>(kind, archetype, seed, ids);
}

}  // namespace mhics::arena
