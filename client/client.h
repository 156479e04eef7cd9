// The game's side of mhics: say what NPCs perceive, by name, and learn what they should do.
//
//   absl::StatusOr<mhics::Client> client = mhics::Client::Start(archetypes, {"127.0.0.1:7411"});
//   mhics::Frame frame;
//   mhics::Reply reply;
//
//   // Each tick:
//   while (client->Poll(reply)) {
//     for (const mhics::Reply::Npc& npc : reply.npcs()) Apply(npc.id, npc.stopped, npc.actions);
//   }
//   frame.Begin(now);
//   frame.AddNpc("anna", "villager").Perceive("place", "field").Need("hunger", 0.4);
//   frame.AddTarget(7).PerceiveTarget("hostile", false);
//   absl::Status status = client->Submit(frame);
//
// One thread at a time may use a Client, a Frame or a Reply. docs/protocol.md says what each fact
// of a frame means.

#ifndef MHICS_CLIENT_CLIENT_H_
#define MHICS_CLIENT_CLIENT_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "mhics/client/credentials.h"

namespace mhics {

class Archetype;  // From LoadArchetypes, in "mhics/codec/archetype_yaml.h".

namespace v1 {
class Explanation;  // In "mhics/v1/explanation.pb.h".
class NpcFrame;     // In "mhics/v1/frame.pb.h".
}  // namespace v1

namespace internal {
class FrameData;
struct ReplyData;
}  // namespace internal

// A perception's value: a bool, a number, or the name of a value or band.
class Percept {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>>
  Percept(Number number)
      : kind_(std::is_same_v<Number, bool> ? Kind::kBool : Kind::kNumber),
        number_(static_cast<double>(number)) {}
  Percept(std::string_view name) : name_(name) {}
  Percept(const std::string& name) : name_(name) {}
  Percept(const char* name) : name_(name) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  friend class Frame;
  enum class Kind : uint8_t { kBool, kNumber, kName };

  Kind kind_ = Kind::kName;
  double number_ = 0;
  std::string_view name_;
};

// What some NPCs perceive at one moment. Building it only copies the arguments: names are looked up
// later, and a mistake comes back in the reply. Reuse one, and it stops allocating.
class Frame {
 public:
  Frame();
  Frame(Frame&&) noexcept;
  Frame& operator=(Frame&&) noexcept;
  ~Frame();

  // Empties the frame. `time` is the game's clock in seconds, from any origin.
  Frame& Begin(double time);

  // The calls that follow describe this NPC. An id that the client has not seen is attached, and
  // gets a new brain if it has none; that needs `archetype`, unless there is only one. A client
  // from Start needs it for every id that is new to it, or was detached.
  Frame& AddNpc(std::string_view id, std::string_view archetype = {});
  // The same with all that the protocol can say of an NPC, as in a recording.
  Frame& AddNpc(const v1::NpcFrame& npc);
  // A zone handover: takes the NPC from any other client that drives it, whose replies for it are
  // then kAborted. Call it once, in the NPC's first frame here.
  Frame& TakeOver();
  // Makes a new NPC a member of the brain with this id, which is made if it is new too. Later
  // frames need not repeat it, except with TakeOver or after Detach.
  Frame& ShareBrain(std::string_view shared_brain);

  // A perception or signal that is left out keeps its last value.
  Frame& Perceive(std::string_view perception, const Percept& value) {
    return AddPercept(/*of_target=*/false, perception, value);
  }
  Frame& Score(std::string_view motivation, double own);
  Frame& Score(std::string_view motivation, double own, double rival);
  Frame& Need(std::string_view motivation, double need);
  Frame& Personality(std::string_view motivation, double factor);

  // Targets, and what is unavailable, hold for this frame alone.
  Frame& AddTarget(uint64_t id);
  // Of the last target added.
  Frame& PerceiveTarget(std::string_view perception, const Percept& value) {
    return AddPercept(/*of_target=*/true, perception, value);
  }
  Frame& Unavailable(std::string_view action, std::optional<uint64_t> target = {});

