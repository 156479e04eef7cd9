#include "mhics/engine/migration.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/engine/internal/migration/migrate.h"
#include "mhics/engine/internal/migration/name_mapping.h"
#include "mhics/engine/internal/state/brain_state.h"

namespace mhics {

void NameMap::Extend(const NameMap& next) {
  const auto follow = [](const auto& step, std::vector<std::optional<int>>& positions) {
    for (std::optional<int>& position : positions) {
      if (position) position = step[*position];
    }
  };
  for (const auto list : {&NameMap::perceptions, &NameMap::target_perceptions}) {
    for (Perception& perception : this->*list) {
      if (!perception.position) continue;
      const Perception& moved = (next.*list)[*perception.position];
      follow(moved.values, perception.values);
      perception.position = moved.position;
    }
  }
  for (size_t m = 0; m < rules.size(); ++m) {
    if (const std::optional<int> kept = motivations[m]) follow(next.rules[*kept], rules[m]);
  }
  follow(next.actions, actions);
  follow(next.motivations, motivations);
}

Migration::Migration(std::shared_ptr<const Archetype> from, std::shared_ptr<const Archetype> to,
                     const NameMap& undone)
    : from_(std::move(from)),
      to_(std::move(to)),
      names_(internal::MapNames(from_->spec(), to_->spec(), undone)),
      losses_(internal::ListLosses(from_->spec(), to_->spec(), names_)),
      keeps_learning_(from_->spec().learning.learner == to_->spec().learning.learner &&
                      !internal::IsNewExport(from_->spec(), to_->spec())),
      disturbs_(!losses_.empty() || !keeps_learning_ ||
                internal::ChangesBehaviour(*from_, *to_, names_)) {}

void Migration::Extend(const Migration& next) {
  to_ = next.to_;
  names_.Extend(next.names_);
  losses_.insert(losses_.end(), next.losses_.begin(), next.losses_.end());
  keeps_learning_ &= next.keeps_learning_;
  disturbs_ |= next.disturbs_;
}

std::vector<std::string> Migration::DroppedRules() const {
  std::vector<std::string> dropped;
  if (!keeps_learning_) {
    if (losses_.empty()) dropped.emplace_back("another export replaces every rule");
    return dropped;
  }
  for (size_t m = 0; m < names_.rules.size(); ++m) {
    const MotivationSpec& motivation = from_->spec().motivations[m];
    for (size_t rule = 0; names_.motivations[m] && rule < motivation.rules.size(); ++rule) {
      if (names_.rules[m][rule]) continue;
      dropped.push_back(absl::StrCat("rule '", from_->Describe(motivation.rules[rule]), "' of '",
                                     motivation.name, "' is removed or changed"));
    }
  }
  return dropped;
}

Brain Migration::Apply(const Brain& brain, MigrationCounts* counts) const {
  const internal::BrainState& old = brain.state();
  MigrationCounts uncounted;
  auto state = std::make_unique<internal::BrainState>(to_, /*seed=*/0);
  state->SetKnowledge(
      internal::MigrateKnowledge(*this, old.knowledge(), counts != nullptr ? *counts : uncounted));
  state->mode_override = old.mode_override;
  state->exploration_override = old.exploration_override;
  state->difficulty = old.difficulty;
  state->crowd.news = old.crowd.news;
  if (old.crowd.outbox) state->crowd.outbox.emplace();
  state->npc = internal::MigrateNpc(*this, old.npc);
  if (disturbs_) state->npc.DecideAtOnce();
  return Brain(std::move(state));
}

Member Migration::Apply(const Member& member) const {
  Member migrated(to_, internal::MigrateNpc(*this, member.state()));
  if (disturbs_) migrated.Reconsider();
  return migrated;
}

}  // namespace mhics
