#include "mhics/codec/archetype_proto.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"

namespace mhics {
namespace {

using google::protobuf::RepeatedPtrField;

constexpr uint32_t kFormatVersion = 1;

// Each of the proto's enums lists the engine's values in the same order, after "unspecified".
template <typename ProtoEnum, typename Enum>
constexpr ProtoEnum ToProto(Enum value) {
  return static_cast<ProtoEnum>(static_cast<int>(value) + 1);
}

void WriteConditions(const Conditions& conditions, RepeatedPtrField<v1::ConditionSpec>& protos) {
  for (const Condition& condition : conditions) {
    v1::ConditionSpec& proto = *protos.Add();
    proto.set_on_target(condition.on_target);
    proto.set_perception(condition.perception);
    proto.mutable_values()->Assign(condition.values.begin(), condition.values.end());
  }
}

void Write(const PerceptionSpec& perception, v1::PerceptionSpec& proto) {
  proto.set_name(perception.name);
  proto.set_was(perception.was);
  proto.set_kind(ToProto<v1::PerceptionSpec::Kind>(perception.kind));
  for (const ValueSpec& value : perception.values) {
    v1::PerceptionSpec::Value& added = *proto.add_values();
    added.set_name(value.name);
    added.set_was(value.was);
  }
  proto.mutable_cuts()->Assign(perception.cuts.begin(), perception.cuts.end());
  proto.set_hysteresis(perception.hysteresis);
  proto.set_memory(perception.memory);
  proto.set_number(perception.number);
  if (perception.action) proto.set_action(*perception.action);
  proto.set_highest(perception.highest);
  WriteConditions(perception.among, *proto.mutable_among());
}

void Write(const ActionSpec& action, v1::ActionSpec& proto) {
  proto.set_name(action.name);
  proto.set_was(action.was);
  proto.mutable_uses()->Assign(action.uses.begin(), action.uses.end());
  proto.set_takes_target(action.takes_target);
  for (const Conditions& never : action.never) {
    WriteConditions(never, *proto.add_never()->mutable_conditions());
  }
  proto.set_commit(action.commit);
  proto.set_cooldown(action.cooldown);
  proto.set_persistence(action.persistence);
  WriteConditions(action.required, *proto.mutable_required());
  proto.set_timeout(action.timeout);
  proto.mutable_steps()->Assign(action.steps.begin(), action.steps.end());
  for (const Assignment& assignment : action.sets) {
    v1::ActionSpec::Assignment& added = *proto.add_sets();
    added.set_perception(assignment.perception);
    added.set_value(assignment.value);
  }
  if (action.explore) proto.set_explore(ToProto<v1::Explore>(*action.explore));
}

void Write(const MotivationSpec& motivation, v1::MotivationSpec& proto) {
  proto.set_name(motivation.name);
  proto.set_was(motivation.was);
  proto.set_signal(ToProto<v1::MotivationSpec::Signal>(motivation.signal));
  proto.set_personality(motivation.personality);
  for (const RuleSpec& rule : motivation.rules) {
    v1::RuleSpec& added = *proto.add_rules();
    added.set_name(rule.name);
    WriteConditions(rule.when, *added.mutable_when());
    added.set_action(rule.action);
    if (rule.strength) added.set_strength(*rule.strength);
    added.set_origin(ToProto<v1::RuleSpec::Origin>(rule.origin));
    added.set_fallback(rule.fallback);
    added.set_priority(rule.priority);
    if (rule.prior) added.set_prior(*rule.prior);
  }
}

// Defaults are written out too, so that a stored archetype keeps its meaning if they change.
void Write(const LearningSpec& learning, v1::LearningSpec& proto) {
  proto.set_learner(ToProto<v1::LearningSpec::Learner>(learning.learner));
  proto.set_mode(ToProto<v1::LearningSpec::Mode>(learning.mode));
  proto.set_exploration(learning.exploration);
  proto.set_horizon(learning.horizon);
  proto.set_max_gap(learning.max_gap);
  proto.set_max_rules(learning.max_rules);
  proto.set_control_group(learning.control_group);
  if (learning.trials) proto.set_trials(*learning.trials);
  if (learning.explore) proto.set_explore(ToProto<v1::Explore>(*learning.explore));
  v1::PaperSettings& paper = *proto.mutable_paper();
  paper.set_learning_rate(learning.paper.learning_rate);
  paper.set_eval_rate(learning.paper.eval_rate);
  paper.set_initial_eval(learning.paper.initial_eval);
  paper.set_min_eval(learning.paper.min_eval);
  paper.set_initial_strength(learning.paper.initial_strength);
  paper.set_covering_strength(learning.paper.covering_strength);
  paper.set_noise(learning.paper.noise);
  paper.set_noise_hold(learning.paper.noise_hold);
  paper.set_reward(ToProto<v1::PaperSettings::Reward>(learning.paper.reward));
  paper.set_slope_from(ToProto<v1::PaperSettings::SlopeFrom>(learning.paper.slope_from));
  paper.set_compromise(ToProto<v1::PaperSettings::Compromise>(learning.paper.compromise));
}

Conditions ReadConditions(const RepeatedPtrField<v1::ConditionSpec>& protos) {
  Conditions conditions;
  for (const v1::ConditionSpec& proto : protos) {
    conditions.push_back({.on_target = proto.on_target(),
                          .perception = proto.perception(),
                          .values = {proto.values().begin(), proto.values().end()}});
  }
  return conditions;
}

// Reads the messages that hold enums, and keeps the first enum that it cannot read. Every other
// fault is left to Archetype::Create. For one thread.
class ProtoReader {
 public:
  const absl::Status& status() const { return status_; }

