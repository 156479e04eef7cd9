#include "mhics/engine/internal/actor_critic/discovery.h"

#include <algorithm>
#include <utility>

#include "mhics/engine/internal/base/random.h"

namespace mhics::internal::actor_critic {
namespace {

constexpr int kMaxConditions = 6;
// Candidates in one search: rules with a condition less or another action, and with one more.
constexpr int kVariations = 24;
constexpr int kSplits = 20;
// A split is tried if it promises so many squared standard errors, with this ridge.
constexpr float kMinPromise = 1.5F;
constexpr float kRidge = 3;

// Rules as the file would list them, with those that are to be tried.
class RulePool {
 public:
  RulePool(const Layout& layout, std::span<const int> fitted, const ClassifierSystem& rules) {
    for (const int rule : fitted) specs_.push_back(rules.Spec(layout, rule));
  }

  const std::vector<RuleSpec>& specs() const { return specs_; }

  // Returns whether it is new.
  bool Add(RuleSpec spec) {
    const auto same = [&](const RuleSpec& other) {
      return other.action == spec.action && other.fallback == spec.fallback &&
             other.when == spec.when;
    };
    if (std::ranges::any_of(specs_, same)) return false;
    spec.origin = Origin::kDiscovered;
    spec.strength = 0;
    specs_.push_back(std::move(spec));
    return true;
  }

 private:
  std::vector<RuleSpec> specs_;
};

// A pick belongs to its action and to the conditions on the target, so those stay as they are.
bool Picks(const ArchetypeSpec& spec, const RuleSpec& rule) {
  return std::ranges::any_of(rule.when, [&](const Condition& condition) {
    return condition.on_target &&
           spec.target_perceptions[condition.perception].kind == PerceptionKind::kPick;
  });
}

// Adds a random few of all that there are.
void AddVariations(const ArchetypeSpec& spec, const Subject& subject, RulePool& pool) {
  const int originals = static_cast<int>(pool.specs().size());
  const int wanted = originals + kVariations;
  uint64_t generator = subject.fit.logged;
  const auto below = [&](size_t bound) { return static_cast<int>(NextKey(generator) % bound); };
  for (int attempt = 0; attempt < 4 * wanted && std::ssize(pool.specs()) < wanted; ++attempt) {
    RuleSpec rule = pool.specs()[below(originals)];
    if (rule.when.empty()) continue;
    const bool picks = Picks(spec, rule);
    if (below(2) == 0) {
      const auto dropped = rule.when.begin() + below(rule.when.size());
      if (rule.when.size() == 1 || (picks && dropped->on_target)) continue;
      rule.when.erase(dropped);
    } else {
      rule.action = pool.specs()[below(originals)].action;
      const bool needs_target = std::ranges::any_of(rule.when, &Condition::on_target);
      if (picks || (needs_target && !subject.layout.actions[rule.action].takes_target)) continue;
    }
    pool.Add(std::move(rule));
  }
}

// Sums over the examples for a parent rule, or for its part in which one literal holds.
struct Tally {
  float residual = 0;  // Each is of the feature times this.
  float itself = 0;
  float parent = 0;
};

// A row for each parent: a tally for each literal, and then its own.
class Tallies {
 public:
  Tallies(const Vocabulary& vocabulary, int parents)
      : vocabulary_(vocabulary),
        tallies_(static_cast<size_t>(parents) * (vocabulary.literals() + 1)) {}

  Tally* Row(int parent) {
    return &tallies_[static_cast<size_t>(parent) * (vocabulary_.literals() + 1)];
  }

  void Add(int parent, const Examples& example, const Examples::Feature& feature, float residual) {
    Tally* const row = Row(parent);
    const LoggedChoice& choice = example.choice();
    const float rarity = example.rarity();
    const float square = feature.value * feature.value * rarity;
    const Tally whole = {feature.value * residual, square, square};
    const auto add = [](Tally more, Tally& sum) {
      sum = {sum.residual + more.residual, sum.itself + more.itself, sum.parent + more.parent};
    };
    add(whole, row[vocabulary_.literals()]);
    const int own = vocabulary_.own_perceptions();
    for (int perception = 0; perception < own; ++perception) {
      add(whole, row[vocabulary_.Literal(perception, choice.perceptions[perception])]);
    }
    if (choice.rivals[std::countr_zero(feature.rivals)].slot == 0) return;
    for (int perception = own; perception < vocabulary_.perceptions(); ++perception) {
      const auto sensed = [&](int rival) {
        const int before = (choice.rivals[rival].slot - 1) * vocabulary_.target_perceptions();
        return choice.perceptions[before + perception];
      };
      for (uint64_t left = feature.rivals; left != 0;) {
        const Sensed value = sensed(std::countr_zero(left));
        int units = 0;
        ForEachBit(&feature.rivals, 1, [&](int rival) {
          if (sensed(rival) != value) return;
          units += choice.rivals[rival].units;
          left &= ~(uint64_t{1} << rival);
        });
        const float part = static_cast<float>(units) * (1.0F / LoggedChoice::kUnit);
        add({part * residual, part * part * rarity, part * feature.value * rarity},
            row[vocabulary_.Literal(perception, value)]);
      }
    }
  }

