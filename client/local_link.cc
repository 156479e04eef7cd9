#include <algorithm>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "mhics/client/link.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/named_frame.h"
#include "mhics/codec/packed_frame.h"
#include "mhics/codec/text.h"
#include "mhics/engine/brain.h"
#include "mhics/v1/decision.pb.h"

namespace mhics::internal {
namespace {

// With one client and no disk there is nothing to fence, load or save. A brain's handle is its
// position plus 1, and it stays in memory when detached.
class LocalLink final : public Link {
 public:
  explicit LocalLink(std::vector<std::shared_ptr<const Archetype>> archetypes)
      : archetypes_(std::move(archetypes)), sent_(archetypes_.size()) {}

  absl::Status Exchange(const v1::PlayRequest& request, v1::PlayResponse& response) override {
    if (request.has_frame()) {
      response.mutable_frame()->Clear();
      return Decide(request.frame(), *response.mutable_frame());
    }
    response.Clear();
    if (request.has_attach()) {
      v1::AttachResponse& attach = *response.mutable_attach();
      for (const v1::Attachment& npc : request.attach().npcs()) Attach(npc, attach);
    } else if (request.has_detach()) {
      response.mutable_detach();
    } else {
      response.mutable_flush();
    }
    return absl::OkStatus();
  }

  void Cancel() override {}

 private:
  absl::StatusOr<size_t> FindOrMakeBrain(const v1::Attachment& npc) {
    if (const auto found = positions_.find(npc.id()); found != positions_.end()) {
      const absl::Status same =
          CheckSameArchetype(brains_[found->second].archetype()->name(), npc.archetype());
      if (!same.ok()) return same;
      return found->second;
    }
    absl::StatusOr<std::shared_ptr<const Archetype>> archetype =
        ChooseArchetype(archetypes_, npc.archetype());
    if (!archetype.ok()) return archetype.status();
    brains_.emplace_back(*std::move(archetype), npc.seed(), npc.id());
    return positions_[npc.id()] = brains_.size() - 1;
  }

  void Attach(const v1::Attachment& npc, v1::AttachResponse& response) {
    v1::Attached& attached = *response.add_npcs();
    const absl::StatusOr<size_t> position = FindOrMakeBrain(npc);
    if (!position.ok()) {
      *attached.mutable_error() = ErrorToProto(position.status());
      return;
    }
    const std::shared_ptr<const Archetype>& archetype = brains_[*position].archetype();
    const size_t version =
        std::find(archetypes_.begin(), archetypes_.end(), archetype) - archetypes_.begin();
    attached.set_handle(*position + 1);
    attached.set_archetype_version(version);
    if (sent_[version]) return;
    sent_[version] = true;
    v1::ArchetypeVersion& message = *response.add_archetypes();
    message.set_id(version);
    *message.mutable_archetype() = ArchetypeToProto(*archetype);
  }

  absl::Status Decide(const v1::PackedFrame& frame, v1::PackedReply& reply) {
    if (absl::Status status = reader_.Open(frame); !status.ok()) return status;
    for (int npc = 0; npc < reader_.size(); ++npc) {
      Brain& brain = brains_[reader_.handle(npc) - 1];
      const absl::Status status = brain.Decide(reader_.observation(npc), workspace_, decision_);
      if (status.ok()) {
        AppendDecision(decision_, reply);
      } else {
        AppendError(status, reply);
      }
    }
    return absl::OkStatus();
  }

  const std::vector<std::shared_ptr<const Archetype>> archetypes_;
  std::vector<bool> sent_;
  std::vector<Brain> brains_;
  absl::flat_hash_map<std::string, size_t> positions_;
  PackedFrameReader reader_;
  Workspace workspace_;
  Decision decision_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Link>> OpenLocalLink(
    std::vector<std::shared_ptr<const Archetype>> archetypes) {
  if (archetypes.empty()) return absl::InvalidArgumentError("there must be at least one archetype");
  absl::flat_hash_set<std::string> names;
  for (const std::shared_ptr<const Archetype>& archetype : archetypes) {
    if (archetype == nullptr) return absl::InvalidArgumentError("an archetype is null");
    if (!names.insert(archetype->name()).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("two archetypes are called ", Quoted(archetype->name())));
    }
  }
  return std::make_unique<LocalLink>(std::move(archetypes));
}

}  // namespace mhics::internal