  // A running action ended; or the game never started it, and it earns no credit.
  Frame& Finished(std::string_view action, std::optional<uint64_t> target = {});
  Frame& Refused(std::string_view action, std::optional<uint64_t> target = {});
  // Stops all actions and starts afresh, as at a respawn. What was learned stays.
  Frame& Reset();
  // This is the NPC's last frame: its signals count, and the reply stops all that it ran. A member
  // is then forgotten, with no need for Detach, unless the reply is an error. Others keep their
  // brains.
  Frame& Died();

  // The game's own AI is in charge in this frame, and the brain only watches: the reply is what it
  // would have done. Call Did for all that the AI is doing; Watch alone says that it idles.
  Frame& Watch();
  Frame& Did(std::string_view action, std::optional<uint64_t> target = {});
  // NPCs whose scores depend on each other name one cohort, and so get the same variant in a trial
  // or a rollout. It lasts until it is sent again, as does the skill, which is from 0 to 1.
  Frame& Cohort(std::string_view cohort);
  Frame& Skill(double skill);
  // From the NPC's side: once for each encounter, in any frame after it.
  Frame& Outcome(bool won);

  // For the library's own use.
  internal::FrameData& data() { return *data_; }
  const internal::FrameData& data() const { return *data_; }

 private:
  // Inline, as the kind of value is mostly known where it is called.
  Frame& AddPercept(bool of_target, std::string_view perception, const Percept& value) {
    if (value.kind_ == Percept::Kind::kName) return AddName(of_target, perception, value.name_);
    return AddNumber(of_target, value.kind_ == Percept::Kind::kBool, perception, value.number_);
  }
  Frame& AddName(bool of_target, std::string_view perception, std::string_view name);
  Frame& AddNumber(bool of_target, bool is_bool, std::string_view perception, double number);

  std::unique_ptr<internal::FrameData> data_;
};

// What the NPCs of one frame do. Its views last until it is next filled, even past the client.
class Reply {
 public:
  struct Action {
    std::string_view name;
    std::optional<uint64_t> target;
    std::span<const std::string_view> resources;
    bool started = false;  // It begins in this frame.
  };

  // With an error or `loading` both lists are empty, and the NPC should go on as it was.
  struct Npc {
    std::string_view id;
    // kInvalidArgument: its input was wrong, and its brain is unchanged. kAlreadyExists: another
    // client drives it. kAborted: another took it over, and has it until Detach or TakeOver.
    absl::Status status;
    // Only after Client::Connect: its brain is still being read. The client keeps its perceptions,
    // signals, finished and refused actions and reset, and sends them with its next frame, or
    // before Detach or Close gives it up.
    bool loading = false;
    // Only after Client::Start: this process decided, by frozen rules, in place of the server.
    bool local = false;
    // Until this game time, a frame that repeats this one's input changes nothing, and the client
    // does not send it. A game may save itself the work, and leave the NPC out until then or until
    // its input changes; an operator's changes then reach it that much later.
    double quiet_until = 0;
    std::span<const Action> stopped;  // Stop these first.
    std::span<const Action> actions;  // The complete set to run now. Empty means idle.
  };

  Reply();
  Reply(Reply&&) noexcept;
  Reply& operator=(Reply&&) noexcept;
  ~Reply();

  // kInvalidArgument: the frame as a whole was refused, and npcs() is empty. Any other failure is
  // the broken connection of Client::Connect, and the status of each NPC that it left unanswered.
  const absl::Status& status() const;
  // Why NPCs are `local`; OK if none is.
  const absl::Status& local_cause() const;
  double time() const;                // The frame's.
  std::span<const Npc> npcs() const;  // In the frame's order.

  // For the library's own use.
  internal::ReplyData& data() { return *data_; }

