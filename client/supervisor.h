#ifndef MHICS_CLIENT_SUPERVISOR_H_
#define MHICS_CLIENT_SUPERVISOR_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "mhics/client/connection.h"
#include "mhics/client/decider.h"
#include "mhics/client/fallback_rules.h"
#include "mhics/client/npc_story.h"
#include "mhics/engine/shared_brain.h"

namespace mhics::internal {

// Sees that every NPC has a decision in time: the server's if it can be had, and else a stand-in's,
// made here by frozen rules. Each change of brain is a frame that resumes from the NPC's story.
class Supervisor final : public Decider {
 public:
  // `options.known_archetypes` are all that the game has.
  Supervisor(std::vector<std::string> addresses, const ClientOptions& options);

  void Decide(const FrameData& frame, ReplyDue due, ReplyData& reply) override;
  void Detach(std::span<const std::string> ids) override;
  absl::Status Explain(std::string_view id, v1::Explanation& explanation) override;
  absl::Status Flush() override;
  absl::Status Close() override;
  void Cancel() override { connection_.Cancel(); }
  const absl::Status& failure() const override { return closed_; }

 private:
  struct StandIn {
    std::shared_ptr<FallbackRules> rules;
    Member member;
  };

  // An NPC that the game has named and not detached.
  struct Ward {
    size_t kind = 0;                              // Its position in known_archetypes.
    std::shared_ptr<const NamedVersion> version;  // The server's, once it has answered.
    std::string shared_brain;
    NpcStory story;
    uint64_t stream = 0;  // Whose brain has heard all of the story; 0 for none.
    uint64_t last_frame = 0;
    bool sent = false;  // A stream may have it attached.
    bool wants_take_over = false;
    // The server's last answer, if that was no decision.
    absl::Status refusal;
    SteadyTime retry_at;
    std::shared_ptr<RulesSlot> slot;
    std::unique_ptr<StandIn> stand_in;

    bool is_anothers() const { return absl::IsAborted(refusal) || absl::IsAlreadyExists(refusal); }
  };

  absl::StatusOr<Ward*> Admit(const FrameData& frame, size_t npc);
  // Answers what the server can, and returns why it did not answer the rest.
  absl::Status AskServer(const FrameData& frame, ReplyDue due, ReplyData& reply);
  void ComposeRequest(const FrameData& frame, uint64_t stream, bool lockstep);
  void AddToRequest(const FrameData& frame, size_t npc, bool resume);
  void TakeDecisions(const FrameData& frame, uint64_t stream, ReplyData& reply);
  void TakeRefusals(const FrameData& frame, ReplyData& reply);
  std::shared_ptr<FallbackRules> RulesFor(Ward& ward);
  void Overhear(const FrameData& frame, size_t npc);
  absl::Status DecideLocally(const FrameData& frame, size_t npc, ReplyData& reply);
  void Tell(const FrameData& frame, size_t npc, ReplyData& reply);
  const std::shared_ptr<RulesSlot>& SlotOf(Ward& ward);
  void ForgetTheGone(const FrameData& frame, const ReplyData& reply);

  const ClientOptions options_;
  std::vector<std::shared_ptr<FallbackRules>> innate_;  // By kind.
  RulesUpdater updater_;
  absl::node_hash_map<std::string, Ward> wards_;
  // By shared brain. They outlast its members, whose successors will need them.
  absl::node_hash_map<std::string, std::shared_ptr<RulesSlot>> shared_slots_;
  size_t sweep_at_ = 0;
  uint64_t frames_ = 0;
  // How many NPCs may join or return to the server in one frame. All at once could make that frame
  // late, and then the next, for ever.
  size_t newcomers_allowed_;
  absl::Status closed_;

  // Of the frame under way.
  std::vector<Ward*> waiting_;  // By NPC; null once it is answered.
  std::vector<size_t> asked_;   // The NPCs of request_.
  FrameData request_;
  ReplyData answer_;
  ObservationBuilder observation_;
  Decision decision_;
  Workspace workspace_;

  OutageLog log_;
  Connection connection_;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_SUPERVISOR_H_
