#include <algorithm>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "mhics/client/link.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/explanation_proto.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/engine/explanation.h"
#include "mhics/engine/step.h"
#include "mhics/v1/decision.pb.h"

namespace mhics::internal {
namespace {

// With one client and no disk there is nothing to fence, load or save. An NPC's handle is its
// position plus 1. A brain stays in memory when detached; a member's place goes to the next.
class LocalLink final : public Link {
 public:
  LocalLink(std::vector<std::shared_ptr<const Archetype>> archetypes, LogFunction log)
      : archetypes_(std::move(archetypes)), log_(std::move(log)), sent_(archetypes_.size()) {}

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
      for (const uint64_t handle : request.detach().handles()) Detach(handle - 1);
    } else {
      response.mutable_flush();
    }
    return absl::OkStatus();
  }

  absl::Status Explain(const std::string& id, v1::Explanation& explanation) override {
    const auto found = positions_.find(id);
    if (found == positions_.end()) {
      return absl::NotFoundError(absl::StrCat("no brain has the id ", Quoted(id)));
    }
    const Npc& npc = npcs_[found->second];
    absl::StatusOr<v1::Explanation> explained = ExplainByName(*npc.brain, npc.member.get());
    if (explained.ok()) explanation = std::move(*explained);
    return explained.status();
  }

  void Cancel() override {}

 private:
  struct Npc {
    std::string id;
    std::shared_ptr<Brain> brain;
    std::string shared_brain;  // This and the next are empty unless it is a member.
    std::unique_ptr<Member> member;
  };

  size_t Add(Npc npc) {
    if (vacant_.empty()) {
      vacant_.push_back(npcs_.size());
      npcs_.emplace_back();
    }
    const size_t position = vacant_.back();
    vacant_.pop_back();
    positions_[npc.id] = position;
    npcs_[position] = std::move(npc);
    return position;
  }

  void Forget(size_t position) {
    positions_.erase(npcs_[position].id);
    npcs_[position] = {};
    vacant_.push_back(position);
  }

  // The NPC called `id`, which is given a brain of its own if it is new.
  absl::StatusOr<size_t> FindOrMakeBrain(const std::string& id, const v1::Attachment& wanted) {
    if (const auto found = positions_.find(id); found != positions_.end()) {
      RETURN_IF_ERROR(
          CheckSameArchetype(npcs_[found->second].brain->archetype()->name(), wanted.archetype()));
      return found->second;
    }
    ASSIGN_OR_RETURN(std::shared_ptr<const Archetype> archetype,
                     ChooseArchetype(archetypes_, wanted.archetype()));
    return Add(
        {.id = id, .brain = std::make_shared<Brain>(std::move(archetype), wanted.seed(), id)});
  }

  absl::StatusOr<size_t> FindOrMakeNpc(const v1::Attachment& wanted) {
    if (const auto found = positions_.find(wanted.id()); found != positions_.end()) {
      RETURN_IF_ERROR(
          CheckSameSharedBrain(npcs_[found->second].shared_brain, wanted.shared_brain()));
      return FindOrMakeBrain(wanted.id(), wanted);
    }
    if (wanted.shared_brain().empty()) return FindOrMakeBrain(wanted.id(), wanted);

    ASSIGN_OR_RETURN(const size_t owner, FindOrMakeBrain(wanted.shared_brain(), wanted));
    if (npcs_[owner].member) return SharedBrainIsMemberError(wanted.shared_brain());
    const std::shared_ptr<Brain>& brain = npcs_[owner].brain;
    return Add(
        {.id = wanted.id(),
         .brain = brain,
         .shared_brain = wanted.shared_brain(),
         .member = std::make_unique<Member>(brain->archetype(), wanted.seed(), wanted.id())});
  }

  void Attach(const v1::Attachment& npc, v1::AttachResponse& response) {
    v1::Attached& attached = *response.add_npcs();
    const absl::StatusOr<size_t> position = FindOrMakeNpc(npc);
    if (!position.ok()) {
      *attached.mutable_error() = ErrorToProto(position.status());
      return;
    }
    const std::shared_ptr<const Archetype>& archetype = npcs_[*position].brain->archetype();
    const size_t version =
        std::find(archetypes_.begin(), archetypes_.end(), archetype) - archetypes_.begin();
    attached.set_handle(*position + 1);
    attached.set_archetype_version(version);
    attached.set_shared_brain(npcs_[*position].shared_brain);
    if (sent_[version]) return;
    sent_[version] = true;
    v1::ArchetypeVersion& message = *response.add_archetypes();
    message.set_id(version);
    *message.mutable_archetype() = ArchetypeToProto(*archetype);
  }

  void Detach(size_t position) {
    const Npc& npc = npcs_[position];
    if (!npc.member) return;
    Leave(*npc.brain, *npc.member, workspace_);
    Forget(position);
  }

  absl::Status DecideOne(size_t position, const Observation& observation, bool died) {
    const Npc& npc = npcs_[position];
    absl::Status status =
        Step(*npc.brain, npc.member.get(), observation, died, workspace_, decision_);
    if (status.ok() && died && npc.member) Forget(position);
    return status;
  }

  void CheckClock(const Npc& npc) {
    // A member that has died has no brain.
    if (!log_ || npc.brain == nullptr || !HasClockFault(*npc.brain, npc.member.get())) return;
    const Archetype& archetype = *npc.brain->archetype();
    if (warned_of_clock_.insert(&archetype).second) log_(ClockWarning(archetype));
  }

  absl::Status Decide(const v1::PackedFrame& frame, v1::PackedReply& reply) {
    RETURN_IF_ERROR(reader_.Open(frame));
    for (int npc = 0; npc < reader_.size(); ++npc) {
      const absl::Status status =
          DecideOne(reader_.handle(npc) - 1, reader_.observation(npc), reader_.died(npc));
      if (status.ok()) {
        AppendDecision(decision_, reply);
        if (workspace_.activity().elapsed == 0) CheckClock(npcs_[reader_.handle(npc) - 1]);
      } else {
        AppendError(status, reply);
      }
    }
    return absl::OkStatus();
  }

  const std::vector<std::shared_ptr<const Archetype>> archetypes_;
  const LogFunction log_;
  absl::flat_hash_set<const Archetype*> warned_of_clock_;
  std::vector<bool> sent_;
  std::vector<Npc> npcs_;
  std::vector<size_t> vacant_;
  absl::flat_hash_map<std::string, size_t> positions_;
  PackedFrameReader reader_;
  Workspace workspace_;
  Decision decision_;
};

}  // namespace

absl::Status CheckArchetypes(const std::vector<std::shared_ptr<const Archetype>>& archetypes) {
  if (archetypes.empty()) return absl::InvalidArgumentError("there must be at least one archetype");
  absl::flat_hash_set<std::string> names;
  for (const std::shared_ptr<const Archetype>& archetype : archetypes) {
    if (archetype == nullptr) return absl::InvalidArgumentError("an archetype is null");
    if (!names.insert(archetype->name()).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("two archetypes are called ", Quoted(archetype->name())));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Link>> OpenLocalLink(
    std::vector<std::shared_ptr<const Archetype>> archetypes, LogFunction log) {
  RETURN_IF_ERROR(CheckArchetypes(archetypes));
  return std::make_unique<LocalLink>(std::move(archetypes), std::move(log));
}

}  // namespace mhics::internal
