#include "mhics/engine/internal/actor_critic/refit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "mhics/engine/internal/actor_critic/actor_critic.h"
#include "mhics/engine/internal/actor_critic/discovery.h"
#include "mhics/engine/internal/actor_critic/evidence.h"
#include "mhics/engine/internal/actor_critic/stepwise.h"
#include "mhics/engine/internal/actor_critic/timing.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr size_t kMaxFitted = 64;
constexpr int kMaxDiscovered = 40;
// Ridges, for a fit that explains nothing: of the model that selects rules, and of the strengths.
constexpr double kSelectionRidge = 5;
constexpr double kStrengthRidge = 3;
// How hard folded effects resist a change, in the units of a ridge.
constexpr double kInertia = 1.5;
// In logged choices: how long folded evidence lasts, and the skill from another learner.
constexpr double kFoldedMemory = 40'000;
constexpr double kCarriedMemory = 4'000;
// A search for rules is due when the choices have grown by this share.
constexpr double kGrowth = 0.03;
// A full log has at least so many choices. A quarter of them is then folded, but if possible
// kMinFolded, or a brain with little room would do nothing but refit.
constexpr double kMinChoices = 56;
constexpr uint32_t kMinFolded = 80;

// How full a group's log is; at 1 its oldest choices are folded.
double Fullness(const Context& context, const Knowledge& knowledge, int group) {
  // A brain of its own has this for all that grows: critics, open credit, rules and logs. A shared
  // one's memory is spread over its members, and the first two do not count.
  constexpr int kOwnBrainBytes = 27'500;
  constexpr int kSharedBrainBytes = 29'000;
  constexpr int kMotivationBytes = 2'000;
  constexpr int kGroupBytes = 4'000;
  constexpr int kRuleBytes = 48;
  constexpr int kMinBytes = 2'000;
  constexpr double kMaxChoices = 2'000;
  const Layout& layout = context.layout;
  int room = context.shared ? kSharedBrainBytes
                            : kOwnBrainBytes - kMotivationBytes * layout.motivation_count -
                                  kGroupBytes * layout.group_count;
  for (const MotivationKnowledge& known : knowledge.motivations) {
    room -= kRuleBytes * known.rules.size();
  }
  const ChoiceLog& log = knowledge.logs[group];
  const double by_bytes =
      static_cast<double>(log.bytes().size()) / std::max(kMinBytes, room / layout.group_count);
  return std::max(log.size() / kMaxChoices, std::min(by_bytes, log.size() / kMinChoices));
}

// Strength for an effect of one standard deviation. It grows with experience, so that a brain
// explores while it knows little and commits later.
double Gain(const Fit& fit) {
  return std::min(17.0, 0.65 + 2.1 * std::pow(fit.choices / 1000.0, 0.82));
}

// The group's rules, or the busiest of them.
std::vector<int> RulesToFit(const Subject& subject, const ClassifierSystem& rules) {
  std::vector<int> fitted;
  for (int rule = 0; rule < rules.size(); ++rule) {
    if (rules.GroupOf(subject.layout, rule) == subject.group) fitted.push_back(rule);
  }
  if (fitted.size() <= kMaxFitted) return fitted;
  std::ranges::stable_sort(fitted, std::greater(),
                           [&](int rule) { return rules.record(rule).use; });
  fitted.resize(kMaxFitted);
  std::ranges::sort(fitted);
  return fitted;
}

bool IsOptional(const ClassifierSystem& rules, int rule) {
  return !rules.IsPermanent(rule) && rules.record(rule).listed == RuleRecord::kNone;
}

// The same model, fitted to other equations.
Regression Refitted(const Regression& model, NormalEquations equations, double ridge) {
  Regression regression(std::move(equations), ridge);
  for (int term = 0; term < model.terms(); ++term) {
    if (model.Has(term)) regression.Toggle(term);
  }
  return regression;
}

