#include "mhics/codec/yaml/archetype_reader.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/yaml/archetype_words.h"
#include "mhics/codec/yaml/condition_reader.h"
#include "mhics/codec/yaml/yaml_reader.h"
#include "mhics/engine/sequences.h"

namespace mhics::internal {
namespace {

using NodeKind = YamlNode::Kind;

constexpr NumberRange kHysteresisRange = {.min = 0, .max = kMaxScore};
constexpr NumberRange kMaxRulesRange = {.min = 10, .max = kMaxRules};

// The names that one list declares, and the earlier names that its entries claim.
struct Declared {
  NameList names;
  NameList earlier;
};

constexpr const char* kPerceptionForms =
    R"("bool", "number", a list of values or {bands: [...], cuts: [...]})";
constexpr const char* kMemoryForms = R"("bool" or a list of values)";

// Reads one file, in the order in which its parts depend on each other. For one thread.
class SpecReader {
 public:
  explicit SpecReader(const YamlTree& tree) : in_(tree) {}

  absl::StatusOr<ArchetypeSpec> Read(const YamlNode& root) && {
    if (root.null) in_.Fail(root, "the file is empty");
    if (root.kind != NodeKind::kMap) {
      in_.Fail(root, "an archetype is a map with the keys name, actions and motivations");
    }
    in_.AllowKeys(
        KeyOf({&root}),
        {"name", "extends", "resources", "perceptions", "target_perceptions", "memory", "timers",
         "actions", "motivations", "learning", "difficulty", "expire_after", "export_id"});
    spec_.name = in_.Name(in_.Require(root, "name", "an archetype"));
    spec_.export_id = in_.Name(Field(root, "export_id"));
    for (const YamlEntry item : in_.List(Field(root, "resources"), kMaxResources)) {
      spec_.resources.push_back(Declare(item, "resource", resources_));
    }
    ReadPerceptions(Field(root, "perceptions"), /*on_target=*/false);
    ReadPerceptions(Field(root, "target_perceptions"), /*on_target=*/true);
    ReadMemory(Field(root, "memory"));
    const std::span<const YamlEntry> actions = RequireSome(root, "actions", kMaxActions);
    for (const YamlEntry entry : actions) spec_.actions.push_back(ReadAction(entry));
    ReadSteps(actions);
    for (const YamlEntry entry : in_.Map(Field(root, "timers"), kMaxPerceptions)) ReadTimer(entry);

    ConditionReader conditions(in_, spec_);
    for (size_t i = 0; i < actions.size(); ++i) {
      ReadGuards(*actions[i].value, conditions, spec_.actions[i]);
    }
    ReadLearning(Field(root, "learning"));
    if (const YamlEntry difficulty = Field(root, "difficulty"); IsGiven(difficulty)) {
      in_.AllowKeys(difficulty, {"target"});
      spec_.difficulty_target = in_.Number(Field(*difficulty.value, "target"), kRate);
    }
    spec_.expire_after = in_.Number(Field(root, "expire_after"), {.min = 1, .max = kMaxExpiry});
    Declared motivations;
    for (const YamlEntry entry : RequireSome(root, "motivations", kMaxMotivations)) {
      spec_.motivations.push_back(ReadMotivation(entry, conditions, motivations));
    }
    if (!in_.ok()) return in_.status();
    return std::move(spec_);
  }

 private:
  std::span<const YamlEntry> RequireSome(const YamlNode& root, std::string_view key, size_t limit) {
    const YamlEntry entry = in_.Require(root, key, "an archetype");
    const std::span<const YamlEntry> entries = in_.Map(entry, limit);
    if (IsGiven(entry) && entries.empty()) {
      in_.Fail(*entry.key, Quoted(key) + " needs at least one entry");
    }
    return entries;
  }

  std::string Declare(YamlEntry entry, const std::string& kind, Declared& declared) {
    std::string name = in_.Name(entry);
    if (in_.ok() && !declared.names.Add(name)) {
      in_.Fail(*entry.value, absl::StrCat("repeated ", kind, " ", Quoted(name)));
    }
    return name;
  }

