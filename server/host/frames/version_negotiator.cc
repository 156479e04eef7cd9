#include "mhics/server/host/frames/version_negotiator.h"

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/text.h"
#include "mhics/server/host/archetypes/translation.h"

namespace mhics {
namespace {

constexpr size_t kMostDeclared = 256;

}  // namespace

VersionNegotiator::VersionNegotiator(const Catalog& catalog) : catalog_(catalog) {
  for (const ArchetypeVersion* latest : catalog.Latest())
    negotiated_.emplace(latest->archetype->name(), latest);
}

void VersionNegotiator::Declare(const v1::Archetype& known) {
  declared_too_many_ = declared_too_many_ || declared_.size() >= kMostDeclared;
  if (declared_too_many_) return;
  declared_.insert_or_assign(known.name(), ArchetypeFromProto(known));
  if (const ArchetypeVersion* latest = catalog_.Latest(known.name())) {
    Negotiate(*latest).IgnoreError();  // An attach will meet the error again.
  }
}

absl::StatusOr<const ArchetypeVersion*> VersionNegotiator::Negotiate(
    const ArchetypeVersion& latest) {
  const std::string& name = latest.archetype->name();
  if (declared_too_many_) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "more than ", kMostDeclared, " of this stream's known_archetypes are not published"));
  }
  const auto copy = declared_.find(name);
  if (copy == declared_.end()) return negotiated_.try_emplace(name, &latest).first->second;
  if (!copy->second.ok()) return absl::InvalidArgumentError(copy->second.status().message());
  const ArchetypeVersion* same = FindSameNames(latest, (*copy->second)->spec());
  if (same == nullptr) {
    return absl::FailedPreconditionError(
        absl::StrCat("no published version of archetype ", Quoted(name),
                     " has the names of the game's copy; publish it with 'mhics archetype apply'"));
  }
  declared_.erase(copy);
  return negotiated_[name] = same;
}

void VersionNegotiator::SendVersion(uint64_t id, const Archetype& archetype,
                                    google::protobuf::RepeatedPtrField<v1::ArchetypeVersion>& to) {
  if (!sent_versions_.insert(id).second) return;
  v1::ArchetypeVersion& version = *to.Add();
  version.set_id(id);
  *version.mutable_archetype() = ArchetypeToProto(archetype);
}

}  // namespace mhics