 private:
  const Vocabulary& vocabulary_;
  std::vector<Tally> tallies_;
};

struct Split {
  float promise = 0;
  int parent = 0;
  int perception = 0;
  int value = 0;  // A position.
};

// How much of the residuals a part of a rule would explain, by itself or beside the rule.
float Promise(const Tally& part, const Tally& whole) {
  const float overlap = part.parent / (whole.itself + kRidge);
  const float excess = part.residual - overlap * whole.residual;
  return std::max(part.residual * part.residual / (part.itself + kRidge),
                  excess * excess / (part.itself - overlap * part.parent + kRidge));
}

// Best first.
std::vector<Split> ListSplits(const Layout& layout, const std::vector<RuleSpec>& parents,
                              Tallies& tallies) {
  const Vocabulary& vocabulary = layout.vocabulary;
  std::vector<Split> splits;
  for (int parent = 0; parent < std::ssize(parents); ++parent) {
    const Conditions& when = parents[parent].when;
    if (std::ssize(when) >= kMaxConditions) continue;
    const Tally* const row = tallies.Row(parent);
    for (int perception = 0; perception < vocabulary.perceptions(); ++perception) {
      const auto settles = [&](const Condition& condition) {
        return vocabulary.PerceptionOf(condition) == perception && condition.values.size() == 1;
      };
      if (!vocabulary.IsDiscoverable(perception) || std::ranges::any_of(when, settles)) continue;
      for (int value = 0; value < vocabulary.values(perception); ++value) {
        const Tally& part = row[vocabulary.Literal(perception, value + 1)];
        const float promise = Promise(part, row[vocabulary.literals()]);
        if (part.itself > 0 && promise > kMinPromise) {
          splits.push_back({promise, parent, perception, value});
        }
      }
    }
  }
  std::ranges::stable_sort(splits, std::greater(), &Split::promise);
  return splits;
}

RuleSpec Narrowed(const Vocabulary& vocabulary, RuleSpec rule, const Split& split) {
  const auto perception = [&](const Condition& read) { return vocabulary.PerceptionOf(read); };
  auto place = std::ranges::lower_bound(rule.when, split.perception, {}, perception);
  if (place == rule.when.end() || perception(*place) != split.perception) {
    place = rule.when.insert(place, vocabulary.ConditionOn(split.perception));
  }
  place->values = {split.value};
  return rule;
}

}  // namespace

void Cover(const Context& context, Knowledge& knowledge) {
  if (knowledge.covered) return;
  knowledge.covered = true;
  const Layout& layout = context.layout;
  for (int motivation = 0; motivation < layout.motivation_count; ++motivation) {
    // What keeps within its rules is a candidate only where some motivation proposes it.
    std::vector<bool> needed(layout.action_count);
    for (int action = 0; action < layout.action_count; ++action) {
      needed[action] = layout.actions[action].scope != Scope::kWithinRules;
    }
    for (int other = 0; other < layout.motivation_count; ++other) {
      if (other == motivation) continue;
      for (const RuleSpec& rule : context.spec.motivations[other].rules) needed[rule.action] = true;
    }
    ClassifierSystem& rules = knowledge.motivations[motivation].rules;
    for (int rule = 0; rule < rules.size(); ++rule) {
      if (rules.record(rule).conditions == 0) needed[rules.vote(rule).action] = false;
    }
    for (int action = 0; action < layout.action_count; ++action) {
      if (!needed[action]) continue;
      rules.Add(layout, {.action = action, .origin = Origin::kDiscovered, .fallback = true});
      ++context.scratch.activity.motivations[motivation].rules_made;
    }
  }
}

void AddCandidates(const ArchetypeSpec& spec, const Subject& subject, std::span<const int> fitted,
                   ClassifierSystem& rules) {
  const Layout& layout = subject.layout;
  RulePool pool(layout, fitted, rules);
  AddVariations(spec, subject, pool);
  const int parents = static_cast<int>(pool.specs().size());
  std::vector<int> parent_of(rules.size(), -1);  // By rule.
  for (int parent = 0; parent < std::ssize(fitted); ++parent) parent_of[fitted[parent]] = parent;
  for (int parent = static_cast<int>(fitted.size()); parent < parents; ++parent) {
    rules.Add(layout, pool.specs()[parent]);
    parent_of.push_back(parent);
  }

  Tallies tallies(layout.vocabulary, parents);
  for (Examples example(subject, rules); example.Next();) {
    const float residual = example.residual() / subject.fit.deviation;
    for (const Examples::Feature& feature : example.features()) {
      const int parent = parent_of[feature.rule];
      if (parent >= 0) tallies.Add(parent, example, feature, residual);
    }
  }
  for (const Split& split : ListSplits(layout, pool.specs(), tallies)) {
    if (std::ssize(pool.specs()) >= parents + kSplits) break;
    if (pool.Add(Narrowed(layout.vocabulary, pool.specs()[split.parent], split))) {
      rules.Add(layout, pool.specs().back());
    }
  }
}

}  // namespace mhics::internal::actor_critic