  std::string ReadWas(const YamlNode& map, Declared& declared) {
    const YamlEntry entry = Field(map, "was");
    std::string was = in_.Name(entry);
    if (!was.empty() && !declared.earlier.Add(was)) {
      in_.Fail(*entry.value, "two entries say that they were " + Quoted(was) +
                                 "; only one can inherit what was learned");
    }
    return was;
  }

  template <typename Spec, size_t kCount>
  void ReadNumbers(const YamlNode& map, const std::array<NumberSetting<Spec>, kCount>& settings,
                   Spec& spec) {
    for (const NumberSetting<Spec>& setting : settings) {
      double& value = spec.*setting.field;
      value = in_.Number(Field(map, setting.key), setting.range).value_or(value);
    }
  }

  // Memories and timers share their names with the NPC's own perceptions.
  PerceptionSpec& DeclarePerception(YamlEntry entry, bool on_target) {
    std::string name = Declare(KeyOf(entry), "perception", perceptions_[on_target ? 1 : 0]);
    if (!on_target && name.starts_with(kTargetPrefix)) {
      in_.Fail(*entry.key,
               "a perception's name cannot begin with \"target.\"; declare what an NPC knows of "
               "its targets under target_perceptions, without the prefix");
    }
    if (spec_.perceptions.size() + spec_.target_perceptions.size() == kMaxPerceptions) {
      in_.Fail(*entry.key, absl::StrCat("more than ", kMaxPerceptions,
                                        " perceptions and target perceptions together"));
    }
    return (on_target ? spec_.target_perceptions : spec_.perceptions)
        .emplace_back(PerceptionSpec{.name = std::move(name)});
  }

  PerceptionSpec& ReadPerception(YamlEntry entry, bool on_target, bool memory = false) {
    PerceptionSpec& perception = DeclarePerception(entry, on_target);
    perception.memory = memory;
    if (entry.value->kind == NodeKind::kMap) {
      ReadLongForm(entry, on_target, perception);
      perception.was = ReadWas(*entry.value, perceptions_[on_target ? 1 : 0]);
    } else if (entry.value->kind == NodeKind::kList) {
      ReadValues(entry, PerceptionKind::kValues, perception);
    } else {
      ReadType(entry, perception);
    }
    return perception;
  }

  void ReadPerceptions(YamlEntry section, bool on_target) {
    for (const YamlEntry entry : in_.Map(section, kMaxPerceptions))
      ReadPerception(entry, on_target);
  }

  void ReadMemory(YamlEntry section) {
    for (const YamlEntry entry : in_.Map(section, kMaxPerceptions)) {
      if (ReadPerception(entry, /*on_target=*/false, /*memory=*/true).is_number())
        in_.Expected(entry, kMemoryForms);
    }
  }

  void ReadTimer(YamlEntry entry) {
    PerceptionSpec& timer = DeclarePerception(entry, /*on_target=*/false);
    timer.kind = PerceptionKind::kTimer;
    in_.AllowKeys(entry, {"since", "was"});
    timer.was = ReadWas(*entry.value, perceptions_[0]);
    const YamlEntry since = in_.Require(*entry.value, "since", "a timer");
    if (!in_.ok()) return;
    if (absl::AsciiStrToLower(since.value->text) != kResetWord) {
      timer.action = in_.Lookup(since, actions_.names, "action");
    } else if (actions_.names.Find(since.value->text)) {
      in_.Fail(*since.value, Quoted(since.value->text) +
                                 " is ambiguous: it could be a frame's reset, or the action of "
                                 "that name; rename the action");
    }
  }

