#include <algorithm>
#include <tuple>

#include "mhics/engine/internal/migration/migrate.h"

namespace mhics::internal {
namespace {

// The new channel that most users of an old one have, if any of them is left.
std::optional<int> MigrateChannel(const Migration& migration, int old) {
  const Layout& to = migration.to()->layout();
  std::vector<int> users(to.channel_count());
  for (const int user : migration.from()->layout().channel_users[old]) {
    const std::optional<int> action = migration.names().actions[user];
    if (!action) continue;
    for (const int channel : to.actions[*action].channels) ++users[channel];
  }
  const auto most = std::max_element(users.begin(), users.end());
  if (*most == 0) return std::nullopt;
  return static_cast<int>(most - users.begin());
}

class NpcMigrator {
 public:
  explicit NpcMigrator(const Migration& migration)
      : migration_(migration),
        names_(migration.names()),
        from_(migration.from()->layout()),
        to_(migration.to()->layout()) {}

  NpcState Migrate(const NpcState& old) const {
    NpcState npc(to_, old.generator);
    npc.member = old.member;
    npc.control_hash = old.control_hash;
    npc.watching = old.watching;
    npc.rollout = old.rollout;
    npc.cohort = old.cohort;
    npc.skill = old.skill;
    npc.encounter_skill = old.encounter_skill;
    npc.skill_averaged_at = old.skill_averaged_at;
    npc.last_time = old.last_time;
    npc.clock_jumps = old.clock_jumps;
    npc.wake_at = old.wake_at;
    npc.decided_at = old.decided_at;
    Assign(Own(old.perceptions.data()), npc.perceptions);
    npc.targets = old.targets;
    Assign(Targets(old.target_perceptions.data(), old.targets.size()), npc.target_perceptions);
    Assign(MapMotivations<LastSignals>(old.last_signals), npc.last_signals);
    Assign(MapMotivations<double>(old.intensities), npc.intensities);
    npc.unavailable = ByAction(old.unavailable, [](auto& ref) -> auto& { return ref.action; });
    std::ranges::sort(npc.unavailable);
    npc.running = Actions(old.running);
    npc.incumbents = Actions(old.incumbents);
    npc.backoffs = ByAction(old.backoffs, [](auto& item) -> auto& { return item.ref.action; });
    npc.focus = old.focus;
    if (to_.derives) Numbers(old, npc);
    npc.cooldowns = ByAction(old.cooldowns, [](auto& item) -> auto& { return item.action; });
    for (int channel = 0; channel < from_.channel_count(); ++channel) {
      if (const std::optional<int> kept = MigrateChannel(migration_, channel))
        npc.draws[*kept] = old.draws[channel];
    }
    if (!migration_.keeps_learning()) return npc;
    if (old.credit.started) npc.credit = Credit(old.credit);
    npc.activations = Activations(old.activations);
    return npc;
  }

 private:
  std::vector<Sensed> Own(const Sensed* old) const {
    std::vector<Sensed> values;
    AppendValues(names_.perceptions, old, to_.vocabulary.own_perceptions(), values);
    return values;
  }

  std::vector<Sensed> Targets(const Sensed* old, size_t count) const {
    std::vector<Sensed> values;
    for (size_t i = 0; i < count; ++i, old += from_.vocabulary.target_perceptions()) {
      AppendValues(names_.target_perceptions, old, to_.vocabulary.target_perceptions(), values);
    }
    return values;
  }

  void Numbers(const NpcState& old, NpcState& npc) const {
    npc.numbers.resize(npc.perceptions.size() + npc.target_perceptions.size(), kNoNumber);
    if (!from_.derives) return;
    const auto carry = [&](const std::vector<NameMap::Perception>& names, size_t from, size_t to) {
      for (size_t i = 0; i < names.size(); ++i) {
        if (const std::optional<int> kept = names[i].position) {
          npc.numbers[to + *kept] = old.numbers[from + i];
        }
      }
    };
    carry(names_.perceptions, 0, 0);
    Timers(old, npc);
    for (size_t i = 0; i < old.targets.size(); ++i) {
      carry(names_.target_perceptions,
            old.perceptions.size() + i * from_.vocabulary.target_perceptions(),
            npc.perceptions.size() + i * to_.vocabulary.target_perceptions());
    }
  }

