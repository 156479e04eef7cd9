#include "mhics/codec/explanation_proto.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/text.h"

namespace mhics {
namespace {

using Message = v1::Explanation;
using Option = Explanation::Option;
using Verdict = Explanation::Verdict;

constexpr size_t kMaxTextBytes = 1000;
constexpr int kMaxNeverSent = 16;

// The archetype's limits keep everything else, the chosen options included, below 1.85 MiB.
constexpr size_t kTargetBytes = size_t{256} << 10;
constexpr size_t kOptionBytes = size_t{384} << 10;
constexpr size_t kRuleBytes = size_t{512} << 10;

// The bytes left for one part of the message. Once an entry does not fit, no later one does, so
// what is kept is always the head of its list.
class ByteBudget {
 public:
  explicit ByteBudget(size_t bytes) : left_(bytes) {}

  bool full() const { return left_ == 0; }

  bool Take(const google::protobuf::Message& entry) {
    constexpr size_t kTagAndLength = 6;
    const size_t bytes = entry.ByteSizeLong() + kTagAndLength;
    left_ -= std::min(left_, bytes);
    return !full();
  }

 private:
  size_t left_;
};

std::string Shortened(std::string text) {
  if (text.size() <= kMaxTextBytes) return text;
  size_t end = kMaxTextBytes;
  while ((static_cast<unsigned char>(text[end]) & 0xC0) == 0x80) --end;  // Within a character.
  text.resize(end);
  return text + "...";
}

Message::Verdict VerdictToProto(Verdict verdict) {
  switch (verdict) {
    case Verdict::kChosen:
      return Message::VERDICT_CHOSEN;
    case Verdict::kOutbid:
      return Message::VERDICT_OUTBID;
    case Verdict::kNever:
      return Message::VERDICT_NEVER;
    case Verdict::kUnavailable:
      return Message::VERDICT_UNAVAILABLE;
    case Verdict::kCooldown:
      return Message::VERDICT_COOLDOWN;
    case Verdict::kOutsideRules:
      return Message::VERDICT_OUTSIDE_RULES;
    case Verdict::kRequires:
      return Message::VERDICT_REQUIRES;
    case Verdict::kBackoff:
      return Message::VERDICT_BACKOFF;
    case Verdict::kFirstStep:
      return Message::VERDICT_FIRST_STEP;
    case Verdict::kUnproposed:
      break;
  }
  return Message::VERDICT_UNPROPOSED;
}

Message::Origin OriginOf(const RuleSpec& rule) {
  if (rule.origin == Origin::kAuthored) return Message::ORIGIN_AUTHORED;
  return rule.when.empty() ? Message::ORIGIN_COVERING : Message::ORIGIN_DISCOVERED;
}

void WritePerceptions(const Explanation::Values& values, const Explanation::Numbers& numbers,
                      const std::vector<PerceptionSpec>& specs,
                      google::protobuf::RepeatedPtrField<Message::Perception>& perceptions) {
  for (size_t position = 0; position < specs.size() && !specs[position].is_derived(); ++position) {
    const PerceptionSpec& spec = specs[position];
    Message::Perception& perception = *perceptions.Add();
    perception.set_name(spec.name);
    perception.set_kept(!spec.is_sent());
    perception.set_timer(spec.kind == PerceptionKind::kTimer);
    const std::optional<int> value = values[position];
    if (value) perception.set_value(spec.values[*value].name);
    const std::optional<double> number = numbers[position];
    if (!number) continue;
    if (std::isfinite(*number)) perception.set_number(*number);
    // A timer is the difference of two clock readings, whose last digits mean nothing.
    const std::string text = std::isinf(*number) ? "never"
                             : spec.is_sent()    ? FormatNumber(*number)
                                                 : absl::StrCat(*number);
    perception.set_value(spec.kind == PerceptionKind::kBands
                             ? absl::StrCat(perception.value(), " (", text, ")")
                             : text);
  }
}

void WriteCompromise(const Option& option, Message::Compromise& compromise) {
  compromise.set_pareto(option.pareto);
  compromise.set_distance(option.distance);
  compromise.set_authored_bonus(option.authored_bonus);
  compromise.set_running_bonus(option.running_bonus);
  compromise.set_executable_intensity(option.executable_intensity);
  compromise.set_noise(option.noise);
  compromise.set_total(option.executable_intensity + option.noise);
}

void WriteMotivation(const MotivationSpec& spec, const Explanation::Motivation& motivation,
                     Message::Motivation& message) {
  message.set_name(spec.name);
  message.set_personality(motivation.personality);
  message.set_intensity(motivation.intensity);
  message.set_weight(motivation.weight);
  message.set_zenith(motivation.zenith);
  if (motivation.own && spec.signal == Signal::kNeed) message.set_need(*motivation.own);
  if (motivation.own && spec.signal != Signal::kNeed) message.set_own(*motivation.own);
  if (motivation.rival) message.set_rival(*motivation.rival);
}

class Writer {
 public:
  Writer(const Explanation& explanation, const Archetype& archetype)
      : explanation_(explanation),
        archetype_(archetype),
        spec_(archetype.spec()),
        order_(explanation.options.size()),
        places_(explanation.options.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::stable_partition(order_.begin(), order_.end(), [&](int option) {
      return explanation.options[option].verdict == Verdict::kChosen;
    });
    for (size_t place = 0; place < order_.size(); ++place) places_[order_[place]] = place;
  }

