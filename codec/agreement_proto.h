#ifndef MHICS_CODEC_AGREEMENT_PROTO_H_
#define MHICS_CODEC_AGREEMENT_PROTO_H_

#include "mhics/engine/population/agreement.h"
#include "mhics/v1/admin.pb.h"

namespace mhics {

v1::GetAgreementResponse AgreementToProto(const Agreement& agreement, const Archetype& archetype);

// Adds the frames of `more` to those of `all`.
void AddAgreement(const v1::GetAgreementResponse& more, v1::GetAgreementResponse& all);

}  // namespace mhics

#endif  // MHICS_CODEC_AGREEMENT_PROTO_H_
