#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "mhics/capi/mhics.h"
#include "mhics/client/capi/objects.h"

namespace {

using mhics::Reply;

// A Status does not promise a NUL after its message.
const char* KeepMessage(const absl::Status& status, mhics_reply& copy) {
  return status.ok() ? "" : copy.messages.emplace_front(status.message()).c_str();
}

void CopyActions(std::span<const Reply::Action> actions, mhics_reply& copy) {
  for (const Reply::Action& action : actions) {
    copy.actions.push_back({.name = action.name.data(),
                            .target = action.target.value_or(0),
                            .has_target = action.target.has_value(),
                            .started = action.started,
                            .resource_count = static_cast<int32_t>(action.resources.size())});
    for (const std::string_view name : action.resources) copy.resources.push_back(name.data());
  }
}

// Ids and names are not copied: ReplyData ends each with a NUL.
void CopyReply(mhics_reply& copy) {
  const Reply& reply = copy.reply;
  copy.code = reply.status().raw_code();
  copy.error = KeepMessage(reply.status(), copy);
  copy.local_code = reply.local_cause().raw_code();
  copy.local_cause = KeepMessage(reply.local_cause(), copy);
  for (const Reply::Npc& npc : reply.npcs()) {
    copy.npcs.push_back({.shown = {.id = npc.id.data(),
                                   .error = KeepMessage(npc.status, copy),
                                   .code = npc.status.raw_code(),
                                   .loading = npc.loading,
                                   .local = npc.local,
                                   .stopped_count = static_cast<int32_t>(npc.stopped.size()),
                                   .action_count = static_cast<int32_t>(npc.actions.size()),
                                   .quiet_until = npc.quiet_until},
                         .first_stopped = copy.actions.size()});
    CopyActions(npc.stopped, copy);
    CopyActions(npc.actions, copy);
  }
  // Only now has `resources` stopped growing.
  const char* const* next = copy.resources.data();
  for (mhics_action& action : copy.actions) {
    action.resources = next;
    next += action.resource_count;
  }
}

}  // namespace

void mhics_reply::Refuse(mhics_code refusal, const char* text) noexcept {
  code = refusal;
  error = text;
  local_code = MHICS_OK;
  local_cause = "";
  npcs.clear();
  actions.clear();
  resources.clear();
  messages.clear();
}

void mhics_reply::Translate() noexcept {
  Refuse(MHICS_OK, "");
  try {
    CopyReply(*this);
  } catch (...) {
    Refuse(MHICS_RESOURCE_EXHAUSTED, mhics::capi::kOutOfMemory);
  }
}

mhics_reply* mhics_reply_new() { return mhics::capi::New<mhics_reply>(); }
void mhics_reply_free(mhics_reply* reply) { delete reply; }

mhics_code mhics_reply_code(const mhics_reply* reply) {
  MHICS_REQUIRE(reply);
  return reply->code;
}

const char* mhics_reply_error(const mhics_reply* reply) {
  return reply == nullptr ? "the reply is NULL" : reply->error;
}

double mhics_reply_time(const mhics_reply* reply) {
  return reply == nullptr ? 0 : reply->reply.time();
}

mhics_code mhics_reply_local_code(const mhics_reply* reply) {
  MHICS_REQUIRE(reply);
  return reply->local_code;
}

const char* mhics_reply_local_cause(const mhics_reply* reply) {
  return reply == nullptr ? "the reply is NULL" : reply->local_cause;
}

int32_t mhics_reply_npc_count(const mhics_reply* reply) {
  return reply == nullptr ? 0 : static_cast<int32_t>(reply->npcs.size());
}

const mhics_npc* mhics_reply_npc(const mhics_reply* reply, int32_t npc) {
  return npc >= 0 && npc < mhics_reply_npc_count(reply) ? &reply->npcs[npc].shown : nullptr;
}

const mhics_action* mhics_reply_stopped(const mhics_reply* reply, int32_t npc, int32_t index) {
  const mhics_npc* shown = mhics_reply_npc(reply, npc);
  if (shown == nullptr || index < 0 || index >= shown->stopped_count) return nullptr;
  return &reply->actions[reply->npcs[npc].first_stopped + index];
}

const mhics_action* mhics_reply_action(const mhics_reply* reply, int32_t npc, int32_t index) {
  const mhics_npc* shown = mhics_reply_npc(reply, npc);
  if (shown == nullptr || index < 0 || index >= shown->action_count) return nullptr;
  return &reply->actions[reply->npcs[npc].first_stopped + shown->stopped_count + index];
}
