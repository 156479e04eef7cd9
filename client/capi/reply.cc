#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "mhics/capi/mhics.h"
#include "mhics/client/capi/objects.h"

namespace {

using mhics::Reply;

// The copy points into its own vectors, so they must not grow while it is made.
void MakeRoom(mhics_reply& copy) {
  const Reply& reply = copy.reply;
  size_t bytes = reply.status().message().size() + reply.local_cause().message().size() + 2;
  size_t resources = 0;
  for (const Reply::Npc& npc : reply.npcs()) {
    bytes += npc.id.size() + npc.status.message().size() + 2;
    for (const std::span<const Reply::Action> actions : {npc.stopped, npc.actions}) {
      for (const Reply::Action& action : actions) {
        bytes += action.name.size() + 1;
        resources += action.resources.size();
        for (const std::string_view resource : action.resources) bytes += resource.size() + 1;
      }
    }
  }
  if (copy.strings.size() < bytes) copy.strings.resize(bytes);
  copy.resources.reserve(resources);
}

// Writes `text` and a NUL at `end`, which moves past them. It takes Abseil's views too.
template <typename View>
const char* Terminated(View text, char*& end) {
  const char* begin = end;
  end += text.copy(end, text.size());
  *end++ = '\0';
  return begin;
}

void CopyActions(std::span<const Reply::Action> actions, mhics_reply& copy, char*& end) {
  for (const Reply::Action& action : actions) {
    copy.actions.push_back({.name = Terminated(action.name, end),
                            .resources = copy.resources.data() + copy.resources.size(),
                            .target = action.target.value_or(0),
                            .has_target = action.target.has_value(),
                            .started = action.started,
                            .resource_count = static_cast<int32_t>(action.resources.size())});
    for (const std::string_view resource : action.resources) {
      copy.resources.push_back(Terminated(resource, end));
    }
  }
}

void CopyReply(mhics_reply& copy) {
  MakeRoom(copy);
  const Reply& reply = copy.reply;
  char* end = copy.strings.data();
  copy.code = reply.status().raw_code();
  copy.error = Terminated(reply.status().message(), end);
  copy.local_code = reply.local_cause().raw_code();
  copy.local_cause = Terminated(reply.local_cause().message(), end);
  for (const Reply::Npc& npc : reply.npcs()) {
    copy.npcs.push_back({.shown = {.id = Terminated(npc.id, end),
                                   .error = Terminated(npc.status.message(), end),
                                   .code = npc.status.raw_code(),
                                   .loading = npc.loading,
                                   .local = npc.local,
                                   .stopped_count = static_cast<int32_t>(npc.stopped.size()),
                                   .action_count = static_cast<int32_t>(npc.actions.size())},
                         .first_stopped = copy.actions.size()});
    CopyActions(npc.stopped, copy, end);
    CopyActions(npc.actions, copy, end);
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