  void ReadType(YamlEntry entry, PerceptionSpec& perception) {
    const std::string type = absl::AsciiStrToLower(entry.value->text);
    if (type == "number") {
      perception.kind = PerceptionKind::kNumber;
      return;
    }
    if (type != "bool" && type != "boolean") {
      in_.Expected(entry, perception.memory ? kMemoryForms : kPerceptionForms);
    }
    perception.values = {{.name = "false"}, {.name = "true"}};
  }

  void ReadLongForm(YamlEntry entry, bool on_target, PerceptionSpec& perception) {
    in_.AllowKeys(entry, {"type", "values", "bands", "cuts", "hysteresis", "was"});
    const YamlNode& map = *entry.value;
    const YamlEntry type = Field(map, "type");
    const YamlEntry values = Field(map, "values");
    const YamlEntry bands = Field(map, "bands");
    const std::array forms = {type, values, bands};
    if (std::count_if(forms.begin(), forms.end(), IsGiven) != 1) {
      in_.Fail(map,
               "a perception needs exactly one of the keys \"type\", \"values\" and \"bands\"");
    } else if (IsGiven(bands)) {
      ReadValues(bands, PerceptionKind::kBands, perception);
      ReadCuts(map, on_target, perception);
    } else {
      for (const YamlEntry stray : {Field(map, "cuts"), Field(map, "hysteresis")}) {
        if (IsGiven(stray)) in_.Fail(*stray.key, Quoted(stray.key->text) + " needs \"bands\"");
      }
      if (IsGiven(type)) ReadType(type, perception);
      if (IsGiven(values)) ReadValues(values, PerceptionKind::kValues, perception);
    }
  }

  void ReadValues(YamlEntry list, PerceptionKind kind, PerceptionSpec& perception) {
    perception.kind = kind;
    Declared declared;
    for (const YamlEntry item : in_.List(list, kMaxValues)) {
      if (item.value->kind == NodeKind::kMap) {
        in_.AllowKeys(item, {"name", "was"});
        const YamlEntry name = in_.Require(*item.value, "name", "a renamed value");
        perception.values.push_back(
            {Declare(name, "value", declared), ReadWas(*item.value, declared)});
      } else {
        perception.values.push_back({.name = Declare(item, "value", declared)});
      }
    }
    if (perception.values.empty()) {
      in_.Fail(*list.value, Quoted(perception.name) + " needs at least one value");
    }
  }

  void ReadCuts(const YamlNode& map, bool on_target, PerceptionSpec& perception) {
    const YamlEntry cuts = in_.Require(map, "cuts", "a perception with bands");
    const std::vector<YamlEntry> items = in_.List(cuts);
    if (in_.ok() && items.size() + 1 != perception.values.size()) {
      in_.Fail(*cuts.value, absl::StrCat("\"cuts\" needs one number fewer than there are bands: ",
                                         perception.values.size() - 1, ", not ", items.size()));
    }
    for (const YamlEntry item : items) {
      const double cut = in_.Number(item, kCutRange).value_or(0);
      if (!perception.cuts.empty() && cut <= perception.cuts.back()) {
        in_.Fail(*item.value, absl::StrCat("cuts must ascend, but ", FormatNumber(cut), " follows ",
                                           FormatNumber(perception.cuts.back())));
      }
      perception.cuts.push_back(cut);
    }
    const YamlEntry hysteresis = Field(map, "hysteresis");
    perception.hysteresis = in_.Number(hysteresis, kHysteresisRange).value_or(0);
    if (on_target && perception.hysteresis != 0) {
      in_.Fail(*hysteresis.key,
               "a target perception cannot have hysteresis, as nothing about a target carries "
               "over from one frame to the next");
    }
  }

