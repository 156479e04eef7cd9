#include "mhics/codec/wire/verdict_text.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace mhics {
namespace {

using Explained = v1::Explanation;

// Whether only noise put `winner` ahead of `rival`.
bool OwesToNoise(const Explained::Option& winner, const Explained::Option& rival) {
  return rival.priority() == winner.priority() && rival.midway() == winner.midway() &&
         rival.compromise().executable_intensity() < winner.compromise().executable_intensity();
}

// `rivals` are those that it beat, best first.
std::string WhyItWon(const Explained::Option& winner,
                     std::span<const Explained::Option* const> rivals) {
  if (winner.committed()) return "within its commit time, so nothing could displace it";
  if (rivals.empty()) return "unopposed";
  const Explained::Option& second = *rivals.front();
  const std::string rival = OptionText(second);
  if (winner.priority() > second.priority()) {
    return absl::StrCat("outranks ", rival, " by priority, ", winner.priority(), " to ",
                        second.priority());
  }
  if (winner.midway() && !second.midway()) {
    return "midway, so only a higher priority could displace it";
  }
  const double lead = second.compromise().total() - winner.compromise().total();
  if (lead == 0) return absl::StrCat("tied with ", rival, ", and won the draw");
  const bool lucky = std::ranges::any_of(
      rivals, [&](const Explained::Option* other) { return OwesToNoise(winner, *other); });
  return absl::StrCat("beat ", rival, " by ", IntensityText(lead),
                      lucky ? "; it won only through the noise" : "");
}

std::string WhyItLost(const Explained::Option& loser, const Explained::Option& winner) {
  const std::string lost = "lost to " + OptionText(winner);
  if (winner.committed()) return lost + ", which is within its commit time";
  if (winner.priority() > loser.priority()) {
    return absl::StrCat(lost, " by priority, ", loser.priority(), " to ", winner.priority());
  }
  if (winner.midway() && !loser.midway()) return lost + ", which is midway";
  const double gap = loser.compromise().total() - winner.compromise().total();
  if (gap == 0) return lost + " in a draw";
  return absl::StrCat(lost, " by ", IntensityText(gap),
                      OwesToNoise(winner, loser) ? ", only through the noise" : "");
}

std::string WhyItWasNoCandidate(const Explained::Option& option) {
  switch (option.verdict()) {
    case Explained::VERDICT_UNAVAILABLE:
      return "the game says unavailable";
    case Explained::VERDICT_COOLDOWN:
      return option.has_step() ? "in its cooldown, or a step's" : "in its cooldown";
    case Explained::VERDICT_OUTSIDE_RULES:
      return "no authored rule matches";
    case Explained::VERDICT_REQUIRES:
      return "requires that " + option.unmet();
    case Explained::VERDICT_BACKOFF:
      return "backing off after a refusal, a timeout or a blocked step";
    case Explained::VERDICT_FIRST_STEP:
      return absl::StrCat("its first step, ", option.step().action(), ", cannot start");
    case Explained::VERDICT_NEVER:
      break;
    default:
      return "no rule matches";
  }
  const Explained::Never& never = option.never();
  std::string why = absl::StrCat("never when ", never.when());
  if (never.never_sent().empty()) return why;
  return absl::StrCat(why, ", which holds because ", absl::StrJoin(never.never_sent(), ", "),
                      never.never_sent_size() == 1 ? " was" : " were", " never sent");
}

}  // namespace

std::string OptionText(const Explained::Option& option) {
  if (option.has_action()) return ActionText(option.action());
  return absl::StrCat("idle (", absl::StrJoin(option.resources(), ", "), ")");
}

// The paper learner's strengths start far below two decimals.
std::string IntensityText(double number) {
  if (number == 0) return "0";
  return std::abs(number) < 0.005 ? absl::StrFormat("%.1g", number)
                                  : absl::StrFormat("%.2f", number);
}

std::vector<std::string> Verdicts(const Explained& explanation) {
  std::vector<std::vector<const Explained::Option*>> rivals(explanation.options_size());
  std::set<std::string> steps;
  const auto beaten = [&](const Explained::Option& option) {
    return option.has_outbid_by() && option.outbid_by() < rivals.size();
  };
  for (const Explained::Option& option : explanation.options()) {
    if (beaten(option)) rivals[option.outbid_by()].push_back(&option);
    if (option.verdict() == Explained::VERDICT_CHOSEN && option.has_step()) {
      steps.insert(ActionText(option.step()));
    }
  }
  std::vector<std::string> verdicts;
  for (const Explained::Option& option : explanation.options()) {
    if (option.verdict() == Explained::VERDICT_CHOSEN) {
      verdicts.push_back(WhyItWon(option, rivals[verdicts.size()]));
    } else if (beaten(option)) {
      verdicts.push_back(
          WhyItLost(option, explanation.options(static_cast<int>(option.outbid_by()))));
    } else if (steps.contains(OptionText(option))) {
      verdicts.emplace_back("runs as a step, not by itself");
    } else {
      verdicts.push_back(WhyItWasNoCandidate(option));
    }
  }
  return verdicts;
}

bool RunsWhatItChose(const Explained& explanation) {
  std::set<std::string> chosen;
  for (const Explained::Option& option : explanation.options()) {
    if (option.verdict() != Explained::VERDICT_CHOSEN || !option.has_action()) continue;
    // The game is told of a sequence's step, and that is what runs.
    chosen.insert(ActionText(option.has_step() ? option.step() : option.action()));
  }
  std::set<std::string> running;
  for (const v1::ActionRef& action : explanation.running()) running.insert(ActionText(action));
  return running == chosen;
}

}  // namespace mhics
