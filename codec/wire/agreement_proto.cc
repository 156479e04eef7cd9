#include "mhics/codec/agreement_proto.h"

#include <algorithm>
#include <string>

namespace mhics {

v1::GetAgreementResponse AgreementToProto(const Agreement& agreement, const Archetype& archetype) {
  v1::GetAgreementResponse proto;
  proto.set_frames(agreement.counts().frames);
  proto.set_agreed(agreement.counts().agreed);
  proto.set_ties(agreement.counts().ties);
  proto.set_changes(agreement.counts().changes);
  proto.set_agreed_changes(agreement.counts().agreed_changes);
  for (const Agreement::Disagreement& one : agreement.Disagreements(archetype)) {
    v1::GetAgreementResponse::Disagreement& added = *proto.add_disagreements();
    added.set_text(one.text);
    added.set_frames(one.frames);
    added.mutable_when()->Assign(one.when.begin(), one.when.end());
  }
  return proto;
}

void AddAgreement(const v1::GetAgreementResponse& more, v1::GetAgreementResponse& all) {
  using Disagreement = v1::GetAgreementResponse::Disagreement;
  all.set_frames(all.frames() + more.frames());
  all.set_agreed(all.agreed() + more.agreed());
  all.set_ties(all.ties() + more.ties());
  all.set_changes(all.changes() + more.changes());
  all.set_agreed_changes(all.agreed_changes() + more.agreed_changes());
  auto& kinds = *all.mutable_disagreements();
  for (const Disagreement& one : more.disagreements()) {
    const auto same = std::ranges::find(kinds, one.text(), &Disagreement::text);
    if (same == kinds.end()) {
      *kinds.Add() = one;
      continue;
    }
    same->set_frames(same->frames() + one.frames());
    auto& when = *same->mutable_when();
    const auto differs = [&](const std::string& held) {
      return std::ranges::count(one.when(), held) == 0;
    };
    when.erase(std::remove_if(when.begin(), when.end(), differs), when.end());
  }
  std::stable_sort(kinds.begin(), kinds.end(),
                   [](const auto& a, const auto& b) { return a.frames() > b.frames(); });
}

}  // namespace mhics
