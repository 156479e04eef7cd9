#ifndef MHICS_CLIENT_SESSION_H_
#define MHICS_CLIENT_SESSION_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "absl/status/status.h"
#include "mhics/client/client.h"
#include "mhics/client/decider.h"
#include "mhics/client/frame_data.h"
#include "mhics/client/link.h"
#include "mhics/client/unsent_input.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/v1/decision.pb.h"

namespace mhics::internal {

// The client's half of the Play protocol: turns ids into handles and names into positions, and cuts
// the result into messages. It waits for the link however late that makes a reply, and fails for
// good when the link does.
class ClientSession final : public Decider {
 public:
  ClientSession(std::unique_ptr<Link> link, ClientOptions options, v1::StreamOrigin origin = {});

  void Decide(const FrameData& frame, ReplyDue due, ReplyData& reply) override;
  void Detach(std::span<const std::string> ids) override;
  absl::Status Explain(std::string_view id, v1::Explanation& explanation) override;
  absl::Status Flush() override;
  absl::Status Close() override;
  void Cancel() override { link_->Cancel(); }
  const absl::Status& failure() const override { return failure_; }

  // A FrozenCopy as bytes. `version` is null if the server had none to give.
  struct EncodedRules {
    std::shared_ptr<const NamedVersion> version;
    std::string brain;
  };
  // One for each of these NPCs, which must fit in one request.
  std::vector<EncodedRules> FetchRules(std::span<const std::string> ids);

 private:
  // An NPC that the game has named and not detached.
  struct Driven {
    enum class State : uint8_t { kToAttach, kLoading, kReady, kTakenOver };

    State state = State::kToAttach;
    uint64_t handle = 0;  // Kept in every state, for Detach.
    std::shared_ptr<const NamedVersion> version;
    std::string shared_brain;  // Empty unless it is a member, or asks to be one.
    uint64_t last_frame = 0;
    absl::Status taken_over;
    // What an attach asked for, which is asked again if it was answered with no handle.
    std::string wanted_archetype;
    bool wants_take_over = false;
    UnsentInput unsent;
  };

  // An entry of the current frame that has no answer yet.
  struct Pending {
    size_t npc = 0;
    Driven* driven = nullptr;  // Null once it is answered.
  };

  absl::Status Admit(const FrameData& frame, size_t npc, bool wait);
  void Attach(const FrameData& frame, std::span<const size_t> entries, bool wait, ReplyData& reply);
  void DeclareArchetypes();
  void LearnArchetypes(const google::protobuf::RepeatedPtrField<v1::ArchetypeVersion>& versions);
  absl::Status Observe(const FrameData& frame, const Pending& entry);
  void SendFrames(const FrameData& frame, ReplyData& reply);
  void SendPart(const FrameData& frame, ReplyData& reply);
  void ForgetTheGone(const FrameData& frame, ReplyData& reply);
  void DetachHandles(std::span<const uint64_t> handles);

  static void AnswerLoading(const FrameData& frame, Pending& entry, ReplyData& reply);
  static void AnswerError(const absl::Status& status, Pending& entry, ReplyData& reply);

  // Fills response_. False, with failure_ set, if it is not of the expected kind.
  bool Exchange(const v1::PlayRequest& request, v1::PlayResponse::ResponseCase expected);
  void Break(absl::Status cause);

  const std::unique_ptr<Link> link_;
  const ClientOptions options_;
  const v1::StreamOrigin origin_;
  absl::Status failure_;
  absl::node_hash_map<std::string, Driven> driven_;
  absl::flat_hash_map<uint64_t, std::shared_ptr<const NamedVersion>> versions_;
  uint64_t frames_ = 0;
  bool declared_ = false;

  // Working memory, reused from frame to frame.
  std::vector<Pending> pending_;
  std::vector<size_t> to_attach_;  // Positions in pending_.
  std::vector<size_t> part_;       // Positions in pending_ of the NPCs in frame_request_.
  v1::PlayRequest frame_request_;
  v1::PlayResponse response_;
  ObservationBuilder observation_;
  PackedReplyReader reader_;
  Decision decision_;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_SESSION_H_
