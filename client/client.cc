#include "mhics/client/client.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "absl/strings/str_cat.h"
#include "mhics/client/frame_data.h"
#include "mhics/client/link.h"
#include "mhics/client/pipeline.h"
#include "mhics/client/route.h"
#include "mhics/client/session.h"
#include "mhics/client/supervisor.h"
#include "mhics/codec/util/status_macros.h"

namespace mhics {
namespace {

using Kind = NamedFact::Kind;
using Value = NamedFact::Value;
using Label = internal::FactList::Label;

[[gnu::noinline]] Frame& AddAnyNumberTo(Frame& frame, Label label, std::string_view name,
                                        double number) {
  frame.data().AddFact({.kind = label.kind,
                        .value = label.value,
                        .field = label.field,
                        .name = name,
                        .number = number});
  return frame;
}

// Nearly all that a frame costs the game. The usual case calls nothing, and so saves no registers.
[[gnu::always_inline]] inline Frame& AddNumberTo(Frame& frame, Label label, std::string_view name,
                                                 double number) {
  if (frame.data().TryAddNumber(label, name, number)) [[likely]]
    return frame;
  return AddAnyNumberTo(frame, label, name, number);
}

Label SignalLabel(SignalField field) { return {Kind::kSignal, Value::kNumber, field}; }

absl::Status CheckOptions(const ClientOptions& options) {
  if (options.max_frames_in_flight < 1) {
    return absl::InvalidArgumentError("max_frames_in_flight must be at least 1");
  }
  for (const auto& [name, time] :
       {std::pair("timeout", options.timeout), std::pair("reply_deadline", options.reply_deadline),
        std::pair("rules_refresh", options.rules_refresh),
        std::pair("max_backoff", options.max_backoff)}) {
    if (time.count() <= 0)
      return absl::InvalidArgumentError(absl::StrCat(name, " must be positive"));
  }
  if (std::ranges::find(options.known_archetypes, nullptr) != options.known_archetypes.end()) {
    return absl::InvalidArgumentError("one of known_archetypes is null");
  }
  return absl::OkStatus();
}

// A time point overflows past a few centuries, and milliseconds::max() is a fair way to say never.
ClientOptions WithinAYear(ClientOptions options) {
  for (std::chrono::milliseconds* time :
       {&options.timeout, &options.reply_deadline, &options.rules_refresh, &options.max_backoff}) {
    *time = std::min<std::chrono::milliseconds>(*time, std::chrono::years(1));
  }
  return options;
}

std::unique_ptr<internal::ClientPipeline> PipelineOver(std::unique_ptr<internal::Link> link,
                                                       const ClientOptions& options) {
  return std::make_unique<internal::ClientPipeline>(
      std::make_unique<internal::ClientSession>(std::move(link), options), WithinAYear(options));
}

}  // namespace

void LogToStderr(std::string_view line) {
  std::fprintf(stderr, "mhics: %.*s\n", static_cast<int>(line.size()), line.data());
}

Frame::Frame() : data_(std::make_unique<internal::FrameData>()) {}
Frame::Frame(Frame&&) noexcept = default;
Frame& Frame::operator=(Frame&&) noexcept = default;
Frame::~Frame() = default;

Frame& Frame::Begin(double time) {
  data_->Begin(time);
  return *this;
}

Frame& Frame::AddNpc(std::string_view id, std::string_view archetype) {
  data_->AddNpc(id, archetype);
  return *this;
}

Frame& Frame::TakeOver() {
  data_->TakeOver();
  return *this;
}

Frame& Frame::ShareBrain(std::string_view shared_brain) {
  data_->ShareBrain(shared_brain);
  return *this;
}

Frame& Frame::AddName(bool of_target, std::string_view perception, std::string_view name) {
  data_->AddFact({.kind = of_target ? Kind::kTargetPerception : Kind::kPerception,
                  .value = Value::kText,
                  .name = perception,
                  .text = name});
  return *this;
}

Frame& Frame::AddNumber(bool of_target, bool is_bool, std::string_view perception, double number) {
  return AddNumberTo(*this,
                     {of_target ? Kind::kTargetPerception : Kind::kPerception,
                      is_bool ? Value::kBool : Value::kNumber},
                     perception, number);
}

Frame& Frame::Score(std::string_view motivation, double own) {
  return AddNumberTo(*this, SignalLabel(SignalField::kOwn), motivation, own);
}

Frame& Frame::Score(std::string_view motivation, double own, double rival) {
  Score(motivation, own);
  return AddNumberTo(*this, SignalLabel(SignalField::kRival), motivation, rival);
}

Frame& Frame::Need(std::string_view motivation, double need) {
  return AddNumberTo(*this, SignalLabel(SignalField::kNeed), motivation, need);
}

Frame& Frame::Personality(std::string_view motivation, double factor) {
  return AddNumberTo(*this, SignalLabel(SignalField::kPersonality), motivation, factor);
}

Frame& Frame::AddTarget(uint64_t id) {
  data_->AddFact({.kind = Kind::kTarget, .target = id});
  return *this;
}

Frame& Frame::Unavailable(std::string_view action, std::optional<uint64_t> target) {
  data_->AddFact({.kind = Kind::kUnavailable, .name = action, .target = target});
  return *this;
}

Frame& Frame::Finished(std::string_view action, std::optional<uint64_t> target) {
  data_->AddFact({.kind = Kind::kFinished, .name = action, .target = target});
  return *this;
}

Frame& Frame::Refused(std::string_view action, std::optional<uint64_t> target) {
  data_->AddFact({.kind = Kind::kRefused, .name = action, .target = target});
  return *this;
}

Frame& Frame::Reset() {
  data_->AddFact({.kind = Kind::kReset});
  return *this;
}

Frame& Frame::Died() {
  data_->Died();
  return *this;
}

Reply::Reply() : data_(std::make_unique<internal::ReplyData>()) {}
Reply::Reply(Reply&&) noexcept = default;
Reply& Reply::operator=(Reply&&) noexcept = default;
Reply::~Reply() = default;

const absl::Status& Reply::status() const { return data_->status; }
const absl::Status& Reply::local_cause() const { return data_->local_cause; }
double Reply::time() const { return data_->time; }
std::span<const Reply::Npc> Reply::npcs() const { return data_->npcs; }

absl::StatusOr<Client> Client::Start(std::vector<std::shared_ptr<const Archetype>> archetypes,
                                     std::vector<std::string> addresses,
                                     const ClientOptions& options) {
  absl::Status status = CheckOptions(options);
  status.Update(internal::CheckArchetypes(archetypes));
  if (addresses.empty())
    status.Update(absl::InvalidArgumentError("there must be at least one address"));
  for (const std::string& address : addresses) {
    status.Update(internal::PlanRoute(address, options.credentials).status());
  }
  if (!status.ok()) return status;
  ClientOptions own = WithinAYear(options);
  own.known_archetypes = std::move(archetypes);
  return Client(std::make_unique<internal::ClientPipeline>(
      std::make_unique<internal::Supervisor>(std::move(addresses), own), own));
}

absl::StatusOr<Client> Client::Connect(std::string_view address, const ClientOptions& options) {
  RETURN_IF_ERROR(CheckOptions(options));
  const std::chrono::milliseconds timeout = WithinAYear(options).timeout;
  ASSIGN_OR_RETURN(auto link,
                   internal::MakeStreamLink({std::string(address)}, options.credentials, timeout));
  RETURN_IF_ERROR(link->Open(timeout));
  return Client(PipelineOver(std::move(link), options));
}

absl::StatusOr<Client> Client::InProcess(std::vector<std::shared_ptr<const Archetype>> archetypes,
                                         const ClientOptions& options) {
  RETURN_IF_ERROR(CheckOptions(options));
  ASSIGN_OR_RETURN(auto link, internal::OpenLocalLink(std::move(archetypes), options.log));
  return Client(PipelineOver(std::move(link), options));
}

Client::Client(std::unique_ptr<internal::ClientPipeline> pipeline)
    : pipeline_(std::move(pipeline)) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

absl::Status Client::Submit(Frame& frame) { return pipeline_->Submit(frame.data()); }
bool Client::Poll(Reply& reply) { return pipeline_->Poll(reply.data()); }
void Client::Detach(std::string_view id) { pipeline_->Detach(id); }
absl::Status Client::Flush() { return pipeline_->Flush(); }
absl::Status Client::Close() { return pipeline_->Close(); }

absl::Status Client::Explain(std::string_view id, v1::Explanation& explanation) {
  return pipeline_->Explain(id, explanation);
}

absl::Status Client::Decide(const Frame& frame, Reply& reply) {
  return pipeline_->Decide(frame.data(), reply.data());
}

}  // namespace mhics