 private:
  std::unique_ptr<internal::ReplyData> data_;
};

// Takes one line, without its end.
using LogFunction = std::function<void(std::string_view line)>;
// Writes "mhics: LINE" to standard error.
void LogToStderr(std::string_view line);

struct ClientOptions {
  // Seeds new brains. Unset: the server's seed, or 0 in process.
  std::optional<uint64_t> seed;
  // Take each NPC from whoever drives it when this client first names it.
  bool take_over = false;
  // For Connect: the archetypes that the game was built against, as Start takes them. For one that
  // is not here, the client keeps to the latest version when it connects.
  std::vector<std::shared_ptr<const Archetype>> known_archetypes;
  // The most frames that may be submitted and not yet polled.
  int max_frames_in_flight = 32;
  // A server that takes longer to connect, answer or save counts as lost.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  // For a server that uses TLS or tokens.
  Credentials credentials;

  // For Start. A frame that the server has not answered this long after Submit is decided locally.
  std::chrono::milliseconds reply_deadline{100};
  // For Start: how often each brain's rules are fetched, to act by during an outage.
  std::chrono::milliseconds rules_refresh = std::chrono::seconds(60);
  // For Start: the longest pause between two rounds of attempts to connect.
  std::chrono::milliseconds max_backoff = std::chrono::seconds(5);

  // Is told of faults that no call returns: why a client from Start does without the server, once
  // for each change of cause, and a clock that keeps an InProcess one from learning. It runs on the
  // client's threads or within Decide, one call at a time, and must not call the client. May be
  // null.
  LogFunction log = LogToStderr;
};

// Drives NPCs' brains. Calls take effect in the order in which they were made. A frame may be of
// any size.
class Client {
 public:
  // For a game. Returns at once, and from then on keeps a connection to the first of `addresses`,
  // each HOST:PORT, that answers. Whatever the server cannot decide in time is decided locally, by
  // the rules last fetched or else by those of `archetypes`.
  //
  // Frames and replies keep to the names in `archetypes`, whatever is published later. Each must
  // have the names of a version that the server has had.
  static absl::StatusOr<Client> Start(std::vector<std::shared_ptr<const Archetype>> archetypes,
                                      std::vector<std::string> addresses,
                                      const ClientOptions& options = {});
  // For a tool that wants the server's replies or none. Waits for the connection, and once that
  // breaks every later call fails with the cause. kUnauthenticated or kPermissionDenied: the server
  // wants another token, and trying again will not help.
  static absl::StatusOr<Client> Connect(std::string_view address,
                                        const ClientOptions& options = {});
  // Gives the replies that a server would, from brains that live as long as the client.
  static absl::StatusOr<Client> InProcess(std::vector<std::shared_ptr<const Archetype>> archetypes,
                                          const ClientOptions& options = {});

  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;
  // Drops the connection without waiting. The server still detaches and saves the brains.
  ~Client();

  // These three never wait for the network, a disk or a brain.

  // Takes the frame's contents and leaves it empty; it then gets exactly one reply. A failure
  // leaves the frame as it was: kResourceExhausted if too many frames are in flight.
  absl::Status Submit(Frame& frame);
  // Overwrites `reply` with that of the oldest submitted frame. False if it has not come yet.
  bool Poll(Reply& reply);
  // Gives the NPC up, to be saved. Naming it in a later frame attaches it again. A member's
  // credit is settled, and it is forgotten.
  void Detach(std::string_view id);

  // These four are not for a live game's tick. They wait, first of all for the frames already
  // submitted, whose replies stay for Poll.

  // One frame in lockstep: no NPC is `loading`, or `local` for lack of time. Returns
  // reply.status().
  absl::Status Decide(const Frame& frame, Reply& reply);
  // Why the NPC does what it does. kNotFound for an unknown id, such as that of a dead member.
  absl::Status Explain(std::string_view id, v1::Explanation& explanation);
  // Returns once this client's brains, with those that it detached, are on disk.
  absl::Status Flush();
  // Detaches every NPC, waits for the save and ends the connection. Only Poll works afterwards.
  absl::Status Close();

 private:
  class Impl;

  explicit Client(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace mhics

#endif  // MHICS_CLIENT_CLIENT_H_