Count ToCount(double number) {
  return static_cast<Count>(std::min<double>(kMaxCount, std::round(number * kCountUnit)));
}

// One refit. Candidates are appended to the rules, and deleted again unless they are selected.
class Refit {
 public:
  Refit(const Context& context, int motivation, int group, Knowledge& knowledge)
      : context_(context),
        rules_(knowledge.motivations[motivation].rules),
        fit_(knowledge.motivations[motivation].fits[group]),
        subject_{context.layout, motivation, group, knowledge.logs[group], fit_},
        old_rules_(rules_.size()) {}

  void Run(bool discovers, uint32_t cut) {
    std::vector<int> fitted = RulesToFit(subject_, rules_);
    if (discovers && fit_.deviation > 0 && !fitted.empty()) {
      AddCandidates(context_.spec, subject_, fitted, rules_);
    }
    for (int rule = old_rules_; rule < rules_.size(); ++rule) fitted.push_back(rule);
    terms_.push_back({Term::kGoingOn});
    for (const int rule : fitted) {
      terms_.push_back(
          {rule, discovers && IsOptional(rules_, rule), rules_.record(rule).conditions});
    }
    const Evidence evidence = GatherEvidence(subject_, rules_, terms_, cut);
    selected_.assign(rules_.size(), false);
    const bool informed = evidence.Variance(BlendOf(fit_)) > 0;
    if (informed) {
      const Regression model = Select(evidence);
      SetStrengths(evidence, model);
      Fold(evidence, model);
    }
    fit_.used_up = std::max(fit_.used_up, cut);
    Delete(/*prunes=*/informed && discovers);
  }

 private:
  // Whether a rule stays without an effect. After a reheat, the old conditions are the best guess
  // at the new ones.
  bool IsSpared(int rule) const {
    return fit_.logged < fit_.grace || std::abs(rules_.estimate(rule).carried) >= 0.1F;
  }

  double Noise(const Evidence& evidence) const {
    return evidence.Variance(fit_.blend) * evidence.unexplained * evidence.inflation;
  }

  Regression Select(const Evidence& evidence) {
    Regression model(evidence.all, kSelectionRidge * evidence.unexplained);
    int others = old_rules_;
    model.Toggle(0);
    for (int term = 1; term < model.terms(); ++term) {
      const int rule = terms_[term].rule;
      if (rule >= old_rules_) continue;
      const bool has_effect = rules_.estimate(rule).effect != 0;
      others -= terms_[term].optional && (has_effect || !IsSpared(rule)) ? 1 : 0;
      if (!IsOptional(rules_, rule) || has_effect || context_.mode == Mode::kTune) {
        model.Toggle(term);
      }
    }
    Phases explained = {};
    for (int phase = 0; phase < kPhases; ++phase) {
      const double noise = evidence.covariances[phase][phase] * evidence.inflation;
      if (noise > 0) explained[phase] = static_cast<float>(model.ExplainedOfPhase(phase) / noise);
    }
    fit_.blend = WeighPhases(context_.spec.motivations[subject_.motivation].signal, explained,
                             model.DegreesOfFreedom(), evidence.unexplained);
    fit_.deviation = static_cast<float>(std::sqrt(evidence.Variance(fit_.blend)));
    if (std::ranges::any_of(terms_, &Term::optional)) {
      const int room = RuleLimit(context_.spec.learning, rules_) - others;
      SelectTerms(terms_, fit_.blend, Noise(evidence), std::clamp(room, 0, kMaxDiscovered), model);
    }
    return model;
  }

