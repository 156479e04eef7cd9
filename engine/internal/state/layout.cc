#include "mhics/engine/internal/state/layout.h"

#include <algorithm>

#include "mhics/engine/internal/state/exceptions.h"
#include "mhics/engine/internal/state/knowledge.h"
#include "mhics/engine/sequences.h"

namespace mhics::internal {
namespace {

// The action, and every sequence that it is part of.
std::vector<int> WithItsSequences(const ArchetypeSpec& spec, const std::vector<int>& sequences,
                                  int action) {
  std::vector<bool> holds(spec.actions.size());
  holds[action] = true;
  std::vector<int> all = {action};
  for (const int sequence : sequences) {
    holds[sequence] =
        std::ranges::any_of(spec.actions[sequence].steps, [&](int step) { return holds[step]; });
    if (holds[sequence]) all.push_back(sequence);
  }
  std::ranges::sort(all);
  return all;
}

std::vector<std::vector<int>> ChannelUsers(const ArchetypeSpec& spec) {
  const std::vector<int> sequences = SequencesInnermostFirst(spec.actions);
  std::vector<std::vector<int>> users(spec.resources.size());
  for (int action = 0; action < std::ssize(spec.actions); ++action) {
    for (const int resource : spec.actions[action].uses) users[resource].push_back(action);
    if (spec.actions[action].uses.empty() && spec.actions[action].steps.empty()) {
      users.push_back(WithItsSequences(spec, sequences, action));
    }
  }
  std::stable_sort(users.begin(), users.end(),
                   [](const auto& a, const auto& b) { return a.size() > b.size(); });
  std::vector<std::vector<int>> channels;
  for (const std::vector<int>& some : users) {
    const bool implied = std::any_of(channels.begin(), channels.end(), [&](const auto& more) {
      return std::includes(more.begin(), more.end(), some.begin(), some.end());
    });
    if (!some.empty() && !implied) channels.push_back(some);
  }
  return channels;
}

void GroupChannels(Layout& layout) {
  std::vector<bool> grouped(layout.channel_count());
  for (int first = 0; first < layout.channel_count(); ++first) {
    if (grouped[first]) continue;
    grouped[first] = true;
    for (std::vector<int> open = {first}; !open.empty();) {
      const int channel = open.back();
      open.pop_back();
      layout.actions[layout.IdleOn(channel)].group = layout.group_count;
      for (const int user : layout.channel_users[channel]) {
        layout.actions[user].group = layout.group_count;
        for (const int other : layout.actions[user].channels) {
          if (!grouped[other]) open.push_back(other);
          grouped[other] = true;
        }
      }
    }
    ++layout.group_count;
  }
}

void ListRules(const ArchetypeSpec& spec, Layout& layout) {
  const std::vector<std::vector<int>> depths = ExceptionDepths(spec, layout);
  const LearnerTraits& traits = layout.traits;
  const bool by_intensity = layout.motivation_count > 1 && traits.intensity_bonus > 0;
  for (int m = 0; m < layout.motivation_count; ++m) {
    std::vector<Layout::ListedRule>& listed = layout.listed.emplace_back();
    for (const RuleSpec& rule : spec.motivations[m].rules) {
      const double usual =
          traits.initial_strength + traits.exception_strength * depths[m][listed.size()];
      const bool has_prior = by_intensity && rule.origin == Origin::kAuthored;
      const double prior = has_prior ? rule.prior.value_or(rule.strength ? kNoPrior : 1) : kNoPrior;
      listed.push_back({static_cast<float>(rule.strength.value_or(usual)),
                        static_cast<float>(prior), rule.priority});
      layout.lowest_priority = std::min(layout.lowest_priority, rule.priority);
      layout.ranks_claims |= rule.priority != 0 || (prior > 0 && prior != kNoPrior);
    }
  }
}

}  // namespace

Layout::Layout(const ArchetypeSpec& spec)
    : vocabulary(spec),
      action_count(static_cast<int>(spec.actions.size())),
      motivation_count(static_cast<int>(spec.motivations.size())),
      learner(MakeLearner(spec)),
      traits(learner->Traits(spec, vocabulary)),
      channel_users(ChannelUsers(spec)),
      conflicts(action_count + channel_count()),
      never(vocabulary),
      sequences(SequencesInnermostFirst(spec.actions)) {
  const std::vector<Scope> scopes = ScopesOf(spec);
  for (int position = 0; position < action_count; ++position) {
    const ActionSpec& action = spec.actions[position];
    for (const Conditions& clause : action.never) {
      never.Add(vocabulary, clause, /*unknown_holds=*/true);
      never_actions.push_back(position);
    }
    if (!action.required.empty()) guarded.push_back(position);
    has_blackboard |= !action.steps.empty();
    has_timeouts |= action.timeout > 0;
    actions.push_back({action.takes_target, action.commit, action.cooldown, action.timeout,
                       !action.steps.empty(), scopes[position]});
  }
  for (const auto* list : {&spec.perceptions, &spec.target_perceptions}) {
    for (const PerceptionSpec& perception : *list) {
      if (perception.kind == PerceptionKind::kTimer && perception.action) {
        actions[*perception.action].timers.push_back(static_cast<int>(positions.size()));
      }
      derives |= !perception.is_sent() || perception.kind == PerceptionKind::kNumber;
      has_blackboard |= perception.memory || perception.kind == PerceptionKind::kTimer;
      const auto values = static_cast<double>(perception.values.size());
      positions.push_back(!perception.is_sent() ? -1 : perception.is_number() ? 0 : values);
    }
  }
  actions.resize(action_count + channel_count());
  for (size_t i = 0; i < actions.size(); ++i) conflicts.AddColumn();
  for (int channel = 0; channel < channel_count(); ++channel) {
    std::vector<int> rivals = channel_users[channel];
    rivals.push_back(IdleOn(channel));
    for (const int a : rivals) {
      actions[a].channels.push_back(channel);
      for (const int b : rivals) conflicts.Set(a, b);
    }
  }
  GroupChannels(*this);
  ListRules(spec, *this);
  initial = std::make_shared<const Knowledge>(InitialKnowledge(spec, *this));
}

}  // namespace mhics::internal
