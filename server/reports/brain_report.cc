#include "mhics/server/reports/brain_report.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "mhics/codec/agreement_proto.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/engine/last_input.h"
#include "mhics/engine/population/trials.h"
#include "mhics/engine/standing.h"
#include "mhics/server/host/archetypes/rollout_slot.h"

namespace mhics {
namespace {

double Strength(const LearnedRule& learned) { return learned.rule.strength.value_or(0); }

double Influence(const LearnedRule& learned) { return std::abs(Strength(learned)) * learned.use; }

void ReportCondition(const Condition& condition, const ArchetypeSpec& spec,
                     v1::ConditionReport& report) {
  const PerceptionSpec& perception =
      (condition.on_target ? spec.target_perceptions : spec.perceptions)[condition.perception];
  report.set_perception(perception.name);
  report.set_on_target(condition.on_target);
  for (const int value : condition.values) report.add_values(perception.values[value].name);
}

void ReportRule(const LearnedRule& learned, const Archetype& archetype, v1::RuleReport& report) {
  const RuleSpec& rule = learned.rule;
  report.set_text(archetype.Describe(rule));
  report.set_name(rule.name);
  for (const Condition& condition : rule.when) {
    ReportCondition(condition, archetype.spec(), *report.add_when());
  }
  report.set_action(archetype.spec().actions[rule.action].name);
  report.set_strength(Strength(learned));
  report.set_origin(rule.origin == Origin::kAuthored ? v1::RuleSpec::ORIGIN_AUTHORED
                                                     : v1::RuleSpec::ORIGIN_DISCOVERED);
  report.set_fallback(rule.fallback);
  report.set_use(learned.use);
  report.set_influence(Influence(learned));
  report.set_eval(learned.eval);
  report.set_authored(learned.authored);
  report.set_learned(Strength(learned) - learned.authored);
  report.set_evidence(learned.evidence);
}

void ReportMotivation(const Brain& brain, int motivation, size_t top_rules,
                      v1::MotivationReport& report) {
  const Archetype& archetype = *brain.archetype();
  report.set_name(archetype.spec().motivations[motivation].name);
  report.set_personality(brain.personality(motivation));
  report.set_value(brain.motivation_value(motivation));
  report.set_intensity(brain.motivational_intensity(motivation));
  report.set_rule_count(brain.rule_count(motivation));
  if (const std::optional<Lead> lead = LeadOf(brain, motivation)) {
    report.mutable_lead()->set_learned(lead->learned);
    report.mutable_lead()->set_baseline(lead->baseline);
    report.mutable_lead()->set_error(lead->error);
    report.mutable_lead()->set_need(archetype.spec().motivations[motivation].signal ==
                                    Signal::kNeed);
  }

  std::vector<LearnedRule> rules = brain.Rules(motivation);
  std::stable_sort(rules.begin(), rules.end(), [](const LearnedRule& a, const LearnedRule& b) {
    return std::pair(Influence(a), std::abs(Strength(a))) >
           std::pair(Influence(b), std::abs(Strength(b)));
  });
  if (top_rules != 0 && rules.size() > top_rules) rules.resize(top_rules);
  for (const LearnedRule& rule : rules) ReportRule(rule, archetype, *report.add_rules());
}

void ReportFloor(const Standing& standing, v1::FloorReport& report) {
  report.set_stints(standing.stints);
  report.set_confidence(standing.confidence);
  report.set_baseline_share(standing.baseline_share);
  report.set_fallen(standing.fallen);
  report.set_fallbacks(standing.fallbacks);
  if (standing.fell_at) report.set_fell_at(*standing.fell_at);
}

void ReportTrials(const TrialStanding& standing, v1::TrialsReport& report) {
  report.set_share(standing.share);
  report.set_tried(standing.tried);
  report.set_racing(standing.racing);
  for (const Adoption& adoption : standing.adoptions) {
    v1::TrialsReport::Adoption& added = *report.add_adoptions();
    added.set_text(adoption.text);
    added.mutable_gains()->Add(adoption.gains.begin(), adoption.gains.end());
    added.set_evidence(adoption.evidence);
    added.set_retests(adoption.retests);
    added.set_line(adoption.line);
  }
}

void ReportDifficulty(double target, const DifficultyStanding& standing,
                      v1::DifficultyReport& report) {
  report.set_target(target);
  report.set_skill(standing.skill);
  report.set_outcomes(standing.outcomes);
  report.set_wins(standing.wins);
}

}  // namespace

v1::LearningSpec::Mode ReportMode(Mode mode) {
  switch (mode) {
    case Mode::kDiscover:
      return v1::LearningSpec::MODE_DISCOVER;
    case Mode::kTune:
      return v1::LearningSpec::MODE_TUNE;
    case Mode::kFrozen:
      return v1::LearningSpec::MODE_FROZEN;
  }
  return v1::LearningSpec::MODE_UNSPECIFIED;
}

v1::BrainSummary ReportSummary(const BrainSummary& summary, const Catalog& catalog) {
  v1::BrainSummary report;
  report.set_id(summary.id);
  if (const ArchetypeVersion* version = catalog.Find(summary.archetype_version)) {
    report.set_archetype(version->archetype->name());
  }
  report.set_archetype_version(summary.archetype_version);
  report.set_rule_count(summary.rule_count);
  if (summary.last_time) report.set_last_time(*summary.last_time);
  report.set_resident(summary.resident);
  report.set_attached(summary.attached);
  report.set_members(summary.members);
  if (!summary.node.empty()) report.set_node(summary.node);
  report.set_error(std::string(summary.fault.message()));
  return report;
}

absl::StatusOr<v1::ListBrainsResponse> ListBrains(Host& host,
                                                  const v1::ListBrainsRequest& request) {
  const size_t size = PageSize(request.page_size());
  ASSIGN_OR_RETURN(auto brains, BrainReader(host).List(
                                    {.prefix = request.prefix(), .archetype = request.archetype()},
                                    request.page_token(), size + 1, /*ask_other_nodes=*/true));
  v1::ListBrainsResponse response;
  if (brains.size() > size) {
    brains.pop_back();
    response.set_next_page_token(brains.back().id);
  }
  for (const BrainSummary& brain : brains) {
    *response.add_brains() = ReportSummary(brain, host.catalog());
  }
  return response;
}

v1::GetBrainResponse ReportBrain(const InspectedBrain& inspected, const Catalog& catalog,
                                 size_t top_rules) {
  const Brain& brain = inspected.brain;
  const ArchetypeSpec& spec = brain.archetype()->spec();
  v1::GetBrainResponse report;
  *report.mutable_summary() = ReportSummary(inspected.summary, catalog);
  // The enums are in the same order, after the message's LEARNER_UNSPECIFIED.
  report.set_learner(
      static_cast<v1::LearningSpec::Learner>(static_cast<int>(spec.learning.learner) + 1));
  report.set_mode(ReportMode(brain.mode()));
  report.set_exploration(brain.exploration());
  report.set_in_control_group(brain.in_control_group());
  if (const std::optional<Standing> standing = StandingOf(brain)) {
    ReportFloor(*standing, *report.mutable_floor());
  }
  if (const TrialStanding trials = TrialsOf(brain); trials.tried > 0) {
    ReportTrials(trials, *report.mutable_trials());
  }
  if (spec.difficulty_target) {
    ReportDifficulty(*spec.difficulty_target, DifficultyOf(brain), *report.mutable_difficulty());
  }
  if (const std::optional<double> skill = SentSkillOf(brain, nullptr)) report.set_skill(*skill);
  const ArchetypeVersion& version = *catalog.Find(inspected.summary.archetype_version);
  if (const auto running = version.rollout->Running(version);
      running != nullptr && running->rollout().Treats(brain)) {
    report.set_rollout_of(running->brain_id());
  }
  for (const ActionRef& running : brain.running()) {
    v1::ActionRef& action = *report.add_running();
    action.set_action(spec.actions[running.action].name);
    if (running.target) action.set_target(*running.target);
  }
  for (int m = 0; m < static_cast<int>(spec.motivations.size()); ++m) {
    ReportMotivation(brain, m, top_rules, *report.add_motivations());
  }
  return report;
}

absl::StatusOr<v1::GetAgreementResponse> GetAgreement(Host& host,
                                                      const v1::GetAgreementRequest& request) {
  ASSIGN_OR_RETURN(const ArchetypeVersion* version, host.catalog().Named(request.archetype()));
  const MutexLock lock(version->agreement_mutex);
  return AgreementToProto(version->agreement, *version->archetype);
}

}  // namespace mhics
