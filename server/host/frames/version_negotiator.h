#ifndef MHICS_SERVER_HOST_FRAMES_VERSION_NEGOTIATOR_H_
#define MHICS_SERVER_HOST_FRAMES_VERSION_NEGOTIATOR_H_

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "absl/status/statusor.h"
#include "mhics/server/host/archetypes/catalog.h"
#include "mhics/v1/decision.pb.h"

namespace mhics {

// Which version of each archetype one stream's frames use, and which it has been sent. One thread
// at a time may call it.
class VersionNegotiator {
 public:
  explicit VersionNegotiator(const Catalog& catalog);

  // Takes the game's own copy of an archetype.
  void Declare(const v1::Archetype& known);
  // The version that the game knows of the archetype whose latest this is.
  absl::StatusOr<const ArchetypeVersion*> Negotiate(const ArchetypeVersion& latest);
  // Adds the version to a reply, unless an earlier one had it.
  void SendVersion(uint64_t id, const Archetype& archetype,
                   google::protobuf::RepeatedPtrField<v1::ArchetypeVersion>& to);

 private:
  const Catalog& catalog_;
  std::unordered_set<uint64_t> sent_versions_;
  // By archetype: the version that the game knows, which a patch does not change.
  std::unordered_map<std::string, const ArchetypeVersion*> negotiated_;
  // By archetype: the game's copies that no published version fits so far.
  std::unordered_map<std::string, absl::StatusOr<std::shared_ptr<const Archetype>>> declared_;
  bool declared_too_many_ = false;
};

}  // namespace mhics

#endif  // MHICS_SERVER_HOST_FRAMES_VERSION_NEGOTIATOR_H_
