#include "mhics/tests/engine/random_script.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "mhics/tests/engine/harness.h"

namespace mhics::engine_test {
namespace {

constexpr int kMoves = 6;
constexpr int kFlag = 1;
constexpr int kOfTarget = 4;
constexpr double kLongestBackoff = 32;

}  // namespace

RandomScript::RandomScript(uint64_t seed, Learner learner) : random_(seed), moves_(kMoves) {
  for (Move& move : moves_) {
    move.targeted = Below(2) == 0;
    move.resources = 1 + Below(7);
    move.commit = Below(4) == 0 ? Below(4) : 0;
    move.cooldown = Below(3) == 0 ? Below(6) : 0;
    move.timeout = Below(4) == 0 ? 1 + Below(6) : 0;
    move.required = MaybeTest(4, move.targeted);
    move.never = MaybeTest(5, move.targeted);
    if (Below(2) == 0) move.sets = Below(2) == 0;
  }
  for (int i = 0; i < 2 * kMoves; ++i) {
    const bool targeted = moves_[i % kMoves].targeted;
    rules_.push_back({i % kMoves, Below(3), MaybeTest(1, targeted), targeted && Below(2) == 0});
  }
  archetype_ = Parse(Write(learner));
}

std::optional<RandomScript::Test> RandomScript::MaybeTest(int one_in, bool targeted) {
  if (Below(one_in) != 0) return std::nullopt;
  const int fact = Below(targeted ? kOfTarget + 1 : kOfTarget);
  return Test{fact, Below(2) == 0, fact == kFlag ? 1.0 : 1.0 + Below(9)};
}

std::string RandomScript::Text(const Test& test) {
  if (test.fact == kFlag) return test.below ? "{flag: false}" : "{flag: true}";
  constexpr std::array kNames = {"x", "flag", "age", "since_first", "target.y"};
  return absl::StrCat("{", kNames[test.fact], test.below ? ": {below: " : ": {at_least: ", test.cut,
                      "}}");
}

std::string RandomScript::Keys(const Move& move) {
  std::string keys = absl::StrCat("commit: ", move.commit, ", cooldown: ", move.cooldown);
  if (move.timeout > 0) absl::StrAppend(&keys, ", timeout: ", move.timeout);
  if (move.required) absl::StrAppend(&keys, ", requires: ", Text(*move.required));
  if (move.never) absl::StrAppend(&keys, ", never: [", Text(*move.never), "]");
  if (move.sets) absl::StrAppend(&keys, ", sets: {flag: ", *move.sets ? "true" : "false", "}");
  return keys;
}

std::string RandomScript::Write(Learner learner) {
  std::string yaml = absl::StrCat(R"(
name: random
resources: [r0, r1, r2]
perceptions: {x: number}
target_perceptions: {y: number}
memory: {flag: bool}
timers: {age: {since: reset}, since_first: {since: m0}}
learning: {explore: within_rules, exploration: 3, horizon: 2, learner: )",
                                  NameOf(learner), "}\nactions:\n");
  int actions = 0;
  const auto add = [&](const std::string& name, const std::string& keys) {
    absl::StrAppend(&yaml, "  ", name, ": {", keys, "}\n");
    return actions++;
  };
  for (int m = 0; m < kMoves; ++m) {
    Move& move = moves_[m];
    std::string body = move.targeted ? "target: true, uses: [" : "uses: [";
    for (int r = 0; r < 3; ++r)
      body += (move.resources >> r & 1) != 0 ? absl::StrCat("r", r, ",") : "";
    body += "]";
    const std::string name = absl::StrCat("m", m);
    std::vector<std::string> steps(Below(2) == 0 ? 0 : 2 + Below(3));
    for (std::string& step : steps)
      move.steps.push_back(add(step = absl::StrCat("s", actions), body));
    if (steps.size() > 2) {
      add(name + "_end",
          absl::StrCat("steps: [", absl::StrJoin(steps.begin() + 1, steps.end(), ", "), "]"));
      steps = {steps.front(), name + "_end"};
    }
    if (!steps.empty()) body = absl::StrCat("steps: [", absl::StrJoin(steps, ", "), "]");
    const int position = add(name, absl::StrCat(body, ", ", Keys(move)));
    if (steps.empty()) move.steps = {position};
  }
  yaml += "motivations:\n";
  for (int i = 0; i < std::ssize(rules_); ++i) {
    const Rule& rule = rules_[i];
    if (i % kMoves == 0) absl::StrAppend(&yaml, "  want", i, ":\n    signal: score\n    rules:\n");
    absl::StrAppend(&yaml, "      - {do: m", rule.move, ", priority: ", rule.priority,
                    rule.when ? ", when: " + Text(*rule.when) : "",
                    rule.picks ? ", pick: {min: target.y}}\n" : "}\n");
  }
  return yaml;
}

bool RandomScript::Holds(const std::optional<Test>& test, std::optional<uint64_t> target) const {
  if (!test) return true;
  const std::array facts = {number_, flag_ ? 1.0 : 0.0, now_ - born_at_, now_ - first_finished_at_,
                            target ? targets_.at(*target) : 0};
  return (facts[test->fact] < test->cut) == test->below;
}

ActionRef RandomScript::StepOf(const Move& move, int step) {
  return {move.steps[step], move.target};
}

bool RandomScript::MayRun(const Move& move, std::optional<uint64_t> target, int step) const {
  return (!target || targets_.contains(*target)) && !(move.never && Holds(move.never, target)) &&
         !Lists(unavailable_, {move.steps[step], target});
}

bool RandomScript::MayStart(const Move& move, std::optional<uint64_t> target) const {
  return MayRun(move, target, 0) && Holds(move.required, target) &&
         now_ >= move.ended_at + move.cooldown;
}

// Of the rules that match, whatever they pick.
std::optional<int> RandomScript::Priority(int move, std::optional<uint64_t> target) const {
  std::optional<int> highest;
  for (const Rule& rule : rules_) {
    if (rule.move == move && Holds(rule.when, target)) highest = std::max(highest, {rule.priority});
  }
  return highest;
}

// Ends its step now and then. One that has a further step is then due to start it.
void RandomScript::Report(Move& move) {
  if (Below(40) == 0) {
    frame_.Refused(StepOf(move, move.step));
    move.failed_at = now_;
    if (move.step > 0) move.ended_at = now_;
    move.step = -1;
  } else if (Below(3) == 0) {
    frame_.Finished(StepOf(move, move.step));
    move.stepped_at = now_;
    if (++move.step < std::ssize(move.steps)) return;
    move.step = -1;
    move.ended_at = now_;
    flag_ = move.sets.value_or(flag_);
    if (&move == moves_.data()) first_finished_at_ = now_;
  }
}

Observation RandomScript::Next() {
  const bool first = now_ == 0;
  now_ += (1 + Below(4)) / 4.0;
  frame_.Begin(now_);
  if (Below(4) == 0) number_ = Below(11);
  frame_.Perceive(0, number_);
  std::erase_if(targets_, [&](const auto&) { return Below(25) == 0; });
  if (targets_.size() < 3) targets_[random_()] = Below(11);
  for (auto& [id, number] : targets_) {
    if (Below(6) == 0) number = Below(11);
    frame_.AddTarget(id).PerceiveTarget(0, number);
  }
  // In the order of the archetype's actions, in which their `sets` apply.
  for (Move& move : moves_) {
    if (move.step < 0) continue;
    score_ += move.priority == 0 ? 10 : -10 * move.priority;
    Report(move);
  }
  for (int m = 0; m < 2; ++m) frame_.Signal(m, SignalField::kOwn, score_);
  unavailable_.clear();
  if (const Move& move = moves_[Below(kMoves)]; Below(6) == 0) {
    unavailable_.push_back({move.steps[Below(static_cast<int>(move.steps.size()))]});
    frame_.Unavailable(unavailable_.back());
  }
  if (first || Below(100) == 0) {
    frame_.Reset();
    for (Move& move : moves_) {
      move.step = -1;
      move.ended_at = -1e9;
    }
    flag_ = false;
    born_at_ = now_;
    first_finished_at_ = -1e9;
  }
  return frame_.View();
}

void RandomScript::Follow(int position, const Decision& decision) {
  Move& move = moves_[position];
  const auto runs = std::ranges::find_if(decision.actions, [&](const ChosenAction& chosen) {
    return std::ranges::count(move.steps, chosen.ref.action) > 0;
  });
  const bool timed_out =
      move.step >= 0 && move.timeout > 0 && now_ >= move.started_at + move.timeout;
  if (move.step >= 0 && runs != decision.actions.end() && runs->ref == StepOf(move, move.step) &&
      !(move.step == 0 && runs->started)) {
    EXPECT_TRUE(MayRun(move, move.target, move.step) && !timed_out);
    const std::optional<int> priority = Priority(position, move.target);
    const bool sequence = move.steps.size() > 1;
    EXPECT_TRUE(priority || sequence || now_ < move.started_at + move.commit)
        << "outside its rules";
    move.priority = std::max(priority.value_or(0), sequence ? move.priority : 0);
    checks_.steps += runs->started ? 1 : 0;
    return;
  }
  if (move.step >= 0) {
    const bool blocked = move.stepped_at == now_ && !MayRun(move, move.target, move.step);
    if (timed_out || blocked) move.failed_at = now_;
    checks_.timeouts += timed_out ? 1 : 0;
    const auto outranks = [&](const ChosenAction& chosen) {
      const auto other = std::ranges::find_if(
          moves_, [&](const Move& one) { return one.steps.front() == chosen.ref.action; });
      return other != moves_.end() && chosen.started && (other->resources & move.resources) != 0 &&
             Priority(static_cast<int>(other - moves_.begin()), chosen.ref.target) > 0;
    };
    EXPECT_TRUE(move.steps.size() == 1 || timed_out || !MayRun(move, move.target, move.step) ||
                std::ranges::any_of(decision.actions, outranks))
        << "m" << position << " was broken off without a cause";
    move.step = -1;
    move.ended_at = now_;
  }
  if (runs == decision.actions.end()) return;
  ASSERT_TRUE(runs->started && runs->ref.action == move.steps.front()) << "a step out of order";
  EXPECT_TRUE(MayStart(move, runs->ref.target));
  const std::optional<int> priority = Priority(position, runs->ref.target);
  EXPECT_TRUE(priority.has_value()) << "started outside its rules";
  move.target = runs->ref.target;
  move.step = 0;
  move.priority = priority.value_or(0);
  move.started_at = now_;
  ++checks_.starts;
}

// Whatever a rule above 0 proposes and could start is running, or waits for an equal or a
// commitment.
void RandomScript::CheckTiers() {
  for (const Rule& rule : rules_) {
    const Move& move = moves_[rule.move];
    std::vector<std::optional<uint64_t>> targets(move.targeted ? 0 : 1);
    for (const auto& entry : targets_) {
      if (move.targeted) targets.emplace_back(entry.first);
    }
    const bool possible = std::ranges::any_of(targets, [&](std::optional<uint64_t> target) {
      return Holds(rule.when, target) && MayStart(move, target);
    });
    if (rule.priority == 0 || !possible || now_ < move.failed_at + 2 * kLongestBackoff ||
        (move.step >= 0 && move.cooldown > 0)) {
      continue;
    }
    ++checks_.tiers;
    EXPECT_TRUE(std::ranges::any_of(
        moves_,
        [&](const Move& other) {
          return other.step >= 0 && (other.resources & move.resources) != 0 &&
                 (other.priority >= rule.priority || now_ < other.started_at + other.commit);
        }))
        << "the tier of m" << rule.move << " was crossed";
  }
}

void RandomScript::Check(const Decision& decision) {
  for (int move = 0; move < kMoves; ++move) Follow(move, decision);
  unsigned held = 0;
  size_t running = 0;
  for (const Move& move : moves_) {
    if (move.step < 0) continue;
    EXPECT_EQ(held & move.resources, 0);
    held |= move.resources;
    ++running;
  }
  EXPECT_EQ(running, decision.actions.size());
  CheckTiers();
}

}  // namespace mhics::engine_test