  void SetStrengths(const Evidence& evidence, const Regression& model) {
    const double gain = Gain(fit_);
    // The second part keeps a high gain from making a strong rule out of a few choices.
    const double ridge = kStrengthRidge * evidence.unexplained + gain * gain / 2.7;
    const Regression policy = Refitted(model, evidence.all, ridge);
    const double scale =
        gain * HyperparametersOf(context_).importances[subject_.motivation] / fit_.deviation;
    const auto fade = static_cast<float>((kCarriedMemory + fit_.logged - fit_.fresh) /
                                         (kCarriedMemory + fit_.logged));
    for (int rule = 0; rule < rules_.size(); ++rule) {
      if (rules_.GroupOf(context_.layout, rule) != subject_.group) continue;
      float& carried = rules_.estimate(rule).carried;
      rules_.strength(rule) -= carried - carried * fade;
      carried *= fade;
      rules_.record(rule).use = ToCount(evidence.uses[rule]);
    }
    fit_.going_on.effect = static_cast<float>(model.Effect(0, fit_.blend));
    fit_.going_on.carried *= fade;
    fit_.persistence = static_cast<float>(
        std::clamp(fit_.going_on.carried + scale * policy.Effect(0, fit_.blend), 0.0, kMaxSetting));
    const double noise = Noise(evidence);
    for (int term = 1; term < model.terms(); ++term) {
      const int rule = terms_[term].rule;
      const bool selected = selected_[rule] = model.Has(term);
      Estimate& estimate = rules_.estimate(rule);
      RuleRecord& record = rules_.record(rule);
      estimate.effect = selected ? static_cast<float>(model.Effect(term, fit_.blend)) : 0;
      const double strength = AuthoredStrength(context_.layout, subject_.motivation, record) +
                              estimate.carried +
                              (selected ? scale * policy.Effect(term, fit_.blend) : 0);
      rules_.strength(rule) = static_cast<float>(std::clamp(strength, -kMaxSetting, kMaxSetting));
      record.significance =
          selected ? ToCount(std::sqrt(model.Explained(term, fit_.blend) / noise)) : 0;
      record.experience = std::max(record.experience, ToCount(evidence.all[term][term]));
    }
  }

  // Sums up the choices that leave the log in the selected rules, which also take over what the
  // others had.
  void Fold(const Evidence& evidence, const Regression& model) {
    NormalEquations old = evidence.old;
    for (int term = 0; term < model.terms(); ++term) {
      const Folded folded = term == 0 ? fit_.going_on_folded : rules_.folded(terms_[term].rule);
      for (int phase = 0; phase < kPhases; ++phase) {
        old.phases(term)[phase] += kInertia * folded.effects[phase];
      }
    }
    const Regression summary = Refitted(model, std::move(old), kInertia);
    const double kept = kFoldedMemory / (kFoldedMemory + evidence.leaving);
    for (int term = 0; term < model.terms(); ++term) {
      Folded folded;
      if (model.Has(term)) {
        folded.weight = static_cast<float>(kept * evidence.old[term][term]);
        for (int phase = 0; phase < kPhases; ++phase) {
          Phases alone = {};
          alone[phase] = 1;
          folded.effects[phase] = static_cast<float>(summary.Effect(term, alone));
        }
      }
      if (term == 0) {
        fit_.going_on_folded = folded;
      } else {
        rules_.set_folded(terms_[term].rule, folded);
      }
    }
  }

  void Delete(bool prunes) {
    MotivationActivity& activity = context_.scratch.activity.motivations[subject_.motivation];
    std::vector<int> kept;
    for (int rule = 0; rule < rules_.size(); ++rule) {
      const bool idle = rules_.GroupOf(context_.layout, rule) == subject_.group &&
                        IsOptional(rules_, rule) && rules_.estimate(rule).effect == 0 &&
                        !IsSpared(rule);
      const bool is_new = rule >= old_rules_;
      if (selected_[rule] || !(is_new || (prunes && idle))) {
        kept.push_back(rule);
        activity.rules_made += is_new ? 1 : 0;
      } else if (!is_new) {
        ++activity.rules_deleted;
      }
    }
    if (std::ssize(kept) < rules_.size()) rules_.Keep(kept);
  }

