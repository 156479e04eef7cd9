#include "mhics/server/cluster/peer_handlers.h"

#include <string>
#include <utility>
#include <vector>

#include "mhics/codec/brain_codec.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/server/cluster/peers.h"
#include "mhics/server/host/rollouts.h"
#include "mhics/server/reports/brain_report.h"
#include "mhics/server/reports/decision_search.h"
#include "mhics/server/reports/explain_calls.h"

namespace mhics {
namespace {

std::optional<double> ValueOf(const v1::SteerCall::Setting& setting) {
  return setting.has_value() ? std::optional(setting.value()) : std::nullopt;
}

Steering FromSteerCall(const v1::SteerCall& call) {
  Steering steering{.reheat = call.reheat(), .reset = call.reset()};
  if (call.has_mode()) {
    std::optional<Mode>& asked = steering.mode.emplace();
    for (const Mode mode : {Mode::kDiscover, Mode::kTune, Mode::kFrozen}) {
      if (ValueOf(call.mode()) == static_cast<int>(mode)) asked = mode;
    }
  }
  if (call.has_exploration()) steering.exploration.emplace(ValueOf(call.exploration()));
  for (const v1::SteerCall::Setting& setting : call.personalities()) {
    steering.personalities.push_back({setting.motivation(), ValueOf(setting)});
  }
  return steering;
}

absl::Status AnswerSteer(Host& host, const v1::SteerCall& call, v1::SteerResult& result) {
  EditOutcome outcome;
  const std::vector<std::string> ids(call.ids().begin(), call.ids().end());
  ASSIGN_OR_RETURN(const auto missed, Editor(host).SteerHere(ids, FromSteerCall(call), outcome));
  result.set_brains(outcome.brains);
  result.set_damaged(outcome.damaged);
  result.mutable_missed()->Assign(missed.begin(), missed.end());
  return absl::OkStatus();
}

void AnswerSurvey(Host& host, const v1::SurveyCall& call, v1::NodeReply& reply) {
  const auto room = [&] { return call.limit() - static_cast<size_t>(reply.summaries_size()); };
  for (std::string from = call.first(); room() > 0;) {
    const Residents residents = host.table().Scan(call.prefix(), from, room());
    if (residents.empty()) return;
    from = residents.back()->id() + '\0';
    for (const std::shared_ptr<Resident>& resident : residents) {
      MutexLock lock(resident->mutex());
      const auto summary = resident->guest() ? std::nullopt : resident->Summary();
      lock.Unlock();
      if (summary) *reply.add_summaries() = ReportSummary(*summary, host.catalog());
    }
  }
}

absl::Status AnswerInspect(Host& host, const std::string& id, v1::InspectedCopy& copy) {
  ASSIGN_OR_RETURN(const InspectedBrain inspected, BrainReader(host).InspectHere(id));
  *copy.mutable_summary() = ReportSummary(inspected.summary, host.catalog());
  copy.set_state(EncodeBrain(inspected.brain));
  copy.set_member(inspected.of_member());
  if (!copy.member()) return absl::OkStatus();
  if (absl::StatusOr<v1::Explanation> decision = inspected.Explain(); decision.ok()) {
    *copy.mutable_explanation() = *std::move(decision);
  } else {
    *copy.mutable_no_explanation() = ToNodeError(decision.status());
  }
  return absl::OkStatus();
}

}  // namespace

v1::SteerCall ToSteerCall(const Steering& steering) {
  v1::SteerCall call;
  const auto set = [](const std::optional<double>& value, v1::SteerCall::Setting* setting) {
    if (value) setting->set_value(*value);
    return setting;
  };
  if (steering.mode) call.mutable_mode();
  if (steering.mode && *steering.mode)
    call.mutable_mode()->set_value(static_cast<int>(**steering.mode));
  if (steering.exploration) set(*steering.exploration, call.mutable_exploration());
  for (const Steering::Personality& personality : steering.personalities) {
    set(personality.value, call.add_personalities())->set_motivation(personality.motivation);
  }
  call.set_reheat(steering.reheat);
  call.set_reset(steering.reset);
  return call;
}

absl::Status HandleNodeCall(OwnershipManager& ownership, const v1::NodeCall& call,
                            v1::NodeReply& reply) {
  Host& host = ownership.host();
  switch (call.kind_case()) {
    case v1::NodeCall::kHandOver:
      return ownership.HandOver(call.hand_over(), reply);
    case v1::NodeCall::kGather:
      return ownership.Gather(call.gather());
    case v1::NodeCall::kReconcile:
      return ownership.Reconcile(
          std::vector<std::string>(call.reconcile().ids().begin(), call.reconcile().ids().end()));
    case v1::NodeCall::kSurvey:
      AnswerSurvey(host, call.survey(), reply);
      return absl::OkStatus();
    case v1::NodeCall::kInspect:
      return AnswerInspect(host, call.inspect().id(), *reply.mutable_inspected());
    case v1::NodeCall::kSteer:
      return AnswerSteer(host, call.steer(), *reply.mutable_steered());
    case v1::NodeCall::kSetHistory:
      return host.decision_log().Keep(call.set_history().id(), call.set_history().keep());
    case v1::NodeCall::kGetHistory: {
      ASSIGN_OR_RETURN(LoggedDecisions found, FindDecisionsHere(host, call.get_history()));
      for (auto& decision : found) *reply.add_history() = std::move(decision);
      return absl::OkStatus();
    }
    case v1::NodeCall::kListStreams: {
      absl::StatusOr<v1::ListStreamsResponse> page = ListStreams(host, call.list_streams());
      if (page.ok()) reply.mutable_streams()->Swap(&*page);
      return page.status();
    }
    case v1::NodeCall::kGetAgreement: {
      ASSIGN_OR_RETURN(*reply.mutable_agreement(), GetAgreement(host, call.get_agreement()));
      return absl::OkStatus();
    }
    case v1::NodeCall::kListRollouts:
      for (auto& evidence : Rollouts(host).OwnEvidence())
        *reply.add_rollouts() = std::move(evidence);
      return absl::OkStatus();
    case v1::NodeCall::KIND_NOT_SET:
      break;
  }
  if (call.GetReflection()->GetUnknownFields(call).empty()) return absl::OkStatus();
  return absl::UnimplementedError("a node runs an older mhics, which cannot do this; upgrade it");
}

}  // namespace mhics
