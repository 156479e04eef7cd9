#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "mhics/engine/internal/actor_critic/floor.h"
#include "mhics/engine/internal/migration/migrate.h"
#include "mhics/engine/internal/trials/race.h"

namespace mhics::internal {
namespace {

// The old group that a new one continues, unless groups have been joined or split.
std::optional<int> OldGroup(const Migration& migration, int group) {
  const Layout& from = migration.from()->layout();
  const Layout& to = migration.to()->layout();
  std::set<std::pair<int, int>> links;  // From an old group to a new one.
  for (int action = 0; action < from.action_count; ++action) {
    if (const std::optional<int> kept = migration.names().actions[action]) {
      links.emplace(from.actions[action].group, to.actions[*kept].group);
    }
  }
  const auto link = std::ranges::find(links, group, &std::pair<int, int>::second);
  if (link == links.end()) return std::nullopt;
  const auto touches = [&](const std::pair<int, int>& other) {
    return other.first == link->first || other.second == group;
  };
  return std::ranges::count_if(links, touches) == 1 ? std::optional(link->first) : std::nullopt;
}

// Whether the new version at most has further perceptions, after the old ones.
bool KeepsPositions(const Migration& migration) {
  const auto unmoved = [](const std::vector<std::optional<int>>& positions, size_t count) {
    return std::ranges::equal(positions, std::views::iota(0, static_cast<int>(count)));
  };
  const auto same = [&](const std::vector<NameMap::Perception>& names,
                        const std::vector<PerceptionSpec>& specs) {
    bool all = names.size() <= specs.size();
    for (int i = 0; all && i < std::ssize(names); ++i) {
      all = names[i].position == i && unmoved(names[i].values, specs[i].values.size());
    }
    return all;
  };
  const NameMap& names = migration.names();
  const ArchetypeSpec& to = migration.to()->spec();
  return unmoved(names.actions, to.actions.size()) &&
         std::ranges::equal(migration.from()->spec().actions, to.actions, {},
                            &ActionSpec::takes_target, &ActionSpec::takes_target) &&
         unmoved(names.motivations, to.motivations.size()) &&
         same(names.perceptions, to.perceptions) &&
         same(names.target_perceptions, to.target_perceptions);
}

// A choice keeps its place, even if all its rivals are gone.
ChoiceLog MigrateLog(const Migration& migration, const ChoiceLog& old) {
  const Layout& from = migration.from()->layout();
  const Layout& to = migration.to()->layout();
  if (KeepsPositions(migration)) return old.Widened(from, to);
  const NameMap& names = migration.names();
  ChoiceLog log;
  ChoiceLog::Reader reader(from, old);
  for (LoggedChoice before, after; reader.Next(before);) {
    after.thinning = before.thinning;
    after.target_count = 0;
    after.perceptions.clear();
    after.rivals.clear();
    const Situation seen = before.situation(from.vocabulary);
    AppendValues(names.perceptions, seen.own, to.vocabulary.own_perceptions(), after.perceptions);
    for (const LoggedChoice::Rival& rival : before.rivals) {
      const std::optional<int> action = names.actions[rival.action];
      if (!action || to.actions[*action].takes_target != (rival.slot > 0)) continue;
      const int slot = rival.slot > 0 ? ++after.target_count : 0;
      after.rivals.push_back({*action, slot, rival.units, rival.incumbent});
      if (slot == 0) continue;
      const ptrdiff_t width = from.vocabulary.target_perceptions();
      AppendValues(names.target_perceptions, seen.targets + (rival.slot - 1) * width,
                   to.vocabulary.target_perceptions(), after.perceptions);
    }
    after.errors.assign(to.motivation_count, {});
    for (int m = 0; m < from.motivation_count; ++m) {
      if (const std::optional<int> kept = names.motivations[m]) {
        after.errors[*kept] = before.errors[m];
      }
    }
    log.Append(to, after);
  }
  return log;
}

Floor MigrateFloor(const Migration& migration, const Floor& old) {
  Floor floor = old;
  if (migration.disturbs()) {
    if (old != Floor()) actor_critic::RestartComparison(floor);
    floor.fallen &= actor_critic::HasBaseline(migration.to()->spec());
    floor.trusted = old.trusted;
    return floor;
  }
  for (size_t m = 0; m < old.comparisons.size(); ++m) {
    floor.comparisons[migration.names().motivations[m].value_or(0)] = old.comparisons[m];
  }
  return floor;
}

// Returns false if what it is about is gone.
bool MigrateTrial(const Migration& migration, Trial& trial) {
  const NameMap& names = migration.names();
  Variation& variation = trial.variation;
  const std::optional<int> subject =
      (variation.of_personality ? names.motivations : names.actions)[variation.subject];
  std::optional<Conditions> when = MapConditions(variation.when, names);
  if (!subject || !when) return false;
  variation.subject = *subject;
  variation.when = *std::move(when);
  const auto by_motivation = [&](auto& items) {
    auto old = std::exchange(items, {});
    items.resize(old.empty() ? 0 : migration.to()->spec().motivations.size());
    for (size_t m = 0; m < old.size(); ++m) {
      if (const std::optional<int> kept = names.motivations[m]) items[*kept] = old[m];
    }
  };
  by_motivation(trial.sums);
  by_motivation(trial.gains);
  return true;
}

Trials MigrateTrials(const Migration& migration, const Trials& old, MigrationCounts& counts) {
  Trials trials = old;
  trials.all.clear();
  trials.staleness.clear();
  for (Trial trial : old.all) {
    if (MigrateTrial(migration, trial)) {
      trials.all.push_back(std::move(trial));
    } else if (trial.adopted()) {
      ++counts.rules_dropped;
      ++counts.learned_rules_dropped;
    }
  }
  if (migration.disturbs()) RestartTrials(trials);
  for (size_t m = 0; m + 1 < trials.means.size(); ++m) {
    const int kept = migration.names().motivations[m].value_or(0);
    trials.means[kept] = old.means[m];
    trials.variances[kept] = old.variances[m];
  }
  return trials;
}

}  // namespace

void MigrateEvidence(const Migration& migration, const Knowledge& old, Knowledge& knowledge,
                     MigrationCounts& counts) {
  const Layout& layout = migration.to()->layout();
  for (int group = 0; group < layout.group_count; ++group) {
    const std::optional<int> before = OldGroup(migration, group);
    if (before) knowledge.logs[group] = MigrateLog(migration, old.logs[*before]);
    for (size_t m = 0; m < old.motivations.size(); ++m) {
      const std::optional<int> kept = migration.names().motivations[m];
      if (!kept) continue;
      if (before) {
        knowledge.motivations[*kept].fits[group] = old.motivations[m].fits[*before];
      } else {
        DropEvidence(layout, *kept, group, knowledge);
      }
    }
  }
  knowledge.floor = MigrateFloor(migration, old.floor);
  knowledge.trials = MigrateTrials(migration, old.trials, counts);
}

}  // namespace mhics::internal