  const Context& context_;
  ClassifierSystem& rules_;
  Fit& fit_;
  const Subject subject_;
  const int old_rules_;
  std::vector<Term> terms_;
  std::vector<bool> selected_;  // By rule.
};

void DropUsedUp(const Layout& layout, int group, Knowledge& knowledge) {
  uint32_t count = UINT32_MAX;
  for (const MotivationKnowledge& known : knowledge.motivations) {
    count = std::min(count, known.fits[group].used_up);
  }
  if (count == 0) return;
  knowledge.logs[group].DropOldest(layout, count);
  for (MotivationKnowledge& known : knowledge.motivations) known.fits[group].used_up -= count;
}

}  // namespace

void LogChoice(const Context& context, int group, const LoggedChoice& choice,
               Knowledge& knowledge) {
  const Layout& layout = context.layout;
  if (Experience* experience = context.experience()) experience->Add(layout, group, choice);
  // A pack can log faster than one refit a frame folds.
  if (context.lane != nullptr || Fullness(context, knowledge, group) > 1.05) return;
  knowledge.logs[group].Append(layout, choice);
  for (int motivation = 0; motivation < layout.motivation_count; ++motivation) {
    Fit& fit = knowledge.motivations[motivation].fits[group];
    if (!choice.errors[motivation].has_value()) continue;
    fit.logged += fit.logged < UINT32_MAX ? 1 : 0;
    // One that stands for many teaches a little less than they would have.
    fit.choices += static_cast<float>(std::pow(1 << choice.thinning, 0.9));
    ++fit.fresh;
    ++fit.unsearched;
  }
}

bool RefitIfDue(const Context& context, Knowledge& knowledge) {
  if (context.scratch.shedding) return false;
  const Layout& layout = context.layout;
  for (int group = 0; group < layout.group_count; ++group) {
    // A reheat uses up a whole log, which may be too full to take another choice.
    DropUsedUp(layout, group, knowledge);
    const uint32_t size = knowledge.logs[group].size();
    const bool full = Fullness(context, knowledge, group) >= 1;
    for (int motivation = 0; motivation < layout.motivation_count; ++motivation) {
      Fit& fit = knowledge.motivations[motivation].fits[group];
      const auto interval = static_cast<uint32_t>(std::max(
          std::clamp(fit.logged / 2.0, 1.0, 8.0), std::min<double>(fit.logged * kGrowth, size)));
      const bool grown = fit.unsearched >= interval;
      if (!grown && !(full && fit.used_up == 0)) continue;
      Refit(context, motivation, group, knowledge)
          .Run(grown && context.mode == Mode::kDiscover,
               full ? std::min(size, std::max(size / 4, kMinFolded)) : 0);
      fit.fresh = 0;
      if (grown) fit.unsearched = 0;
      DropUsedUp(layout, group, knowledge);
      return true;
    }
  }
  return false;
}

void LogSample(const Context& context, std::span<const Experience* const> all, int group,
               uint32_t most, Knowledge& knowledge) {
  const Layout& layout = context.layout;
  const auto refit_all = [&] {
    for (int left = layout.group_count * layout.motivation_count;
         left > 0 && RefitIfDue(context, knowledge); --left) {
    }
  };
  uint64_t total = 0;
  for (const Experience* part : all) total += part->logs.empty() ? 0 : part->logs[group].size();
  uint64_t owed = 0;  // A choice is taken whenever this reaches the total.
  for (const Experience* part : all) {
    if (part->logs.empty()) continue;
    ChoiceLog::Reader reader(layout, part->logs[group]);
    while (reader.Next(context.scratch.logged)) {
      owed += most;
      if (owed < total) continue;
      owed %= total;
      LogChoice(context, group, context.scratch.logged, knowledge);
      if (Fullness(context, knowledge, group) >= 1) refit_all();
    }
  }
  refit_all();
}

}  // namespace mhics::internal::actor_critic
