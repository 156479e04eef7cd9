#include <array>
#include <climits>
#include <utility>

#include "mhics/codec/brain_codec.h"
#include "mhics/codec/stored/brain_state_codec.h"
#include "mhics/engine/internal/frame/lanes.h"

namespace mhics::internal {
namespace {

// A log's worth. Frames wait while the brain learns from them.
constexpr uint32_t kChoicesAbsorbed = 2000;

bool DecodeMembersStint(const Layout& layout, const v1::StintState& proto, Stint& stint) {
  if (!DecodeStint(proto, layout.motivation_count, stint) || stint.length == 0) return false;
  stint.unit = proto.unit();
  stint.epoch = proto.epoch();
  stint.idea_wait = proto.idea_wait();
  stint.washout = proto.washout();
  stint.washed_totals.assign(proto.washed_totals().begin(), proto.washed_totals().end());
  stint.own_totals.assign(proto.own_totals().begin(), proto.own_totals().end());
  const auto is_sound = [&](const std::vector<double>& totals) {
    return (totals.empty() || totals.size() == stint.totals.size()) && AllBounded(totals);
  };
  return IsBounded(stint.idea_wait) && is_sound(stint.own_totals) &&
         is_sound(stint.washed_totals) &&
         (!proto.has_idea() || DecodeVariation(layout, proto.idea(), stint.idea.emplace()));
}

bool DecodeExperience(const Layout& layout, const v1::ExperienceState& proto,
                      Experience& experience) {
  if ((!proto.logs().empty() && proto.logs_size() != layout.group_count) ||
      proto.peaks_size() > layout.motivation_count || proto.skills_size() != proto.won_size()) {
    return false;
  }
  for (int group = 0; group < proto.logs_size(); ++group) {
    auto log = ChoiceLog::FromBytes(layout, group, FromBytes<uint8_t>(proto.logs(group)));
    if (!log) return false;
    experience.logs.push_back(*std::move(log));
  }
  for (const v1::StintState& stint : proto.stints()) {
    if (!DecodeMembersStint(layout, stint, experience.stints.emplace_back())) return false;
  }
  for (int i = 0; i < proto.won_size(); ++i)
    experience.Add(Encounter{proto.skills(i), proto.won(i)});
  experience.peaks.assign(proto.peaks().begin(), proto.peaks().end());
  return AllBounded(proto.peaks()) && AllBounded(proto.skills());
}

}  // namespace

void EncodeStint(const Stint& stint, v1::StintState& proto) {
  proto.set_baseline(stint.baseline);
  proto.set_had_choice(stint.had_choice);
  proto.set_length(stint.length);
  proto.set_ticks(stint.ticks);
  proto.set_number(stint.number);
  proto.set_round(stint.round);
  proto.set_share(stint.share);
  proto.set_atypical(stint.atypical);
  proto.mutable_totals()->Add(stint.totals.begin(), stint.totals.end());
}

bool DecodeStint(const v1::StintState& proto, int motivations, Stint& stint) {
  stint = {.baseline = proto.baseline(),
           .had_choice = proto.had_choice(),
           .length = proto.length(),
           .ticks = proto.ticks(),
           .number = proto.number(),
           .round = proto.round(),
           .share = proto.share(),
           .totals = {proto.totals().begin(), proto.totals().end()},
           .atypical = proto.atypical()};
  return proto.totals_size() == (stint.length > 0 ? motivations : 0) && AllBounded(stint.totals) &&
         IsBounded(stint.number) && stint.share >= 0 && stint.share <= 1 &&
         (stint.length > 0 || !stint.baseline);
}

}  // namespace mhics::internal

namespace mhics {

std::string TakeExperience(Brain& copy) {
  internal::BrainState& state = copy.state();
  std::optional<internal::Experience>& outbox = state.crowd.outbox;
  if (!outbox) return "";
  internal::Scratch scratch;
  internal::GatherLanes(state, scratch);
  const internal::Experience experience = std::exchange(*outbox, {});
  if (experience.empty()) return "";
  v1::ExperienceState proto;
  for (const internal::ChoiceLog& log : experience.logs) {
    internal::ToBytes(log.bytes(), *proto.add_logs());
  }
  for (const internal::Stint& stint : experience.stints) {
    v1::StintState& added = *proto.add_stints();
    internal::EncodeStint(stint, added);
    added.set_unit(stint.unit);
    added.set_epoch(stint.epoch);
    added.set_idea_wait(stint.idea_wait);
    added.set_washout(stint.washout);
    added.mutable_washed_totals()->Add(stint.washed_totals.begin(), stint.washed_totals.end());
    added.mutable_own_totals()->Add(stint.own_totals.begin(), stint.own_totals.end());
    if (stint.idea) {
      internal::EncodeVariation(copy.archetype()->layout(), *stint.idea, *added.mutable_idea());
    }
  }
  for (const auto& known : state.knowledge().motivations) proto.add_peaks(known.critic.peak);
  for (const auto& [skill, won] : experience.encounters) {
    proto.add_skills(skill);
    proto.add_won(won);
  }
  return proto.SerializeAsString();
}

absl::Status AbsorbExperience(std::string_view bytes, Brain& brain) {
  if (bytes.empty()) return absl::OkStatus();
  v1::ExperienceState proto;
  internal::Experience experience;
  if (bytes.size() > INT_MAX ||
      !proto.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ||
      !internal::DecodeExperience(brain.archetype()->layout(), proto, experience)) {
    return absl::DataLossError("the experience does not fit the brain's archetype");
  }
  internal::Scratch scratch;
  internal::Absorb(std::array<const internal::Experience*, 1>{&experience},
                   internal::kChoicesAbsorbed, brain.state(), scratch);
  return absl::OkStatus();
}

}  // namespace mhics
