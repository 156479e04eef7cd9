#include "mhics/codec/yaml/archetype_warnings.h"

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <span>
#include <utility>

#include "mhics/codec/text.h"

namespace mhics {
namespace {

using Subject = ArchetypeWarning::Subject;
using ValueSet = std::bitset<kMaxValues>;

// Numbers the NPC's own perceptions and then its targets' in one sequence.
size_t Slot(const ArchetypeSpec& spec, const Condition& condition) {
  return condition.perception + (condition.on_target ? spec.perceptions.size() : 0);
}

ValueSet ToSet(const Condition& condition) {
  ValueSet set;
  for (const int value : condition.values) set.set(value);
  return set;
}

// Decides whether a list of situations leaves no case of another one out. That is as hard as
// satisfiability, so each question gets a budget and is answered "no" past it. For one thread.
class CoverSearch {
 public:
  explicit CoverSearch(const ArchetypeSpec& spec) : spec_(spec) {
    for (const auto* list : {&spec.perceptions, &spec.target_perceptions}) {
      for (const PerceptionSpec& perception : *list) {
        all_values_.push_back(~ValueSet() >> (kMaxValues - perception.values.size()));
      }
    }
  }

  bool Covers(std::span<const Conditions> covers, const Conditions& situation) {
    if (covers.empty() || total_steps_ <= 0) return false;
    open_ = all_values_;
    for (const Condition& condition : situation) open_[Slot(spec_, condition)] = ToSet(condition);
    steps_ = kStepsPerQuestion;
    const bool covered = CoversOpen(covers, 0);
    total_steps_ -= kStepsPerQuestion - steps_;
    return covered;
  }

 private:
  static constexpr int64_t kStepsPerQuestion = 100'000;
  static constexpr int64_t kStepsInAll = 10'000'000;
  static constexpr int kMaxDepth = 256;

  // Takes the first cover that overlaps what is open, and asks the later ones about the remainder,
  // which falls into one piece for each of its conditions.
  bool CoversOpen(std::span<const Conditions> covers, int depth) {
    while (!covers.empty() && !Overlaps(covers.front())) covers = covers.subspan(1);
    if (covers.empty() || steps_ <= 0 || depth == kMaxDepth) return false;
    std::vector<std::pair<size_t, ValueSet>> saved;
    bool covered = true;
    for (const Condition& condition : covers.front()) {
      const size_t slot = Slot(spec_, condition);
      const ValueSet before = open_[slot];
      const ValueSet inside = ToSet(condition);
      saved.emplace_back(slot, before);
      open_[slot] = before & ~inside;
      covered = open_[slot].none() || CoversOpen(covers.subspan(1), depth + 1);
      if (!covered) break;
      open_[slot] = before & inside;
    }
    for (const auto& [slot, values] : saved) open_[slot] = values;
    return covered;
  }

  bool Overlaps(const Conditions& cover) {
    return std::all_of(cover.begin(), cover.end(), [this](const Condition& condition) {
      steps_ -= 1 + std::ssize(condition.values);
      return (open_[Slot(spec_, condition)] & ToSet(condition)).any();
    });
  }

