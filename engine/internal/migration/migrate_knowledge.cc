#include <algorithm>
#include <numeric>
#include <utility>

#include "mhics/engine/internal/migration/migrate.h"

namespace mhics::internal {
namespace {

Critic MigrateCritic(const Migration& migration, const Critic& old) {
  Critic critic = old;
  if (migration.disturbs()) critic.slump = {};
  if (old.values.empty()) return critic;
  critic.values = MigrateByLiteral(migration, old.values);
  critic.pivot = {};
  ForEachKeptLiteral(migration, [&](int old_perception, int old_value, int perception, int value) {
    if (value == kUnknown || old_perception != old.pivot.perception || old_value != old.pivot.value)
      return;
    critic.pivot = {static_cast<uint16_t>(perception), static_cast<Sensed>(value)};
  });
  if (critic.pivot.value == kUnknown) SetPivot({}, critic);
  return critic;
}

// One motivation that both versions have.
class RuleMigrator {
 public:
  RuleMigrator(const Migration& migration, int old_motivation, int motivation,
               const ClassifierSystem& old, ClassifierSystem& rules, std::vector<int>& new_rules)
      : migration_(migration),
        from_(*migration.from()),
        to_(*migration.to()),
        old_motivation_(old_motivation),
        motivation_(motivation),
        old_(old),
        rules_(rules),
        new_rules_(new_rules) {}

  // Returns whether the rule has a place in the new version.
  bool Carry(int old_rule) {
    const RuleRecord& record = old_.record(old_rule);
    const int rule =
        record.listed == RuleRecord::kNone ? AddLearned(old_rule) : AddListed(old_rule);
    if (rule < 0) return false;
    RuleRecord& carried = rules_.record(rule);
    const RuleRecord added = std::exchange(carried, record);
    carried.listed = added.listed;
    carried.conditions = added.conditions;
    if (to_.layout().traits.initial_eval) rules_.eval_record(rule) = old_.eval_record(old_rule);
    if (to_.layout().traits.fits) {
      rules_.estimate(rule) = old_.estimate(old_rule);
      rules_.set_folded(rule, old_.folded(old_rule));
      // A rule that was copied into the file keeps its strength, of which some is now authored.
      if (record.listed == RuleRecord::kNone) {
        rules_.estimate(rule).carried -= AuthoredStrength(to_.layout(), motivation_, carried);
      }
    }
    if (!old_.tally(old_rule).empty()) {
      to_.layout().learner->MigrateTally(migration_, old_.tally(old_rule), rules_.OpenTally(rule));
    }
    return true;
  }

 private:
  int AddLearned(int old_rule) {
    RuleSpec spec = old_.Spec(from_.layout(), old_rule);
    std::optional<Conditions> when = MapConditions(spec.when, migration_.names());
    const std::optional<int> action = migration_.names().actions[spec.action];
    if (!when || !action) return -1;
    spec.when = std::move(*when);
    spec.action = *action;
    // A discovered rule that was copied into the file must not vote twice.
    const auto copy = std::ranges::find_if(new_rules_, [&](int listed) {
      const RuleSpec& rule = to_.spec().motivations[motivation_].rules[listed];
      return rule.origin == spec.origin && rule.fallback == spec.fallback &&
             rule.action == spec.action && rule.when == spec.when;
    });
    if (copy == new_rules_.end()) return rules_.Add(to_.layout(), spec);
    const int rule = AddListedRule(to_.spec(), to_.layout(), motivation_, *copy, rules_);
    new_rules_.erase(copy);
    rules_.strength(rule) = old_.vote(old_rule).strength;
    return rule;
  }