  PerceptionSpec Read(const v1::PerceptionSpec& proto) {
    PerceptionSpec perception{.name = proto.name(),
                              .was = proto.was(),
                              .cuts = {proto.cuts().begin(), proto.cuts().end()},
                              .hysteresis = proto.hysteresis(),
                              .memory = proto.memory(),
                              .number = proto.number(),
                              .highest = proto.highest(),
                              .among = ReadConditions(proto.among())};
    if (proto.has_action()) perception.action = proto.action();
    Required(proto.kind(), v1::PerceptionSpec::Kind_MAX, "kind of " + Quoted(proto.name()),
             perception.kind);
    for (const v1::PerceptionSpec::Value& value : proto.values()) {
      perception.values.push_back({.name = value.name(), .was = value.was()});
    }
    return perception;
  }

  ActionSpec Read(const v1::ActionSpec& proto) {
    ActionSpec action{.name = proto.name(),
                      .was = proto.was(),
                      .uses = {proto.uses().begin(), proto.uses().end()},
                      .takes_target = proto.takes_target(),
                      .commit = proto.commit(),
                      .cooldown = proto.cooldown(),
                      .required = ReadConditions(proto.required()),
                      .timeout = proto.timeout(),
                      .steps = {proto.steps().begin(), proto.steps().end()},
                      .explore = Read(proto.explore()),
                      .persistence = proto.persistence()};
    for (const v1::ActionSpec::Never& never : proto.never()) {
      action.never.push_back(ReadConditions(never.conditions()));
    }
    for (const auto& set : proto.sets()) action.sets.push_back({set.perception(), set.value()});
    return action;
  }

  MotivationSpec Read(const v1::MotivationSpec& proto) {
    MotivationSpec motivation{.name = proto.name(), .was = proto.was()};
    Required(proto.signal(), v1::MotivationSpec::Signal_MAX, "signal of " + Quoted(proto.name()),
             motivation.signal);
    if (proto.has_personality()) motivation.personality = proto.personality();
    for (const v1::RuleSpec& stored : proto.rules()) {
      RuleSpec rule{.name = stored.name(),
                    .when = ReadConditions(stored.when()),
                    .action = stored.action(),
                    .fallback = stored.fallback(),
                    .priority = stored.priority()};
      if (stored.has_prior()) rule.prior = stored.prior();
      if (stored.has_strength()) rule.strength = stored.strength();
      Optional(stored.origin(), v1::RuleSpec::Origin_MAX, "origin of a rule", rule.origin);
      motivation.rules.push_back(std::move(rule));
    }
    return motivation;
  }

  LearningSpec Read(const v1::LearningSpec& proto) {
    LearningSpec learning{.paper = Read(proto.paper())};
    Optional(proto.learner(), v1::LearningSpec::Learner_MAX, "learner", learning.learner);
    Optional(proto.mode(), v1::LearningSpec::Mode_MAX, "mode", learning.mode);
    if (proto.has_exploration()) learning.exploration = proto.exploration();
    if (proto.has_horizon()) learning.horizon = proto.horizon();
    if (proto.has_max_gap()) learning.max_gap = proto.max_gap();
    if (proto.has_max_rules()) learning.max_rules = proto.max_rules();
    learning.control_group = proto.control_group();
    if (proto.has_trials()) learning.trials = proto.trials();
    learning.explore = Read(proto.explore());
    return learning;
  }