  Message Write(std::span<const ActionRef> running) const {
    Message message;
    message.set_archetype(spec_.name);
    message.set_time(explanation_.time);
    message.set_mode(ModeToProto(explanation_.mode));
    message.set_exploration(explanation_.exploration);
    message.set_baseline(explanation_.baseline);
    if (explanation_.watching) {
      message.add_notes("The game's own AI is in charge: this is what the brain would have done.");
    }
    if (explanation_.in_rollout) message.add_notes("It plays by the trained brain of a rollout.");
    if (explanation_.in_control_group) {
      message.add_notes("It is in the control group, and plays frozen by the archetype's rules.");
    }
    if (explanation_.skill < 1) {
      message.add_notes(absl::StrCat(
          "It plays at a skill of ", FormatNumber(std::round(100 * explanation_.skill) / 100),
          explanation_.lapsed ? ", and has a lapse, which shows as noise." : "."));
    }
    if (explanation_.clock_fault) message.set_clock_warning(ClockWarning(archetype_));
    WritePerceptions(explanation_.perceptions, explanation_.numbers, spec_.perceptions,
                     *message.mutable_perceptions());
    WriteTargets(message);
    for (size_t m = 0; m < spec_.motivations.size(); ++m) {
      WriteMotivation(spec_.motivations[m], explanation_.motivations[m],
                      *message.add_motivations());
    }
    WriteOptions(message);
    for (size_t position = 0; position < spec_.resources.size(); ++position) {
      Message::Resource& resource = *message.add_resources();
      resource.set_name(spec_.resources[position]);
      if (const auto holder = explanation_.holders[position]) resource.set_holder(places_[*holder]);
    }
    for (const ActionRef& action : running) WriteAction(action, *message.add_running());
    return message;
  }

 private:
  void WriteAction(const ActionRef& action, v1::ActionRef& message) const {
    message.set_action(spec_.actions[action.action].name);
    if (action.target) message.set_target(*action.target);
  }

  void WriteTargets(Message& message) const {
    ByteBudget budget(kTargetBytes);
    for (const Explanation::Target& target : explanation_.targets) {
      Message::Target entry;
      entry.set_id(target.id);
      WritePerceptions(target.perceptions, target.numbers, spec_.target_perceptions,
                       *entry.mutable_perceptions());
      if (!budget.Take(entry)) break;
      *message.add_targets() = std::move(entry);
    }
    message.set_omitted_targets(explanation_.targets.size() - message.targets_size());
  }

  void WriteOptions(Message& message) const {
    ByteBudget budget(kOptionBytes);
    ByteBudget rule_budget(kRuleBytes);
    for (const int position : order_) {
      const Option& option = explanation_.options[position];
      Message::Option entry = OptionToProto(option);
      if (option.verdict != Verdict::kChosen && !budget.Take(entry)) break;
      WriteRules(option, rule_budget, entry);
      *message.add_options() = std::move(entry);
    }
    message.set_omitted_options(order_.size() - message.options_size());
  }

  Message::Option OptionToProto(const Option& option) const {
    Message::Option entry;
    if (option.action) WriteAction(*option.action, *entry.mutable_action());
    for (const int resource : option.resources) entry.add_resources(spec_.resources[resource]);
    entry.set_verdict(VerdictToProto(option.verdict));
    entry.set_running(option.running);
    entry.set_committed(option.committed);
    entry.set_midway(option.midway);
    entry.set_priority(option.priority);
    if (option.step) WriteAction(*option.step, *entry.mutable_step());
    if (option.verdict == Verdict::kRequires && option.action)
      entry.set_unmet(Unmet(*option.action));
    for (const Explanation::Support& support : option.support) {
      entry.add_activation_intensities(support.activation_intensity);
    }
    if (option.verdict == Verdict::kChosen || option.verdict == Verdict::kOutbid) {
      WriteCompromise(option, *entry.mutable_compromise());
    }
    if (option.outbid_by) entry.set_outbid_by(places_[*option.outbid_by]);
    if (option.verdict == Verdict::kNever && option.action) WriteNever(*option.action, entry);
    return entry;
  }