  ActionSpec ReadAction(YamlEntry entry) {
    ActionSpec action{.name = Declare(KeyOf(entry), "action", actions_)};
    in_.AllowKeys(entry, {"uses", "target", "never", "commit", "cooldown", "requires", "timeout",
                          "steps", "sets", "explore", "persistence", "was"});
    const YamlNode& map = *entry.value;
    action.was = ReadWas(map, actions_);
    for (const YamlEntry item : in_.List(Field(map, "uses"))) {
      const std::optional<int> resource = in_.Lookup(item, resources_.names, "resource");
      if (!resource) break;
      if (std::find(action.uses.begin(), action.uses.end(), *resource) != action.uses.end()) {
        in_.Fail(*item.value, "repeated resource " + Quoted(item.value->text));
      }
      action.uses.push_back(*resource);
    }
    action.takes_target = in_.Bool(Field(map, "target")).value_or(false);
    ReadNumbers(map, kActionNumbers, action);
    in_.Choice(Field(map, "explore"), kExploreWords, action.explore);
    return action;
  }

  void ReadSteps(std::span<const YamlEntry> actions) {
    for (size_t i = 0; i < actions.size(); ++i) {
      const YamlEntry steps = Field(*actions[i].value, "steps");
      for (const YamlEntry item : in_.List(steps, kMaxSteps)) {
        spec_.actions[i].steps.push_back(in_.Lookup(item, actions_.names, "action").value_or(0));
      }
      if (steps.key != nullptr && spec_.actions[i].steps.empty()) {
        in_.Fail(*steps.key, "a sequence needs at least one step");
      }
    }
    if (const std::vector<int> cycle = FindStepCycle(spec_.actions); !cycle.empty()) {
      std::string path;
      for (const int action : cycle) path += Quoted(spec_.actions[action].name) + " -> ";
      in_.Fail(*Field(*actions[cycle.front()].value, "steps").key,
               "these steps form a cycle, which could never finish: " + path +
                   Quoted(spec_.actions[cycle.front()].name));
    }
    InheritFromSteps(spec_.actions);
  }

  void ReadGuards(const YamlNode& map, ConditionReader& conditions, ActionSpec& action) {
    action.required = conditions.Read(Field(map, "requires"), action);
    for (const YamlEntry item : in_.List(Field(map, "never"), kMaxRules)) {
      // A leftover dash would otherwise forbid the action altogether.
      if (item.value->null) in_.Expected(item, "conditions, {perception: value},");
      action.never.push_back(conditions.Read(item, action));
    }
    action.sets = conditions.ReadSets(Field(map, "sets"));
  }

  MotivationSpec ReadMotivation(YamlEntry entry, ConditionReader& conditions, Declared& declared) {
    MotivationSpec motivation{.name = Declare(KeyOf(entry), "motivation", declared)};
    in_.AllowKeys(entry, {"signal", "personality", "rules", "was"});
    const YamlNode& map = *entry.value;
    motivation.was = ReadWas(map, declared);
    const YamlEntry signal = Field(map, "signal");
    if (!IsGiven(signal)) {
      in_.Fail(*entry.key, "the motivation " + Quoted(motivation.name) +
                               " needs the key \"signal\": score or need");
    }
    in_.Choice(signal, kSignalWords, motivation.signal);
    motivation.personality =
        in_.Number(Field(map, "personality"), kZeroOrMore).value_or(motivation.personality);
    for (const YamlEntry item : in_.List(Field(map, "rules"), kMaxRules)) {
      motivation.rules.push_back(ReadRule(item, conditions));
    }
    return motivation;
  }

  RuleSpec ReadRule(YamlEntry entry, ConditionReader& conditions) {
    in_.AllowKeys(entry, {"when", "do", "name", "strength", "priority", "pick", "origin",
                          "fallback", "prior"});
    const YamlNode& map = *entry.value;
    const std::optional<int> action =
        in_.Lookup(in_.Require(map, "do", "a rule"), actions_.names, "action");
    if (!action) return {};
    RuleSpec rule{.name = in_.Name(Field(map, "name")),
                  .when = conditions.Read(Field(map, "when"), spec_.actions[*action]),
                  .action = *action,
                  .strength = in_.Number(Field(map, "strength"), kAnySetting),
                  .priority = in_.WholeNumber(Field(map, "priority"), kAnySetting).value_or(0),
                  .prior = in_.Number(Field(map, "prior"), kRate)};
    conditions.ReadPick(Field(map, "pick"), rule);
    in_.Choice(Field(map, "origin"), kOriginWords, rule.origin);
    const YamlEntry fallback = Field(map, "fallback");
    rule.fallback = in_.Bool(fallback).value_or(false);
    if (rule.fallback && rule.origin != Origin::kDiscovered) {
      in_.Fail(*fallback.key, "only a rule with origin: discovered can be a fallback");
    }
    if (rule.origin != Origin::kAuthored && (rule.priority != 0 || rule.prior)) {
      in_.Fail(map, "a rule with origin: discovered cannot have a priority or a prior");
    }
    return rule;
  }

