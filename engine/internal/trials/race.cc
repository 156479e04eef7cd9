#include "mhics/engine/internal/trials/race.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/engine/internal/trials/ideas.h"
#include "mhics/engine/internal/trials/variations.h"

namespace mhics::internal {
namespace {

constexpr int kMostScreened = 24;
// Unless the archetype sets it, the share begins at the first and halves with so many harmful
// variations, down to the second. It is 0 while the fit does its quick work.
constexpr double kFirstTrialShare = 0.03;
constexpr double kLeastTrialShare = 0.005;
constexpr double kHarmfulToHalve = 6;
// Of the stints in the trials: those that are kept clean of unscreened variations.
constexpr double kShareToConfirm = 0.4;
// Of all stints: the least that are, once there is an adoption. The floor does not guard against
// one.
constexpr double kShareToRetest = 0.04;
// A cohort keeps its variations for so many stints, of whose first a part is washed out.
constexpr double kStintsInSpell = 2;
constexpr uint32_t kWashoutTicks = 40;
constexpr uint32_t kFirstEpoch = 8;
constexpr uint32_t kFirstStints = 1000;
constexpr uint32_t kOutcomeMemory = 1000;  // In stints.
constexpr double kOutcomeClip = 5;         // In standard deviations.
// A gain in `own` counts this much more than the same fall in `rival`, or the race would end in a
// stalemate. An adoption must also gain without it.
constexpr double kOwnBonus = 0.3;
// The gains that the tests look for, in standard deviations of a stint's outcome.
constexpr double kSmallGain = 0.1;
constexpr double kLargeGain = 0.35;
// The tests' bounds on the logarithm of the likelihood ratio, by stage.
constexpr std::array<double, 3> kFails = {-1.2, -1.7, -3};
constexpr std::array<double, 3> kPasses = {1.7, 4, 3.5};
constexpr double kHarmfulErrors = -3;
// Short lives report first, so a test is passed only after so many epochs.
constexpr uint32_t kEpochsToPass = 3;
constexpr double kLongestRest = 8;  // In turns, for a variation that failed badly.
constexpr size_t kMostNews = 64;

// Each motivation's outcome in its own deviations, weighed by the archetype's personalities.
template <typename Outcome>
double Weighted(const ArchetypeSpec& spec, const Trials& trials, Outcome outcome) {
  double sum = 0;
  for (size_t m = 0; m < spec.motivations.size(); ++m) {
    const double deviation = std::sqrt(trials.variances[m].mean);
    if (deviation == 0) continue;
    sum += spec.motivations[m].personality *
           std::clamp(outcome(m) / deviation, -kOutcomeClip, kOutcomeClip);
  }
  return sum;
}

// Updates the mean and variance at `position`, and returns how far `value` was from the mean.
double Centre(double value, size_t position, Trials& trials) {
  RunningMean& mean = trials.means[position];
  const double deviation = mean.samples > 0 ? value - mean.mean : 0;
  mean.Add(value, kOutcomeMemory);
  trials.variances[position].Add(deviation * deviation, kOutcomeMemory);
  return deviation;
}

double InDeviations(double weighted, const Trials& trials) {
  const double variance = trials.variances.back().mean;
  return variance > 0 ? weighted / std::sqrt(variance) : 0;
}

void BeginTest(Trial::Stage stage, const Trials& trials, Trial& trial) {
  trial.stage = stage;
  trial.epoch = trials.epoch + 1;
  trial.key = Mix(trial.key + kGoldenRatio);
  trial.test = {};
  trial.sums.assign(trial.sums.size(), {});
}

// The logarithm of how much likelier the evidence is with a true gain of `gain` than with none.
double LogRatio(double gain, double measured, double error) {
  return gain * (measured - gain / 2) / (error * error);
}

// A lesser want may be traded away, but none of those with the greatest personality.
bool CostsAChiefWant(const ArchetypeSpec& spec, const Trials& trials, std::span<const double> gains,
                     double error) {
  const double greatest =
      std::ranges::max(spec.motivations, {}, &MotivationSpec::personality).personality;
  for (size_t m = 0; m < gains.size(); ++m) {
    if (spec.motivations[m].personality == greatest &&
        gains[m] < -error * std::sqrt(trials.variances[m].mean)) {
      return true;
    }
  }
  return false;
}

void Announce(const Context& context, std::string line) {
  if (context.crowd->news.size() < kMostNews) context.crowd->news.push_back(std::move(line));
}

// Returns whether the trial goes on.
bool Review(const Context& context, const Floor& floor, Trial& trial, Trials& trials) {
  const double measured = trial.test.Difference();
  const double error = std::max(trial.test.Error(), 1e-3);
  if (std::isinf(error) || error > 1) return true;
  // With much evidence, a smaller gain can be told from none.
  const double small = LogRatio(std::min(kSmallGain, 3 * error), measured, error);
  const double large = LogRatio(kLargeGain, measured, error);
  const auto stage = static_cast<size_t>(trial.stage);
  const bool harmful = measured < kHarmfulErrors * error;
  const bool ripe = trials.epoch >= trial.epoch + kEpochsToPass;
  if (harmful || (ripe && small < kFails[stage] && (!trial.adopted() || measured <= 0))) {
    Defer(context.layout, trial.variation,
          static_cast<int>(std::clamp(-measured / kSmallGain, 0.0, kLongestRest)), trials);
    trials.harmful += harmful || measured < -kLargeGain ? 1 : 0;
    if (trial.adopted()) {
      Announce(context, "withdrew " + Describe(context.archetype, trial.variation) +
                            ": it failed its retest");
    }
    return false;
  }
  if (!ripe || std::max(small, large - 1) < kPasses[stage]) {
    // A retest that could not decide must not drown what changes later.
    if (ripe && trial.adopted() && error < kSmallGain / 5) BeginTest(trial.stage, trials, trial);
    return true;
  }
  if (trial.stage == Trial::Stage::kScreened) {
    // Votes on one action would mask or cancel each other.
    const auto goes_first = [&](const Trial& other) {
      return other.stage == Trial::Stage::kConfirmed &&
             other.variation.subject == trial.variation.subject;
    };
    if (std::ranges::any_of(trials.all, goes_first)) return true;
    BeginTest(Trial::Stage::kConfirmed, trials, trial);
    return true;
  }

  std::vector<double> gains;
  std::vector<double> with_bonus;
  for (const auto& sums : trial.sums) {
    const auto gain = [&](int at) {
      return sums[at + 1] / trial.test.Weight(true) - sums[at] / trial.test.Weight(false);
    };
    gains.push_back(gain(0));
    with_bonus.push_back(gain(2));
  }
  if (!trial.adopted() && CostsAChiefWant(context.spec, trials, with_bonus, error)) return false;
  const double plain = Weighted(context.spec, trials, [&](size_t m) { return gains[m]; });
  if (!trial.adopted() && InDeviations(plain, trials) < error) return false;
  trial.gains = std::move(gains);
  trial.evidence = measured / error;
  if (trial.adopted()) {
    ++trial.retests;
  } else {
    trials.harmful /= 2;
    Announce(context, "adopted " + DescribeAdoption(context.archetype, floor, trial));
  }
  BeginTest(Trial::Stage::kAdopted, trials, trial);
  return true;
}

void Admit(const Context& context, const Variation& idea, Trials& trials) {
  const auto is_known = [&](const Trial& trial) {
    // A personality may be doubled again.
    return trial.variation == idea && !(idea.of_personality && trial.adopted());
  };
  if (std::ranges::count(trials.all, Trial::Stage::kScreened, &Trial::stage) >= kMostScreened ||
      trials.all.size() >= kMaxTrials || std::ranges::any_of(trials.all, is_known)) {
    return;
  }
  Trial trial = {.variation = idea, .key = HashText(++trials.tried, context.spec.name)};
  trial.sums.resize(context.layout.motivation_count);
  BeginTest(Trial::Stage::kScreened, trials, trial);
  Defer(context.layout, idea, 1, trials);
  trials.all.push_back(std::move(trial));
}

}  // namespace

double TrialShare(const ArchetypeSpec& spec, const Trials& trials) {
  if (trials.epoch < kFirstEpoch || trials.means.empty() ||
      trials.means.back().samples < kFirstStints) {
    return 0;
  }
  return spec.learning.trials.value_or(
      std::max(kLeastTrialShare, kFirstTrialShare / (1 + trials.harmful / kHarmfulToHalve)));
}

void EnrolStint(const Context& context, const Trials& trials, NpcState& npc) {
  Stint& stint = npc.credit.stint;
  stint.epoch = trials.epoch;
  stint.own_totals.assign(stint.totals.size(), 0);
  uint64_t unit = Mix(npc.generator - kGoldenRatio / 2);
  double spell = stint.number + 1;  // Its stints are of one unit.
  if (!npc.cohort.empty()) {
    const uint64_t cohort = HashText(0, npc.cohort);
    const double period = stint.length * context.layout.traits.tick_length;
    const double offset = Uniform(cohort);  // So that cohorts do not all change at once.
    const double number = std::floor((context.now + kTimeSlack) / period + offset);
    stint.ends_at = (number + 1 - offset) * period;
    spell = std::floor(number / kStintsInSpell) + 0.5;
    unit = Mix(cohort + Mix(std::bit_cast<uint64_t>(spell)));
  }
  const double before = std::exchange(stint.number, spell);
  if (before != 0 && before != spell) stint.washout = kWashoutTicks;
  const double share = context.mode == Mode::kDiscover ? TrialShare(context.spec, trials) : 0;
  if (share == 0 || context.scratch.shedding) return;
  const auto any_in = [&](Trial::Stage stage) {
    return std::ranges::count(trials.all, stage, &Trial::stage) > 0;
  };
  const double confirming = any_in(Trial::Stage::kConfirmed) ? kShareToConfirm * share : 0;
  const double clean = std::max(confirming, any_in(Trial::Stage::kAdopted) ? kShareToRetest : 0);
  const double lot = Uniform(unit);
  if (lot < clean) {
    stint.unit = unit & ~kScreeningUnit;
  } else if (lot < clean + share - confirming) {
    stint.unit = unit | kScreeningUnit;
  }
}

void EndWashout(Stint& stint) {
  if (stint.washout == 0 || stint.ticks < stint.washout || !stint.washed_totals.empty()) return;
  stint.washout = stint.ticks;
  stint.washed_totals = stint.totals;
  stint.own_totals.assign(stint.own_totals.size(), 0);
}

void Race(const Context& context, const Stint& stint, Knowledge& knowledge) {
  Trials& trials = knowledge.trials;
  const ArchetypeSpec& spec = context.spec;
  const size_t motivations = spec.motivations.size();
  const bool washed = !stint.washed_totals.empty();
  if (washed && stint.ticks <= stint.washout) return;
  trials.means.resize(motivations + 1);
  trials.variances.resize(motivations + 1);
  std::vector<double> outcomes(motivations);
  std::vector<double> with_bonus(motivations);
  std::vector<double> deviations;
  for (size_t m = 0; m < motivations; ++m) {
    // A life that ends early has earned that much less. A need is a level, and has no total.
    const bool need = spec.motivations[m].signal == Signal::kNeed;
    const double ticks =
        (need ? stint.ticks : std::max(stint.ticks, stint.length)) - (washed ? stint.washout : 0);
    outcomes[m] = (stint.totals[m] - (washed ? stint.washed_totals[m] : 0)) / ticks;
    const double bonus =
        spec.motivations[m].signal == Signal::kScore ? kOwnBonus * stint.own_totals[m] / ticks : 0;
    with_bonus[m] = outcomes[m] + bonus;
    deviations.push_back(Centre(with_bonus[m], m, trials));
  }
  const double weighted = Weighted(spec, trials, [&](size_t m) { return deviations[m]; });
  const double outcome = InDeviations(Centre(weighted, motivations, trials), trials);

  const auto ticks = static_cast<float>(stint.ticks);
  trials.longest = std::max(ticks, trials.longest * 0.999F);
  if (stint.epoch >= trials.epoch && ticks >= 0.7F * trials.longest) ++trials.epoch;
  if (stint.unit == 0) return;

  for (auto trial = trials.all.begin(); trial != trials.all.end();) {
    if (stint.epoch >= trial->epoch && IsTested(*trial, stint.unit)) {
      const bool has_it = Applies(*trial, stint.unit);
      trial->test.Add(has_it, stint.unit, outcome, 1);
      for (size_t m = 0; m < motivations; ++m) {
        trial->sums[m][has_it ? 1 : 0] += outcomes[m];
        trial->sums[m][has_it ? 3 : 2] += with_bonus[m];
      }
    }
    trial = Review(context, knowledge.floor, *trial, trials) ? trial + 1 : trials.all.erase(trial);
  }
  if (HasItsTurn(stint, trials)) Admit(context, *stint.idea, trials);
}

void RestartTrials(Trials& trials) {
  std::erase_if(trials.all, [](const Trial& trial) { return !trial.adopted(); });
  for (Trial& trial : trials.all) BeginTest(trial.stage, trials, trial);
  trials.means.clear();
  trials.variances.clear();
}

std::vector<double> GainsOf(const Archetype& archetype, const Floor& floor, const Trial& adopted) {
  std::vector<double> gains = adopted.gains;
  for (size_t m = 0; m < gains.size(); ++m) {
    if (archetype.spec().motivations[m].signal == Signal::kScore) {
      gains[m] *= HourlyScale(archetype.layout(), floor);
    }
  }
  return gains;
}

std::string DescribeAdoption(const Archetype& archetype, const Floor& floor, const Trial& adopted) {
  const auto rounded = [](double number) {
    const double unit = std::pow(10, std::floor(std::log10(std::abs(number))) - 1);
    return number == 0 ? 0 : std::round(number / unit) * unit;
  };
  std::string line = Describe(archetype, adopted.variation) + ":";
  const std::vector<double> gains = GainsOf(archetype, floor, adopted);
  for (size_t m = 0; m < gains.size(); ++m) {
    const MotivationSpec& motivation = archetype.spec().motivations[m];
    const bool need = motivation.signal == Signal::kNeed;
    const double change = rounded(need ? -gains[m] : gains[m]);
    absl::StrAppend(&line, " ", motivation.name, change < 0 ? " " : " +", change,
                    need ? "," : " an hour,");
  }
  return absl::StrCat(line, " by ", rounded(adopted.evidence), " standard errors");
}

}  // namespace mhics::internal
