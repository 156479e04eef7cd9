#include "mhics/engine/internal/trials/ideas.h"

#include <algorithm>
#include <utility>

#include "mhics/engine/internal/spec_check.h"

namespace mhics::internal {
namespace {

// One stint in so many has an idea about a personality, and one in so many a second condition.
constexpr uint64_t kStintsPerPersonality = 24;
constexpr double kStintsPerPair = 8;
// A vote for a rival waits a turn more for each unit by which the rules rank it lower, up to this.
// A vote against the pick does not, as it falls back on the rules' own second choice.
constexpr double kMostDoubt = 2;
// The queue moves on by a turn after 200 stints with no fresher idea.
constexpr float kPatience = 1.0F / 200;
constexpr double kTurnsOfPersonalities = 0.2;
constexpr int kAlways = -1;  // In place of a literal.

size_t EntryOf(const Layout& layout, int action, bool raises, int literal) {
  const int vote = 2 * action + (raises ? 1 : 0);
  return (vote * (layout.vocabulary.literals() + 1) + literal + 1) % kMaxStaleness;
}

// Unset for those that are not queued: personalities, and votes with two conditions.
std::optional<size_t> EntryOf(const Layout& layout, const Variation& variation) {
  if (variation.of_personality || variation.when.size() > 1) return std::nullopt;
  int literal = kAlways;
  for (const Condition& only : variation.when) {
    literal =
        layout.vocabulary.Literal(layout.vocabulary.PerceptionOf(only), only.values.front() + 1);
  }
  return EntryOf(layout, variation.subject, variation.raises, literal);
}

class IdeaSearch {
 public:
  IdeaSearch(const Context& context, NpcState& npc)
      : context_(context),
        vocabulary_(context.layout.vocabulary),
        npc_(npc),
        stint_(npc.credit.stint),
        key_(Mix(npc.generator + stint_.unit)) {}

  void Run() {
    const Scratch& scratch = context_.scratch;
    for (const Pick& pick : scratch.picks) {
      const Candidate& picked = scratch.candidates[pick.candidate];
      const Candidate* other = nullptr;
      for (const int position : scratch.RivalsOf(pick)) {
        const Candidate& rival = scratch.candidates[position];
        if (&rival == &picked || !AreEquals(rival, picked)) continue;
        Consider(rival, /*raises=*/true, picked);
        if (other == nullptr || rival.action != picked.action) other = &rival;
      }
      if (other != nullptr) Consider(picked, /*raises=*/false, *other);
    }
  }

 private:
  Sensed ValueOf(int perception, const Candidate& candidate) const {
    const int own = vocabulary_.own_perceptions();
    return perception < own ? npc_.perceptions[perception]
                            : npc_.TargetIn(candidate.slot)[perception - own];
  }

  // A guess at the share of the time in which the perception is as it is now.
  double Commonness(int perception, const Candidate& candidate) const {
    if (perception == kAlways) return 1;
    const int values = vocabulary_.values(perception);
    if (values != 2) return 1.0 / values;
    return ValueOf(perception, candidate) == 1 ? 0.7 : 0.5;  // Most flags are mostly false.
  }

  int Staleness(size_t entry) const {
    const std::vector<uint8_t>& all = context_.trials->staleness;
    return entry < all.size() ? all[entry] : 0;
  }

  bool IsReadable(int perception, const Candidate& candidate) const {
    return vocabulary_.IsDiscoverable(perception) && ValueOf(perception, candidate) != kUnknown;
  }

  // Votes for or against `subject` that would make it change places with `other`.
  void Consider(const Candidate& subject, bool raises, const Candidate& other) {
    if (context_.layout.IsIdle(subject.action)) return;
    const double lead = other.executable_intensity - subject.executable_intensity;
    const double doubt = raises ? std::clamp(lead, 0.0, kMostDoubt) : 0;
    // Rules that are sure of themselves are likeliest to be wrong in the exceptions.
    const double sureness = std::min(std::abs(lead), kMostDoubt) * 0.8;
    const int count = subject.slot > 0 ? vocabulary_.perceptions() : vocabulary_.own_perceptions();
    for (int read = kAlways; read < count; ++read) {
      if (read != kAlways && !IsReadable(read, subject)) continue;
      // A vote that the other has too changes nothing.
      if (other.action == subject.action &&
          (read == kAlways || ValueOf(read, other) == ValueOf(read, subject))) {
        continue;
      }
      const int literal =
          read == kAlways ? kAlways : vocabulary_.Literal(read, ValueOf(read, subject));
      const size_t entry = EntryOf(context_.layout, subject.action, raises, literal);
      // The lot is the same all through the stint, or common situations would win most draws.
      const double wait = doubt + sureness * Commonness(read, subject) + Staleness(entry) +
                          Uniform(Mix(stint_.unit) + entry) / 4;
      if (stint_.idea && wait >= stint_.idea_wait) continue;
      stint_.idea_wait = static_cast<float>(wait);
      stint_.idea = Variation{.subject = subject.action, .raises = raises};
      if (read == kAlways) continue;
      Require(read, subject);
      const auto second = static_cast<int>(NextKey(key_) % count);
      if (Uniform(NextKey(key_)) * kStintsPerPair < 1 && second != read &&
          IsReadable(second, subject)) {
        Require(second, subject);
      }
    }
  }

  void Require(int perception, const Candidate& subject) {
    Conditions& when = stint_.idea->when;
    when.push_back(vocabulary_.ConditionOn(perception));
    when.back().values = {ValueOf(perception, subject) - 1};
    Normalize(when);
  }

  const Context& context_;
  const Vocabulary& vocabulary_;
  const NpcState& npc_;
  Stint& stint_;
  uint64_t key_;
};

}  // namespace

void NoteIdea(const Context& context, NpcState& npc) {
  Stint& stint = npc.credit.stint;
  if (stint.unit == 0) return;
  const uint64_t motivations = context.layout.motivation_count;
  uint64_t key = stint.unit;
  if (motivations == 1 || NextKey(key) % kStintsPerPersonality != 0)
    return IdeaSearch(context, npc).Run();
  stint.idea = Variation{.of_personality = true,
                         .subject = static_cast<int>(NextKey(key) % motivations),
                         .raises = NextKey(key) % 2 == 0};
}

bool HasItsTurn(const Stint& stint, Trials& trials) {
  if (!stint.idea) return false;
  if (stint.idea->of_personality) return Uniform(~stint.unit) < kTurnsOfPersonalities;
  trials.least_wait = std::min(stint.idea_wait, trials.least_wait + kPatience);
  return stint.idea_wait < trials.least_wait + 0.3;
}

void Defer(const Layout& layout, const Variation& variation, int turns, Trials& trials) {
  const std::optional<size_t> entry = EntryOf(layout, variation);
  if (!entry) return;
  std::vector<uint8_t>& staleness = trials.staleness;
  staleness.resize(std::max(staleness.size(), *entry + 1));
  if (staleness[*entry] + turns > UINT8_MAX) {
    for (uint8_t& one : staleness) one /= 2;
  }
  staleness[*entry] += turns;
}

}  // namespace mhics::internal