  void ReadLearning(YamlEntry entry) {
    if (!IsGiven(entry)) return;
    in_.AllowKeys(entry, {"learner", "mode", "explore", "exploration", "horizon", "max_gap",
                          "max_rules", "control_group", "trials", "paper"});
    const YamlNode& map = *entry.value;
    LearningSpec& learning = spec_.learning;
    in_.Choice(Field(map, "learner"), LearnerWords(), learning.learner);
    in_.Choice(Field(map, "mode"), kModeWords, learning.mode);
    ReadNumbers(map, kLearningNumbers, learning);
    in_.Choice(Field(map, "explore"), kExploreWords, learning.explore);
    learning.max_rules =
        in_.WholeNumber(Field(map, "max_rules"), kMaxRulesRange).value_or(learning.max_rules);
    learning.trials = in_.Number(Field(map, "trials"), kRate);
    ReadPaper(Field(map, "paper"), learning.paper);
  }

  void ReadPaper(YamlEntry entry, PaperSettings& paper) {
    if (!IsGiven(entry)) return;
    std::vector<std::string_view> keys = {"reward", "slope_from", "compromise"};
    for (const auto& setting : kPaperNumbers) keys.push_back(setting.key);
    in_.AllowKeys(entry, keys);
    const YamlNode& map = *entry.value;
    ReadNumbers(map, kPaperNumbers, paper);
    in_.Choice(Field(map, "reward"), kRewardWords, paper.reward);
    in_.Choice(Field(map, "slope_from"), kSlopeFromWords, paper.slope_from);
    in_.Choice(Field(map, "compromise"), kCompromiseWords, paper.compromise);
  }

  YamlReader in_;
  ArchetypeSpec spec_;
  Declared resources_;
  Declared actions_;
  std::array<Declared, 2> perceptions_;  // The NPC's own, then its targets'.
};

// The NPC's own perceptions come from three sections in turn.
YamlEntry OwnDeclaration(const YamlNode& root, size_t position) {
  for (const char* name : {"perceptions", "memory", "timers"}) {
    const YamlEntry section = Field(root, name);
    if (!IsGiven(section)) continue;
    if (position < section.value->entries.size()) return section.value->entries[position];
    position -= section.value->entries.size();
  }
  return KeyOf({&root});
}

}  // namespace

absl::StatusOr<ArchetypeSpec> ReadArchetypeSpec(const YamlTree& tree) {
  return SpecReader(tree).Read(tree.root());
}

size_t SubjectOffset(const YamlTree& tree, const ArchetypeWarning& warning) {
  const auto declaration = [&](std::string_view section) {
    return Field(tree.root(), section).value->entries[warning.index];
  };
  switch (warning.subject) {
    case ArchetypeWarning::Subject::kPerception:
      return OwnDeclaration(tree.root(), warning.index).key->offset;
    case ArchetypeWarning::Subject::kTargetPerception:
      return declaration("target_perceptions").key->offset;
    case ArchetypeWarning::Subject::kAction:
      return declaration("actions").key->offset;
    case ArchetypeWarning::Subject::kRule:
      return Field(*declaration("motivations").value, "rules").value->items[warning.rule]->offset;
  }
  return 0;
}

}  // namespace mhics::internal
