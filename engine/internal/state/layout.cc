#include "mhics/engine/internal/state/layout.h"

#include <algorithm>

#include "mhics/engine/internal/state/knowledge.h"

namespace mhics::internal {
namespace {

std::vector<std::vector<int>> ChannelUsers(const ArchetypeSpec& spec) {
  std::vector<std::vector<int>> users(spec.resources.size());
  for (int action = 0; action < std::ssize(spec.actions); ++action) {
    for (const int resource : spec.actions[action].uses) users[resource].push_back(action);
    if (spec.actions[action].uses.empty()) users.push_back({action});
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

}  // namespace

Layout::Layout(const ArchetypeSpec& spec)
    : vocabulary(spec),
      action_count(static_cast<int>(spec.actions.size())),
      motivation_count(static_cast<int>(spec.motivations.size())),
      learner(MakeLearner(spec)),
      traits(learner->Traits(spec, vocabulary)),
      channel_users(ChannelUsers(spec)),
      conflicts(action_count + channel_count()),
      never(vocabulary) {
  for (const auto* list : {&spec.perceptions, &spec.target_perceptions}) {
    for (const PerceptionSpec& perception : *list) {
      const bool bands = perception.kind == PerceptionKind::kBands;
      positions.push_back(bands ? 0 : static_cast<double>(perception.values.size()));
    }
  }
  for (const ActionSpec& action : spec.actions) {
    for (const Conditions& clause : action.never) {
      never.Add(vocabulary, clause, /*unknown_holds=*/true);
      never_actions.push_back(static_cast<int>(actions.size()));
    }
    actions.push_back({action.takes_target, action.commit, action.cooldown});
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
  initial = std::make_shared<const Knowledge>(InitialKnowledge(spec, *this));
}

}  // namespace mhics::internal