  // A timer's start goes by what it counts from, not by its name.
  void Timers(const NpcState& old, NpcState& npc) const {
    const std::vector<PerceptionSpec>& before = migration_.from()->spec().perceptions;
    const std::vector<PerceptionSpec>& after = migration_.to()->spec().perceptions;
    for (size_t i = 0; i < after.size(); ++i) {
      if (after[i].kind != PerceptionKind::kTimer) continue;
      const auto same = std::ranges::find_if(before, [&](const PerceptionSpec& timer) {
        if (timer.kind != PerceptionKind::kTimer) return false;
        if (!timer.action || !after[i].action) return timer.action == after[i].action;
        return names_.actions[*timer.action] == after[i].action;
      });
      npc.numbers[i] = same == before.end() ? kNoNumber : old.numbers[same - before.begin()];
    }
  }

  // Whether the new version has the sequence, with the same steps as far as it has got.
  bool GoesOn(const Running& sequence) const {
    const std::optional<int> kept = names_.actions[sequence.ref.action];
    if (!kept) return false;
    const std::vector<int>& before = migration_.from()->spec().actions[sequence.ref.action].steps;
    const std::vector<int>& after = migration_.to()->spec().actions[*kept].steps;
    return before.empty() ||
           (sequence.step < after.size() &&
            std::equal(before.begin(), before.begin() + sequence.step + 1, after.begin(),
                       [&](int a, int b) { return names_.actions[a] == b; }));
  }

  // Of a sequence that cannot go on, the step that the game is running stays as a plain action.
  RunningList Actions(const RunningList& old) const {
    RunningList list;
    for (Running entry : old) {
      const bool whole = std::ranges::all_of(old, [&](const Running& other) {
        return other.chosen() != entry.chosen() || GoesOn(other);
      });
      const std::optional<int> action = names_.actions[entry.ref.action];
      if (!action || (!whole && to_.actions[*action].is_sequence)) continue;
      entry.ref.action = *action;
      entry.sequence = static_cast<int16_t>(
          whole && entry.is_step() ? names_.actions[entry.sequence].value_or(0) : Running::kNone);
      list.push_back(entry);
    }
    std::ranges::sort(list, {}, RunningOrder);
    return list;
  }

  // `old` is any number of runs with an item for each motivation.
  template <typename Item>
  std::vector<Item> MapMotivations(std::span<const Item> old) const {
    std::vector<Item> items(old.size() / from_.motivation_count * to_.motivation_count);
    for (size_t i = 0; i < old.size(); ++i) {
      if (const std::optional<int> kept = names_.motivations[i % from_.motivation_count]) {
        items[i / from_.motivation_count * to_.motivation_count + *kept] = old[i];
      }
    }
    return items;
  }

  // Drops the items whose action is gone.
  template <typename Items, typename ActionOf, typename Item = typename Items::value_type>
  std::vector<Item> ByAction(const Items& old, ActionOf action_of) const {
    std::vector<Item> items;
    for (Item item : old) {
      const std::optional<int> kept = names_.actions[action_of(item)];
      if (!kept) continue;
      action_of(item) = *kept;
      items.push_back(item);
    }
    return items;
  }

  std::optional<int> Chosen(int old) const {
    if (!from_.IsIdle(old)) return names_.actions[old];
    return to_.IdleOn(MigrateChannel(migration_, old - from_.action_count).value_or(0));
  }

  std::vector<Share> Shares(std::span<const Share> old) const {
    std::vector<Share> shares;
    for (const Share& share : old) {
      const std::optional<int> action = names_.actions[share.action()];
      if (action) shares.emplace_back(*action, share.slot(), share.units());
    }
    return shares;
  }