  const ArchetypeSpec& spec_;
  std::vector<ValueSet> all_values_;
  std::vector<ValueSet> open_;  // The values still in question, by slot.
  int64_t steps_ = 0;
  int64_t total_steps_ = kStepsInAll;
};

void WarnOfRules(const ArchetypeSpec& spec, int motivation, CoverSearch& search,
                 std::vector<ArchetypeWarning>& warnings) {
  const std::vector<RuleSpec>& rules = spec.motivations[motivation].rules;
  std::vector<std::vector<Conditions>> authored(spec.actions.size());
  for (const RuleSpec& rule : rules) {
    if (rule.origin == Origin::kAuthored) authored[rule.action].push_back(rule.when);
  }
  for (int i = 0; i < std::ssize(rules); ++i) {
    const RuleSpec& rule = rules[i];
    const ActionSpec& action = spec.actions[rule.action];
    const auto warn = [&](const std::string& fault) {
      warnings.push_back(
          {Subject::kRule, motivation, i, "this rule for " + Quoted(action.name) + " " + fault});
    };
    if (std::any_of(rule.when.begin(), rule.when.end(),
                    [](const Condition& condition) { return condition.values.empty(); })) {
      warn("can never match: one of its conditions allows no value");
    } else if (search.Covers(action.never, rule.when)) {
      warn("is always forbidden: the action's \"never\" holds wherever the rule matches");
    } else if (rule.fallback && search.Covers(authored[rule.action], rule.when)) {
      warn("can never match: it is a fallback, and an authored rule matches wherever it does");
    }
  }
}

// By slot: whether any condition reads the perception.
std::vector<bool> PerceptionsRead(const ArchetypeSpec& spec) {
  std::vector<bool> read(spec.perceptions.size() + spec.target_perceptions.size());
  const auto note = [&](const Conditions& conditions) {
    for (const Condition& condition : conditions) read[Slot(spec, condition)] = true;
  };
  for (const ActionSpec& action : spec.actions) std::ranges::for_each(action.never, note);
  for (const MotivationSpec& motivation : spec.motivations) {
    for (const RuleSpec& rule : motivation.rules) note(rule.when);
  }
  return read;
}

// A brain that discovers may make a rule from any perception and for any action.
void WarnOfUnused(const ArchetypeSpec& spec, std::vector<ArchetypeWarning>& warnings) {
  const bool discovers = spec.learning.mode == Mode::kDiscover;
  std::vector<bool> read = PerceptionsRead(spec);
  if (discovers) read.assign(read.size(), true);
  std::vector<bool> proposed(spec.actions.size(), discovers);
  for (const MotivationSpec& motivation : spec.motivations) {
    for (const RuleSpec& rule : motivation.rules) proposed[rule.action] = true;
  }
  const bool has_targets = std::ranges::any_of(spec.actions, &ActionSpec::takes_target);

  const auto warn = [&](Subject subject, int index, const std::string& what, const char* why) {
    warnings.push_back({subject, index, 0, what + " is unused: " + why});
  };
  const char* unread = "no condition reads it, and only mode: discover makes new rules";
  for (int i = 0; i < std::ssize(spec.perceptions); ++i) {
    if (read[i]) continue;
    warn(Subject::kPerception, i, "the perception " + Quoted(spec.perceptions[i].name), unread);
  }
  for (int i = 0; i < std::ssize(spec.target_perceptions); ++i) {
    if (has_targets && read[spec.perceptions.size() + i]) continue;
    warn(Subject::kTargetPerception, i,
         "the target perception " + Quoted(spec.target_perceptions[i].name),
         has_targets ? unread : "no action takes a target");
  }
  for (int i = 0; i < std::ssize(spec.actions); ++i) {
    if (proposed[i]) continue;
    warn(Subject::kAction, i, "the action " + Quoted(spec.actions[i].name),
         "no rule proposes it, and only mode: discover makes new rules");
  }
}

}  // namespace

std::vector<ArchetypeWarning> FindArchetypeWarnings(const Archetype& archetype) {
  const ArchetypeSpec& spec = archetype.spec();
  std::vector<ArchetypeWarning> warnings;
  WarnOfUnused(spec, warnings);
  CoverSearch search(spec);
  for (int i = 0; i < std::ssize(spec.actions); ++i) {
    if (!search.Covers(spec.actions[i].never, {})) continue;
    warnings.push_back({Subject::kAction, i, 0,
                        "the action " + Quoted(spec.actions[i].name) +
                            " is always forbidden: its \"never\" holds in every situation"});
  }
  for (int i = 0; i < std::ssize(spec.motivations); ++i) WarnOfRules(spec, i, search, warnings);
  return warnings;
}

std::optional<ArchetypeWarning> FindPerceptionsLeftToDiscovery(const Archetype& archetype) {
  const ArchetypeSpec& spec = archetype.spec();
  if (spec.learning.mode != Mode::kDiscover) return std::nullopt;
  const std::vector<bool> read = PerceptionsRead(spec);
  const int own = static_cast<int>(spec.perceptions.size());
  // Without such an action, the targets' perceptions have warnings of their own.
  const bool has_targets = std::ranges::any_of(spec.actions, &ActionSpec::takes_target);
  std::optional<ArchetypeWarning> note;
  for (int slot = 0; slot < (has_targets ? std::ssize(read) : own); ++slot) {
    if (read[slot]) continue;
    const std::string name =
        Quoted(slot < own ? spec.perceptions[slot].name
                          : "target." + spec.target_perceptions[slot - own].name);
    if (note) {
      note->message += ", " + name;
    } else {
      note = {.subject = slot < own ? Subject::kPerception : Subject::kTargetPerception,
              .index = slot < own ? slot : slot - own,
              .message = "perceptions unused until a brain discovers a rule for them: " + name};
    }
  }
  return note;
}

}  // namespace mhics
