#ifndef MHICS_CLIENT_SESSION_H_
#define MHICS_CLIENT_SESSION_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "mhics/client/connector.h"
#include "mhics/client/fallback_rules.h"
#include "mhics/client/in_process_brains.h"
#include "mhics/client/npc_entry.h"
#include "mhics/client/outage_log.h"
#include "mhics/client/play_stream.h"

namespace mhics::internal {

// The core of every Client: keeps the table of NPCs, turns a frame's names into positions, and has
// a brain decide, on the server or in this process. Its calls mirror Client's, and may wait. One
// thread at a time may make them, and any thread may call Cancel meanwhile.
class ClientSession {
 public:
  // Which of Client's factories it serves. They differ in what becomes of an NPC that the server
  // does not decide for.
  enum class Kind : uint8_t {
    kStart,      // It is decided here by frozen rules, and later resumes on the server.
    kConnect,    // It gets the error, or `loading`.
    kInProcess,  // There is no server. It is decided here by a brain that learns.
  };

  // `options` must outlive it. Except for kConnect, its known_archetypes are all that there are.
  ClientSession(Kind kind, std::vector<std::string> addresses, const ClientOptions& options);

  // For kConnect, before any other call.
  absl::Status Connect() { return connector_.Connect(options_.timeout); }
  // `due` is when the game wants the reply. kNoDeadline is lockstep, which waits for loads too.
  void Decide(const FrameData& frame, SteadyTime due, ReplyData& reply);
  void Detach(std::span<const std::string> ids);
  absl::Status Explain(std::string_view id, v1::Explanation& explanation);
  absl::Status Flush();
  absl::Status Close();
  // Makes a call that is waiting return soon.
  void Cancel() { connector_.Cancel(); }
  // OK for as long as it can take frames.
  const absl::Status& failure() const { return failure_; }

  // Detaches, fetches of rules and late responses. One call waits for a few milliseconds at most.
  bool has_background_work() const { return stream_ != nullptr && stream_->has_background_work(); }
  void DoBackgroundWork();

 private:
  using State = NpcEntry::State;

  static constexpr size_t kLookAhead = 8;  // In NPCs, for prefetching.
  static constexpr size_t kMostNewcomers = 2048;

  // One NPC of the frame under way.
  struct Pending {
    NpcEntry* npc = nullptr;  // Null once it is answered.
    size_t position = 0;      // In the frame and the reply.
    std::string_view archetype;
    EncodedFacts facts;
    bool died = false;
    bool repeats = false;  // Its QuietSpell covers this frame.
  };

  // The table.
  NpcEntry* Find(std::string_view id) const;
  // Fills pending_ with the NPCs that may be decided for.
  void AdmitAll(const FrameData& frame, ReplyData& reply);
  absl::StatusOr<NpcEntry*> Admit(const FrameData& frame, size_t position, NpcEntry* found);
  void ForgetDeadAndUnused(const FrameData& frame, ReplyData& reply);
  void Forget(const NpcEntry& npc);
  void SendHeldInput(std::span<const std::string> ids);

  // Fills observation_. With `replay`, the brain has missed earlier frames.
  absl::Status Resolve(const Pending& entry, const Archetype& archetype, bool replay);

  // Deciding on the server. AskServer answers what it can, and returns why it left the rest.
  absl::Status AskServer(SteadyTime due, ReplyData& reply);
  bool IsQuiet(const Pending& entry) const;
  absl::Status AnswerQuiet(SteadyTime due, ReplyData& reply);
  void RepeatAnswer(Pending& entry, ReplyData& reply);
  absl::Status SendFrames(std::span<Pending* const> entries, SteadyTime due, ReplyData& reply);
  absl::Status SendPart(std::span<Pending* const> part, SteadyTime due, ReplyData& reply);
  void HandleUndecided(Pending& entry, const absl::Status& status, ReplyData& reply);
  void RefreshRules(NpcEntry& npc, SteadyTime now);
  absl::Status AwaitStream(SteadyTime due);
  void DropStreamIfFailed();

  // Deciding in this process.
  absl::Status DecideLocally(const Pending& entry, bool replay, ReplyData& reply);
  absl::Status DecideByFallback(Pending& entry, ReplyData& reply);

  const Kind kind_;
  const ClientOptions& options_;
  absl::Status failure_;
  absl::flat_hash_map<std::string, std::unique_ptr<NpcEntry>> npcs_;
  uint64_t frames_ = 0;
  double time_ = 0;  // Of the last frame.
  InProcessBrains in_process_;
  FallbackRules fallback_;

  OutageLog log_;
  Connector connector_;
  PlayStream* stream_ = nullptr;  // The connector's, while one is open.
  uint64_t stream_number_ = 0;    // How many there have been.
  // How many NPCs may join or return to the server in one frame. All at once could make that frame
  // late, and then the next, for ever.
  size_t newcomers_allowed_;

  // Working memory, reused from frame to frame.
  std::vector<NpcEntry*> found_;
  std::vector<Pending> pending_;
  std::vector<Pending*> quiet_;  // Those that are not sent, until they are answered.
  bool lockstep_ = false;
  ObservationBuilder observation_;
  PackedFrameReader sent_;
  PackedReplyReader answers_;
  Decision decision_;
  Workspace workspace_;
};

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_SESSION_H_
