#include "mhics/tools/train/decision_list.h"

#include <algorithm>
#include <utility>

namespace mhics::train {
namespace {

std::shared_ptr<const Entry::Matches> MatchesOf(const OptionTable& table,
                                                std::vector<uint8_t> options) {
  Entry::Matches matches = {.options = std::move(options)};
  for (int example = 0; example + 1 < std::ssize(table.starts); ++example) {
    const auto first = matches.options.begin();
    if (std::count(first + table.starts[example], first + table.starts[example + 1], 1) > 0) {
      matches.examples.push_back(example);
    }
  }
  return std::make_shared<const Entry::Matches>(std::move(matches));
}

// Keeps the options that `prefers`, if there are any.
void Narrow(const std::vector<uint8_t>& prefers, std::vector<int>& options) {
  if (options.size() > 1 && std::ranges::any_of(options, [&](int one) { return prefers[one]; })) {
    std::erase_if(options, [&](int one) { return prefers[one] == 0; });
  }
}

}  // namespace

Entry MakeRule(const Dataset& data, int action, std::vector<Literal> when) {
  const OptionTable& table = data.actions[action];
  std::vector<uint8_t> options(table.size(), 1);
  for (const Literal& literal : when) {
    const Feature& feature = table.features[literal.feature];
    for (int option = 0; option < table.size(); ++option) {
      options[option] &= feature.Holds(literal, option) ? 1 : 0;
    }
  }
  return {
      .action = action, .when = std::move(when), .matches = MatchesOf(table, std::move(options))};
}

void Link(const Dataset& data, DecisionList& list) {
  for (Entry& entry : list) {
    if (!entry.goes_on) continue;
    const OptionTable& table = data.actions[entry.action];
    std::vector<uint8_t> options(table.size());
    for (const Entry& rule : list) {
      if (rule.goes_on || rule.action != entry.action) continue;
      for (int option = 0; option < table.size(); ++option) {
        options[option] |= rule.matches->options[option] & table.running[option];
      }
    }
    if (!entry.matches || options != entry.matches->options) {
      entry.matches = MatchesOf(table, std::move(options));
    }
  }
}

Play PlayList(const Dataset& data, const DecisionList& list) {
  using Verdict = Choice::Verdict;
  Play play = {.choices = {data.actions.size(), std::vector<Choice>(data.examples)}};
  for (const OptionTable& table : data.actions) {
    play.loss += static_cast<double>(std::ranges::count(table.did, 1));
  }
  std::vector<int> options;
  for (size_t i = 0; i < list.size(); ++i) {
    const int action = list[i].action;
    const OptionTable& table = data.actions[action];
    std::vector<Choice*> rivals;
    for (int other = 0; other < std::ssize(data.actions); ++other) {
      if (data.Conflict(action, other)) rivals.push_back(play.choices[other].data());
    }
    std::vector<const std::vector<uint8_t>*> preferences;
    for (size_t later = i; later < list.size(); ++later) {
      if (list[later].action == action) preferences.push_back(&list[later].matches->options);
    }
    preferences.push_back(&table.running);

    for (const int example : list[i].matches->examples) {
      Choice& choice = play.choices[action][example];
      if (choice.closed_by != Choice::kOpen) continue;
      for (Choice* rival : rivals) {
        rival[example].closed_by = std::min(rival[example].closed_by, static_cast<uint16_t>(i));
      }
      options.clear();
      int did = -1;
      for (int option = table.starts[example]; option < table.starts[example + 1]; ++option) {
        options.push_back(option);
        if (table.did[option] != 0) did = option;
      }
      if (did < 0) {
        choice.verdict = Verdict::kWrong;
        play.loss += 1;
        continue;
      }
      for (const std::vector<uint8_t>* prefers : preferences) Narrow(*prefers, options);
      const bool right = std::ranges::count(options, did) > 0;
      choice.verdict = right ? Verdict::kRight : Verdict::kWrongTarget;
      choice.ties = static_cast<uint8_t>(options.size() - 1);
      play.loss += (right ? TieLoss(choice) : kWrongTargetLoss) - 1;
    }
  }
  return play;
}

}  // namespace mhics::train
