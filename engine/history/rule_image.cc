// All that a decision reads of a brain's knowledge.

#include "mhics/engine/history/rule_image.h"

#include "mhics/engine/history/bytes.h"
#include "mhics/engine/history/moment.h"
#include "mhics/engine/internal/state/brain_state.h"

namespace mhics {
namespace internal {
namespace {

void WriteSystem(const ClassifierSystem& rules, ByteWriter& out) { rules.WriteVotes(out); }
void WriteSystem(const ClassifierSystem& rules, Fingerprint& out) {
  out.Value(rules.fingerprint());
}

template <typename Sink>
void WriteVotes(const Knowledge& knowledge, const Trials* trials, Sink& out) {
  out.Values(knowledge.noise_seeds);
  out.Value(knowledge.trained_anywhere);
  for (const MotivationKnowledge& known : knowledge.motivations) {
    WriteSystem(known.rules, out);
    out.Value(known.critic.peak > 0);
    for (const Fit& fit : known.fits) out.Value(fit.persistence);
  }
  out.Value(trials != nullptr ? trials->all.size() : 0);
  for (size_t i = 0; trials != nullptr && i < trials->all.size(); ++i) {
    const Trial& trial = trials->all[i];
    out.Value(trial.key);
    out.Value(trial.stage);
    out.Value(trial.variation.subject);
    out.Value(trial.variation.raises);
    out.Value(trial.variation.of_personality);
  }
}

const NpcState& PlayerOf(const Brain& brain, const Member* member) {
  return member != nullptr ? member->state() : brain.state().npc;
}

template <typename Bytes, typename List>
void VisitConditions(Bytes& bytes, List& conditions) {
  bytes.Size(conditions);
  for (auto& condition : conditions) {
    bytes.Value(condition.on_target);
    bytes.Value(condition.perception);
    bytes.Values(condition.values);
  }
}

}  // namespace

Knowledge ReadRules(const Archetype& archetype, std::string_view image) {
  Knowledge knowledge = EmptyKnowledge(archetype.spec(), archetype.layout());
  ByteReader in(image);
  in.Values(knowledge.noise_seeds);
  in.Value(knowledge.trained_anywhere);
  for (MotivationKnowledge& known : knowledge.motivations) {
    std::vector<uint64_t> conditions;
    std::vector<uint64_t> kinds;
    std::vector<Vote> votes;
    in.Values(conditions);
    in.Values(kinds);
    in.Values(votes);
    known.rules.Assign(archetype.layout(), std::move(conditions), std::move(kinds),
                       std::move(votes));
    known.critic.peak = in.Next<bool>() ? 1 : 0;
    for (Fit& fit : known.fits) in.Value(fit.persistence);
  }
  knowledge.trials.all.resize(in.Next<size_t>());
  for (Trial& trial : knowledge.trials.all) {
    in.Value(trial.key);
    in.Value(trial.stage);
    in.Value(trial.variation.subject);
    in.Value(trial.variation.raises);
    in.Value(trial.variation.of_personality);
  }

  for (MotivationKnowledge& known : knowledge.motivations) {
    for (int rule = 0; rule < known.rules.size(); ++rule) {
      in.Value(known.rules.record(rule).listed);
      in.Value(known.rules.record(rule).experience);
    }
  }
  for (Trial& trial : knowledge.trials.all) VisitConditions(in, trial.variation.when);
  return knowledge;
}

}  // namespace internal

uint64_t RulesFingerprint(const Brain& brain, const Member* member) {
  const internal::NpcState& npc = internal::PlayerOf(brain, member);
  internal::Fingerprint fingerprint;
  internal::WriteVotes(brain.state().KnowledgeFor(npc), brain.state().TrialsFor(npc), fingerprint);
  return fingerprint.value();
}

std::string WriteRules(const Brain& brain, const Member* member) {
  constexpr size_t kUsualBytes = 4096;
  const internal::NpcState& npc = internal::PlayerOf(brain, member);
  const internal::Knowledge& knowledge = brain.state().KnowledgeFor(npc);
  const internal::Trials* trials = brain.state().TrialsFor(npc);
  std::vector<char> buffer(kUsualBytes);
  internal::ByteWriter out(buffer);
  internal::WriteVotes(knowledge, trials, out);

  // The fingerprint leaves the rest out, as it changes only with a strength or a trial's key.
  for (const internal::MotivationKnowledge& known : knowledge.motivations) {
    for (int rule = 0; rule < known.rules.size(); ++rule) {
      out.Value(known.rules.record(rule).listed);
      out.Value(known.rules.record(rule).experience);
    }
  }
  for (size_t i = 0; trials != nullptr && i < trials->all.size(); ++i) {
    internal::VisitConditions(out, trials->all[i].variation.when);
  }
  return std::string(out.bytes());
}

}  // namespace mhics
