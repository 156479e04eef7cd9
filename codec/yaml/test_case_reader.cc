#include "mhics/codec/yaml/test_case_reader.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/codec/yaml/yaml_reader.h"

namespace mhics::internal {
namespace {

constexpr auto kFrameKeys =
    std::to_array<std::string_view>({"time", "perceptions", "targets", "motivations", "unavailable",
                                     "finished", "refused", "reset", "expect", "forbid"});
// In the order of SignalField.
constexpr auto kSignalKeys =
    std::to_array<std::string_view>({"own", "rival", "need", "personality"});
constexpr NumberRange kSecondsRange = {.min = 0, .max = 1e12};
constexpr NumberRange kShareRange = {.min = 0, .max = 1, .above_min = true};
constexpr NumberRange kSignalRange = {.min = -kMaxScore, .max = kMaxScore};

// For one thread.
class CaseReader {
 public:
  CaseReader(const YamlTree& tree, const Archetype& archetype)
      : tree_(tree), in_(tree), archetype_(archetype), spec_(archetype.spec()) {
    for (const ActionSpec& action : spec_.actions) actions_.Add(action.name);
    actions_or_idle_ = actions_;
    actions_or_idle_.Add("idle");
    for (const PerceptionSpec& perception : spec_.perceptions) {
      if (perception.memory) memories_.Add(perception.name);
      if (perception.kind == PerceptionKind::kTimer) timers_.Add(perception.name);
    }
  }

  absl::StatusOr<std::vector<TestCase>> Read() {
    const YamlEntry section = in_.Require(tree_.root(), "cases", "a test file");
    std::vector<TestCase> cases;
    for (const YamlEntry entry : in_.Map(section)) cases.push_back(ReadCase(entry));
    if (in_.ok() && cases.empty()) in_.Fail(*section.key, "\"cases\" needs at least one entry");
    if (!in_.ok()) return in_.status();
    return cases;
  }

 private:
  TestCase ReadCase(YamlEntry entry) {
    const YamlNode& map = *entry.value;
    std::vector<std::string_view> keys = {"memory", "timers", "share", "frames"};
    const YamlEntry frames = Field(map, "frames");
    for (const std::string_view key : kFrameKeys) {
      keys.push_back(key);
      if (const YamlEntry stray = Field(map, key); IsGiven(frames) && IsGiven(stray)) {
        in_.Fail(*stray.key, "this case has \"frames\", so put " + Quoted(key) + " in one of them");
      }
    }
    in_.AllowKeys(entry, keys);
    TestCase test = {.name = entry.key->text,
                     .share = in_.Number(Field(map, "share"), kShareRange).value_or(1)};
    time_.reset();
    targets_ = {};
    if (!IsGiven(frames)) test.frames.push_back(ReadFrame(map));
    for (const YamlEntry item : in_.List(frames)) {
      in_.AllowKeys(item, {kFrameKeys.begin(), kFrameKeys.end()});
      test.frames.push_back(ReadFrame(*item.value));
    }
    if (std::ranges::all_of(test.frames, [](const TestFrame& one) { return one.checks.empty(); })) {
      in_.Fail(*entry.key, "the case " + Quoted(test.name) +
                               R"( checks nothing; give it "expect" or "forbid")");
    }
    if (in_.ok()) ReadStart(map, test);
    return test;
  }

  void ReadStart(const YamlNode& map, TestCase& test) {
    const Observation first = test.frames.front().observation.View();
    for (const YamlEntry entry : in_.Map(Field(map, "memory"))) {
      if (!in_.Lookup(KeyOf(entry), memories_, "memory")) return;
      const int position = *archetype_.FindPerception(entry.key->text);
      const PerceptionSpec& memory = spec_.perceptions[position];
      NameList values;
      for (const ValueSpec& value : memory.values) values.Add(value.name);
      const int value = memory.kind == PerceptionKind::kBool
                            ? static_cast<int>(in_.Bool(entry).value_or(false))
                            : in_.Lookup(entry, values, "value").value_or(0);
      test.start.memory.push_back({position, value});
    }
    for (const YamlEntry entry : in_.Map(Field(map, "timers"))) {
      if (!in_.Lookup(KeyOf(entry), timers_, "timer")) return;
      test.start.timers.emplace_back(*archetype_.FindPerception(entry.key->text),
                                     first.time - in_.Number(entry, kSecondsRange).value_or(0));
    }
    if (first.reset && !(test.start.memory.empty() && test.start.timers.empty())) {
      in_.Fail(map, R"("reset" in the first frame would clear the case's "memory" and "timers")");
    }
  }