  int AddListed(int old_rule) {
    const int old_listed = old_.record(old_rule).listed;
    const std::optional<int> listed = migration_.names().rules[old_motivation_][old_listed];
    if (!listed) return -1;
    const int rule = AddListedRule(to_.spec(), to_.layout(), motivation_, *listed, rules_);
    // What was learned goes on top of any new starting strength.
    const float old_start =
        from_.layout().initial->motivations[old_motivation_].rules.vote(old_listed).strength;
    rules_.strength(rule) = old_.vote(old_rule).strength + (rules_.strength(rule) - old_start);
    return rule;
  }

  const Migration& migration_;
  const Archetype& from_;
  const Archetype& to_;
  int old_motivation_;
  int motivation_;
  const ClassifierSystem& old_;
  ClassifierSystem& rules_;
  std::vector<int>& new_rules_;  // The listed rules that no old rule becomes.
};

void CountDropped(const ClassifierSystem& rules, int rule, MigrationCounts& counts) {
  const RuleRecord& record = rules.record(rule);
  ++counts.rules_dropped;
  if (record.use > 0 || (record.listed == RuleRecord::kNone && !rules.IsCovering(rule))) {
    ++counts.learned_rules_dropped;
  }
}

}  // namespace

Knowledge MigrateKnowledge(const Migration& migration, const Knowledge& old,
                           MigrationCounts& counts) {
  const ArchetypeSpec& spec = migration.to()->spec();
  const Layout& layout = migration.to()->layout();
  const NameMap& names = migration.names();
  Knowledge knowledge = EmptyKnowledge(spec, layout);
  std::vector<std::vector<int>> new_rules;  // By new motivation.
  for (const MotivationSpec& motivation : spec.motivations) {
    std::vector<int>& listed = new_rules.emplace_back(motivation.rules.size());
    std::iota(listed.begin(), listed.end(), 0);
  }

  for (int m = 0; m < std::ssize(old.motivations); ++m) {
    const MotivationKnowledge& before = old.motivations[m];
    const std::optional<int> motivation = names.motivations[m];
    if (!motivation || !migration.keeps_learning()) {
      for (int rule = 0; rule < before.rules.size(); ++rule) {
        CountDropped(before.rules, rule, counts);
      }
      continue;
    }
    MotivationKnowledge& after = knowledge.motivations[*motivation];
    std::erase_if(new_rules[*motivation], [&kept = names.rules[m]](int listed) {
      return std::find(kept.begin(), kept.end(), listed) != kept.end();
    });
    RuleMigrator migrator(migration, m, *motivation, before.rules, after.rules,
                          new_rules[*motivation]);
    for (int rule = 0; rule < before.rules.size(); ++rule) {
      if (!migrator.Carry(rule)) CountDropped(before.rules, rule, counts);
    }
    counts.rules_kept += after.rules.size();
    after.rules.set_next_serial(before.rules.next_serial());
    after.critic = MigrateCritic(migration, before.critic);
  }

  for (int m = 0; m < layout.motivation_count; ++m) {
    for (const int listed : new_rules[m]) {
      AddListedRule(spec, layout, m, listed, knowledge.motivations[m].rules);
      ++counts.rules_added;
    }
  }

  if (layout.traits.fits && migration.keeps_learning()) {
    MigrateEvidence(migration, old, knowledge, counts);
  }
  knowledge.trained_anywhere = old.trained_anywhere && migration.keeps_learning();
  std::vector<bool> carried(layout.action_count);
  for (size_t a = 0; a < names.actions.size(); ++a) {
    if (const std::optional<int> action = names.actions[a]) {
      knowledge.noise_seeds[*action] = old.noise_seeds[a];
      carried[*action] = true;
    }
  }
  // A new action may bear the name from which a renamed one got its seed.
  for (int action = 0; action < layout.action_count; ++action) {
    uint64_t& seed = knowledge.noise_seeds[action];
    while (!carried[action] && std::count(old.noise_seeds.begin(), old.noise_seeds.end(), seed) > 0)
      ++seed;
  }
  SeedIdling(layout, knowledge);
  return knowledge;
}

}  // namespace mhics::internal
