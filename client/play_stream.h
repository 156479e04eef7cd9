#ifndef MHICS_CLIENT_PLAY_STREAM_H_
#define MHICS_CLIENT_PLAY_STREAM_H_

#include <grpcpp/client_context.h>
#include <grpcpp/completion_queue.h>

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "mhics/client/npc_entry.h"
#include "mhics/client/transport/route.h"
#include "mhics/codec/wire/packed_frame.h"
#include "mhics/v1/decision.grpc.pb.h"

namespace mhics::internal {

// The client's half of one Play stream, with at most one request in flight.
//
// The calling thread drives gRPC's asynchronous API: unlike the blocking one it can put a deadline
// on a single response, and unlike the callback one it needs no hop between threads. A call that
// passes its `due` gives kDeadlineExceeded and leaves its request in flight; that response is later
// dropped. A request that passes ClientOptions::timeout fails the stream for good.
//
// One thread at a time may call it, and any thread may call Cancel meanwhile.
class PlayStream {
 public:
  // Takes a FrozenCopy as bytes. The version is null if the server had none to give.
  using RulesCallback =
      std::function<void(const std::shared_ptr<const NamedVersion>&, const std::string& brain)>;

  // `options` must outlive it.
  PlayStream(Route route, const ClientOptions& options, v1::StreamOrigin origin);
  ~PlayStream();

  // Waits for the server, and declares the known archetypes. Call it first.
  absl::Status Open(std::chrono::milliseconds patience);
  void Cancel() { context_.TryCancel(); }
  const absl::Status& failure() const { return failure_; }
  bool has_served() const { return has_served_; }  // It has answered a frame or a flush.

  // Waits for the request in flight, and sends the queued detaches. It must succeed before the
  // next four calls. Once a response is overdue, only kNoDeadline waits for it.
  absl::Status CatchUp(SteadyTime due);

  // Gives each NPC its handle, state and version. For one that gets none, calls `unattached` with
  // its position and the error, which is OK if its brain is loading.
  absl::Status Attach(std::span<NpcEntry* const> npcs, bool wait, SteadyTime due,
                      absl::FunctionRef<void(size_t, const absl::Status&)> unattached);
  // Sends frame(), which stays as it is.
  absl::Status SendFrame(SteadyTime due);
  absl::Status Flush();
  absl::Status Explain(std::string_view id, v1::Explanation& explanation);

  // Empties frame().
  void BeginFrame(double time, bool lockstep);
  // Adds an NPC to frame(). False, adding nothing, if the request or its response could get too
  // large for one message.
  bool AddToFrame(const NpcEntry& npc, const Observation& observation, bool died,
                  const v1::Blackboard* blackboard);
  const v1::PackedFrame& frame() const { return frame_request_.frame(); }
  const v1::PackedReply& reply() const { return response_.frame(); }

  // Whether the server has said that this quiet NPC needs a frame, since it was last given one.
  bool IsWoken(const NpcEntry& npc) const { return !woken_.empty() && woken_.contains(npc.handle); }

  // These two queue requests for the stream's idle moments. Detach keeps the entry until then, as
  // an attach in flight may yet give it a handle. FetchRules is false if its queue is full.
  void Detach(std::unique_ptr<NpcEntry> npc) { to_detach_.push_back(std::move(npc)); }
  bool FetchRules(uint64_t handle, RulesCallback done);

  bool has_background_work() const;
  // Sends the next queued request if none is in flight, without waiting.
  void StartBackgroundWork();
  // Waits until no request is in flight, or else until `until`, which gives false.
  bool AwaitIdle(SteadyTime until);

 private:
  struct Fetch {
    uint64_t handle = 0;
    RulesCallback done;
  };

  void Send(const v1::PlayRequest& request);
  absl::Status Await(SteadyTime due);
  void ExpectEvents(int events);
  bool AwaitEvents(SteadyTime until);
  void TakeResponse();
  void LearnVersions(const google::protobuf::RepeatedPtrField<v1::ArchetypeVersion>& versions);
  std::shared_ptr<const NamedVersion> FindVersion(uint64_t id) const;
  // Ends the call, whose operation has failed, and says why.
  absl::Status Finish();
  // Ends the stream, as the server has broken the protocol.
  void Fail(const std::string& violation);

  const Route route_;
  const ClientOptions& options_;
  const v1::StreamOrigin origin_;
  const std::shared_ptr<grpc::Channel> channel_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  const std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::PlayRequest, v1::PlayResponse>> call_;
  std::chrono::milliseconds timeout_;
  bool connected_ = false;
  bool has_served_ = false;
  bool finished_ = false;
  absl::Status failure_;
  absl::flat_hash_map<uint64_t, std::shared_ptr<const NamedVersion>> versions_;
  absl::flat_hash_set<uint64_t> woken_;

  // The request in flight.
  int pending_events_ = 0;
  bool events_ok_ = true;
  bool overdue_ = false;
  bool timed_out_ = false;
  SteadyTime times_out_at_;
  int expected_kind_ = 0;
  std::vector<NpcEntry*> attaching_;
  std::vector<RulesCallback> fetching_;
  v1::PlayResponse response_;

  std::deque<std::unique_ptr<NpcEntry>> to_detach_;
  std::deque<Fetch> to_fetch_;

  v1::PlayRequest frame_request_;
  size_t request_bytes_ = 0;  // This and the next are upper bounds.
  size_t reply_bytes_ = 0;
};

// The most that one NPC's PackedSizeBound may be. Leaves room for the columns' tags and lengths.
inline constexpr size_t kMaxColumnBytes = kMaxMessageBytes - 1024;

}  // namespace mhics::internal

#endif  // MHICS_CLIENT_PLAY_STREAM_H_