  TestFrame ReadFrame(const YamlNode& map) {
    TestFrame frame = {.place = tree_.Place(map.offset)};
    ObservationBuilder& seen = frame.observation;
    const YamlEntry given = Field(map, "time");
    const double time = in_.Number(given, kSecondsRange).value_or(time_ ? *time_ + 1 : 0);
    if (time_ && time < *time_) {
      in_.Expected(given, "a number from " + FormatNumber(*time_) + ", the last frame's time,");
    }
    time_ = time;
    seen.Begin(time);
    if (in_.Bool(Field(map, "reset")).value_or(false)) seen.Reset();
    ReadPerceptions(Field(map, "perceptions"), NamedFact::Kind::kPerception, seen);
    if (IsGiven(Field(map, "targets"))) targets_ = Field(map, "targets");
    for (const YamlEntry item : in_.List(targets_, kMaxTargets)) {
      in_.AllowKeys(item, {"id", "perceptions"});
      seen.AddTarget(ReadId(in_.Require(*item.value, "id", "a target")).value_or(0));
      ReadPerceptions(Field(*item.value, "perceptions"), NamedFact::Kind::kTargetPerception, seen);
    }
    for (const YamlEntry entry : in_.Map(Field(map, "motivations"))) ReadSignals(entry, seen);
    for (const YamlEntry item : OneOrList(Field(map, "unavailable"))) {
      if (const std::optional<ActionRef> ref = ReadAction(item, actions_)) seen.Unavailable(*ref);
    }
    for (const YamlEntry item : OneOrList(Field(map, "finished"))) seen.Finished(ReadEnded(item));
    for (const YamlEntry item : OneOrList(Field(map, "refused"))) seen.Refused(ReadEnded(item));
    for (const YamlEntry item : OneOrList(Field(map, "expect"))) ReadCheck(item, true, frame);
    for (const YamlEntry item : OneOrList(Field(map, "forbid"))) ReadCheck(item, false, frame);
    return frame;
  }

  void Add(const NamedFact& fact, YamlEntry entry, ObservationBuilder& seen) {
    const absl::Status status = AddFact(fact, archetype_, seen);
    if (!status.ok()) in_.Fail(*entry.key, std::string(status.message()));
  }

  void ReadPerceptions(YamlEntry section, NamedFact::Kind kind, ObservationBuilder& seen) {
    for (const YamlEntry entry : in_.Map(section)) {
      if (entry.value->text.empty()) return in_.Expected(entry, "one value");
      Add({.kind = kind,
           .value = NamedFact::Value::kText,
           .name = entry.key->text,
           .text = entry.value->text},
          entry, seen);
    }
  }

  void ReadSignals(YamlEntry motivation, ObservationBuilder& seen) {
    const std::string& name = motivation.key->text;
    Add({.kind = NamedFact::Kind::kMotivation, .name = name}, motivation, seen);
    in_.AllowKeys(motivation, {kSignalKeys.begin(), kSignalKeys.end()});
    for (size_t i = 0; i < kSignalKeys.size(); ++i) {
      const YamlEntry entry = Field(*motivation.value, kSignalKeys[i]);
      if (const std::optional<double> number = in_.Number(entry, kSignalRange)) {
        Add({.kind = NamedFact::Kind::kSignal,
             .field = static_cast<SignalField>(i),
             .name = name,
             .number = *number},
            entry, seen);
      }
    }
  }

  std::vector<YamlEntry> OneOrList(YamlEntry entry) {
    if (IsGiven(entry) && entry.value->kind != YamlNode::Kind::kList) return {entry};
    return in_.List(entry);
  }

  std::optional<uint64_t> ReadId(YamlEntry entry) {
    if (!IsGiven(entry)) return std::nullopt;
    uint64_t id = 0;
    if (!absl::SimpleAtoi(entry.value->text, &id))
      in_.Expected(entry, "a whole number, 0 or more,");
    return id;
  }

  // NAME, or {action: NAME, target: ID}. Idling has the position after the last action's.
  std::optional<ActionRef> ReadAction(YamlEntry item, const NameList& names) {
    YamlEntry target;
    if (item.value->kind == YamlNode::Kind::kMap) {
      in_.AllowKeys(item, {"action", "target"});
      target = Field(*item.value, "target");
      item = in_.Require(*item.value, "action", "an action in braces");
    }
    const std::optional<int> action = in_.Lookup(item, names, "action");
    if (!action) return std::nullopt;
    if (IsGiven(target) && (IsIdle(*action) || !spec_.actions[*action].takes_target)) {
      in_.Fail(*target.key, Quoted(item.value->text) + " takes no target");
    }
    return ActionRef{*action, ReadId(target)};
  }

  bool IsIdle(int action) const { return action == std::ssize(spec_.actions); }

  ActionRef ReadEnded(YamlEntry item) {
    const ActionRef ref = ReadAction(item, actions_).value_or(ActionRef());
    if (const ActionSpec& action = spec_.actions[ref.action]; !action.steps.empty()) {
      in_.Fail(*item.value, Quoted(action.name) + " is a sequence; name its step, as a game would");
    }
    return ref;
  }

  void ReadCheck(YamlEntry item, bool expected, TestFrame& frame) {
    const std::optional<ActionRef> ref = ReadAction(item, actions_or_idle_);
    if (!ref) return;
    const std::span<const uint64_t> ids = frame.observation.View().targets;
    // To forbid such an action would check nothing.
    if (ref->target && std::ranges::find(ids, *ref->target) == ids.end()) {
      in_.Fail(*item.value, absl::StrCat("this frame has no target with the id ", *ref->target));
    }
    frame.checks.push_back(
        {tree_.Place(item.value->offset), expected, IsIdle(ref->action) ? std::nullopt : ref});
  }

  const YamlTree& tree_;
  YamlReader in_;
  const Archetype& archetype_;
  const ArchetypeSpec& spec_;
  NameList actions_;
  NameList actions_or_idle_;
  NameList memories_;
  NameList timers_;
  // As of the last frame of the current case.
  std::optional<double> time_;
  YamlEntry targets_;
};

}  // namespace

absl::StatusOr<std::vector<TestCase>> ReadTestCases(const YamlTree& tree,
                                                    const Archetype& archetype) {
  return CaseReader(tree, archetype).Read();
}

}  // namespace mhics::internal