 private:
  std::optional<Explore> Read(v1::Explore proto) {
    std::optional<Explore> explore;
    if (proto != v1::EXPLORE_UNSPECIFIED)
      Required(proto, v1::Explore_MAX, "explore", explore.emplace());
    return explore;
  }

  PaperSettings Read(const v1::PaperSettings& proto) {
    PaperSettings paper;
    if (proto.has_learning_rate()) paper.learning_rate = proto.learning_rate();
    if (proto.has_eval_rate()) paper.eval_rate = proto.eval_rate();
    if (proto.has_initial_eval()) paper.initial_eval = proto.initial_eval();
    if (proto.has_min_eval()) paper.min_eval = proto.min_eval();
    if (proto.has_initial_strength()) paper.initial_strength = proto.initial_strength();
    if (proto.has_covering_strength()) paper.covering_strength = proto.covering_strength();
    if (proto.has_noise()) paper.noise = proto.noise();
    if (proto.has_noise_hold()) paper.noise_hold = proto.noise_hold();
    Optional(proto.reward(), v1::PaperSettings::Reward_MAX, "reward", paper.reward);
    Optional(proto.slope_from(), v1::PaperSettings::SlopeFrom_MAX, "slope_from", paper.slope_from);
    Optional(proto.compromise(), v1::PaperSettings::Compromise_MAX, "compromise", paper.compromise);
    return paper;
  }

  template <typename Enum>
  void Required(int number, int highest, const std::string& what, Enum& value) {
    if (number >= 1 && number <= highest) {
      value = static_cast<Enum>(number - 1);
    } else {
      status_.Update(absl::InvalidArgumentError(
          absl::StrCat("the ", what, " is ", number, ", but must be from 1 to ", highest)));
    }
  }

  template <typename Enum>
  void Optional(int number, int highest, const std::string& what, Enum& value) {
    if (number != 0) Required(number, highest, what, value);
  }

  absl::Status status_;
};

}  // namespace

v1::LearningSpec::Mode ModeToProto(Mode mode) { return ToProto<v1::LearningSpec::Mode>(mode); }

v1::Archetype ArchetypeToProto(const Archetype& archetype) {
  const ArchetypeSpec& spec = archetype.spec();
  v1::Archetype proto;
  proto.set_name(spec.name);
  proto.set_format_version(kFormatVersion);
  proto.mutable_resources()->Assign(spec.resources.begin(), spec.resources.end());
  for (const PerceptionSpec& own : spec.perceptions) Write(own, *proto.add_perceptions());
  for (const PerceptionSpec& of_target : spec.target_perceptions) {
    Write(of_target, *proto.add_target_perceptions());
  }
  for (const ActionSpec& action : spec.actions) Write(action, *proto.add_actions());
  for (const MotivationSpec& motivation : spec.motivations) {
    Write(motivation, *proto.add_motivations());
  }
  Write(spec.learning, *proto.mutable_learning());
  if (spec.expire_after) proto.set_expire_after(*spec.expire_after);
  if (spec.difficulty_target) proto.set_difficulty_target(*spec.difficulty_target);
  proto.set_export_id(spec.export_id);
  proto.set_extends(spec.extends);
  proto.set_overrides(spec.overrides);
  return proto;
}

absl::StatusOr<std::shared_ptr<const Archetype>> ArchetypeFromProto(const v1::Archetype& proto) {
  if (proto.format_version() > kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrCat(
        "archetype ", Quoted(proto.name()), " is in format ", proto.format_version(),
        ", but this program reads up to format ", kFormatVersion, "; use a newer mhics"));
  }
  ProtoReader reader;
  ArchetypeSpec spec{.name = proto.name(),
                     .resources = {proto.resources().begin(), proto.resources().end()},
                     .learning = reader.Read(proto.learning()),
                     .export_id = proto.export_id(),
                     .extends = proto.extends(),
                     .overrides = proto.overrides()};
  if (proto.has_expire_after()) spec.expire_after = proto.expire_after();
  if (proto.has_difficulty_target()) spec.difficulty_target = proto.difficulty_target();
  for (const auto& own : proto.perceptions()) spec.perceptions.push_back(reader.Read(own));
  for (const auto& of_target : proto.target_perceptions()) {
    spec.target_perceptions.push_back(reader.Read(of_target));
  }
  for (const auto& action : proto.actions()) spec.actions.push_back(reader.Read(action));
  for (const auto& motivation : proto.motivations()) {
    spec.motivations.push_back(reader.Read(motivation));
  }
  if (!reader.status().ok()) return reader.status();
  return Archetype::Create(std::move(spec));
}

}  // namespace mhics