  OpenCredit Credit(const OpenCredit& old) const {
    OpenCredit credit = {.started = true,
                         .tick = old.tick,
                         .tick_began_at = old.tick_began_at,
                         .claimed = MapMotivations<Claim>(old.claimed),
                         .trace = MigrateByLiteral(migration_, old.trace)};
    std::vector<uint8_t> counts(from_.vocabulary.own_literals());
    counts.insert(counts.end(), old.tick_targets.begin(), old.tick_targets.end());
    counts = MigrateByLiteral(migration_, counts);
    credit.tick_targets.assign(counts.begin() + to_.vocabulary.own_literals(), counts.end());
    credit.stint = old.stint;
    credit.stint.totals = MapMotivations<double>(old.stint.totals);
    credit.stint.own_totals = MapMotivations<double>(old.stint.own_totals);
    credit.stint.washed_totals = MapMotivations<double>(old.stint.washed_totals);
    credit.stint.idea.reset();
    Assign(Own(old.tick_perceptions.data()), credit.tick_perceptions);
    Assign(MapMotivations<double>(old.tick_rewards), credit.tick_rewards);
    Assign(MapMotivations<uint32_t>(old.quiet_ticks), credit.quiet_ticks);
    credit.errors.Push(MapMotivations(old.errors.items()));
    credit.prior_errors.Push(MapMotivations(old.prior_errors.items()));
    const Sensed* perceptions = old.perceptions.items().data();
    std::span<const Share> shares = old.shares.items();
    for (OpenChoice choice : old.choices.items()) {
      credit.perceptions.Push(Own(perceptions));
      perceptions += from_.vocabulary.own_perceptions();
      credit.perceptions.Push(Targets(perceptions, choice.target_count));
      perceptions += size_t{choice.target_count} * from_.vocabulary.target_perceptions();

      const std::span<const Share> run = shares.first(choice.share_count);
      shares = shares.subspan(run.size());
      const std::vector<Share> kept = Shares(run);
      credit.shares.Push(kept);
      choice.share_count = kept.size();
      choice.incumbents = Shares(run.first(std::min<size_t>(choice.incumbents, run.size()))).size();
      const std::optional<int> chosen = Chosen(choice.chosen);
      choice.chosen = static_cast<uint16_t>(chosen.value_or(to_.IdleOn(0)));
      choice.refused |= !chosen;
      credit.choices.Push(choice);
    }
    return credit;
  }

  std::vector<Activation> Activations(const std::vector<Activation>& old) const {
    std::vector<Activation> activations;
    for (Activation& activation : ByAction(old, [](auto& item) -> auto& { return item.action; })) {
      const std::optional<int> motivation = names_.motivations[activation.motivation];
      if (!motivation) continue;
      activation.motivation = *motivation;
      std::vector<Sensed> values = Own(activation.perceptions.data());
      AppendValues(names_.target_perceptions,
                   activation.perceptions.data() + from_.vocabulary.own_perceptions(),
                   to_.vocabulary.target_perceptions(), values);
      activation.perceptions = std::move(values);
      activations.push_back(std::move(activation));
    }
    std::sort(activations.begin(), activations.end(), [](const Activation& a, const Activation& b) {
      return std::tie(a.motivation, a.serial) < std::tie(b.motivation, b.serial);
    });
    return activations;
  }

  const Migration& migration_;
  const NameMap& names_;
  const Layout& from_;
  const Layout& to_;
};

}  // namespace

void AppendValues(const std::vector<NameMap::Perception>& names, const Sensed* old, int count,
                  std::vector<Sensed>& values) {
  const size_t first = values.size();
  values.resize(first + count, kUnknown);
  for (size_t i = 0; i < names.size(); ++i) {
    const std::optional<int> position = names[i].position;
    if (!position || old[i] == kUnknown) continue;
    values[first + *position] = static_cast<Sensed>(names[i].values[old[i] - 1].value_or(-1) + 1);
  }
}

NpcState MigrateNpc(const Migration& migration, const NpcState& old) {
  return NpcMigrator(migration).Migrate(old);
}

}  // namespace mhics::internal