  void WriteRules(const Option& option, ByteBudget& budget, Message::Option& entry) const {
    struct Vote {
      size_t motivation;
      const RuleSpec* rule;
      double size;
    };
    std::vector<Vote> votes;
    for (size_t m = 0; m < option.support.size(); ++m) {
      for (const LearnedRule& learned : option.support[m].rules) {
        const double vote = explanation_.motivations[m].weight * learned.rule.strength.value_or(0);
        votes.push_back({m, &learned.rule, std::abs(vote)});
      }
    }
    std::ranges::stable_sort(votes, std::greater(), &Vote::size);
    for (const Vote& vote : votes) {
      if (budget.full()) break;
      Message::Rule rule;
      rule.set_motivation(spec_.motivations[vote.motivation].name);
      rule.set_when(Shortened(archetype_.Describe(vote.rule->when)));
      rule.set_name(vote.rule->name);
      rule.set_strength(vote.rule->strength.value_or(0));
      rule.set_origin(OriginOf(*vote.rule));
      rule.set_priority(vote.rule->priority);
      if (budget.Take(rule)) *entry.add_rules() = std::move(rule);
    }
    entry.set_omitted_rules(votes.size() - entry.rules_size());
  }

  std::optional<int> ValueOf(const Condition& condition, const ActionRef& action) const {
    if (!condition.on_target) return explanation_.perceptions[condition.perception];
    const auto target =
        std::ranges::find(explanation_.targets, action.target, &Explanation::Target::id);
    if (target == explanation_.targets.end()) return std::nullopt;
    return target->perceptions[condition.perception];
  }

  std::string Unmet(const ActionRef& action) const {
    Conditions unmet = spec_.actions[action.action].required;
    std::erase_if(unmet, [&](const Condition& condition) {
      return std::ranges::binary_search(condition.values, ValueOf(condition, action).value_or(-1));
    });
    return Shortened(archetype_.Describe(unmet));
  }

  void WriteNever(const ActionRef& action, Message::Option& entry) const {
    const std::vector<Conditions>& clauses = spec_.actions[action.action].never;
    for (size_t clause = 0; clause < clauses.size(); ++clause) {
      const bool holds = std::ranges::all_of(clauses[clause], [&](const Condition& condition) {
        const std::optional<int> value = ValueOf(condition, action);
        return !value || std::ranges::binary_search(condition.values, *value);
      });
      if (!holds) continue;
      Message::Never never;
      never.set_clause(clause);
      never.set_when(Shortened(archetype_.Describe(clauses[clause])));
      for (const Condition& condition : clauses[clause]) {
        if (ValueOf(condition, action) || never.never_sent_size() == kMaxNeverSent) continue;
        never.add_never_sent(condition.on_target
                                 ? "target." + spec_.target_perceptions[condition.perception].name
                                 : spec_.perceptions[condition.perception].name);
      }
      const bool certain = never.never_sent().empty();
      if (certain || !entry.has_never()) *entry.mutable_never() = std::move(never);
      if (certain) return;
    }
  }

  const Explanation& explanation_;
  const Archetype& archetype_;
  const ArchetypeSpec& spec_;
  std::vector<int> order_;        // The options as the message lists them.
  std::vector<uint32_t> places_;  // Its inverse.
};

}  // namespace

v1::Explanation ExplanationToProto(const Explanation& explanation, const Archetype& archetype,
                                   std::span<const ActionRef> running) {
  return Writer(explanation, archetype).Write(running);
}

std::string ClockWarning(const Archetype& archetype) {
  return absl::StrCat("NPCs of ", Quoted(archetype.name()),
                      " learn nothing while their time jumps in frame after frame, backwards or by "
                      "more than max_gap (",
                      archetype.spec().learning.max_gap,
                      " s); give time in seconds, not milliseconds, or raise max_gap");
}

absl::StatusOr<v1::Explanation> ExplainByName(const Brain& brain, const Member* member) {
  const std::optional<Explanation> explanation =
      member != nullptr ? Explain(brain, *member) : Explain(brain);
  if (!explanation) {
    return absl::FailedPreconditionError(
        "this brain has had no frame of its own, so there is no decision to explain; "
        "if it is shared, explain one of its members");
  }
  return ExplanationToProto(*explanation, *brain.archetype(),
                            member != nullptr ? member->running() : brain.running());
}

}  // namespace mhics
