#include <algorithm>
#include <span>
#include <utility>

#include "mhics/client/client.h"
#include "mhics/client/frame_data.h"
#include "mhics/codec/wire/blackboard_proto.h"

namespace mhics::internal {

NamedVersion::NamedVersion(std::shared_ptr<const Archetype> version)
    : archetype(std::move(version)), blackboard_bytes(BlackboardSizeBound(archetype->spec())) {
  const ArchetypeSpec& spec = archetype->spec();
  for (const ActionSpec& action : spec.actions) {
    std::vector<std::string_view>& names = resources.emplace_back();
    for (const int resource : action.uses) names.emplace_back(spec.resources[resource]);
  }
}

void ReplyData::Begin(const FrameData& frame) {
  status = absl::OkStatus();
  local_cause = absl::OkStatus();
  time = frame.time();
  npcs.clear();
  ids.clear();
  actions.clear();
  ranges.clear();
  versions.clear();
  for (size_t npc = 0; npc < frame.size(); ++npc) {
    const std::string_view id = frame.id(npc);
    ids.insert(ids.end(), id.begin(), id.end());
    ids.push_back('\0');
  }
  const char* id = ids.data();
  for (size_t npc = 0; npc < frame.size(); ++npc) {
    npcs.push_back({.id = {id, frame.npc(npc).id_size}, .quiet_until = time});
    id += frame.npc(npc).id_size + 1;
  }
}

void ReplyData::SetDecision(size_t npc, const Decision& decision,
                            const std::shared_ptr<const NamedVersion>& version) {
  if (std::ranges::find(versions, version) == versions.end()) versions.push_back(version);
  ranges.push_back({.npc = npc,
                    .begin = actions.size(),
                    .stopped = decision.stopped.size(),
                    .running = decision.actions.size()});
  const auto add = [&](const ActionRef& action, bool started) {
    actions.push_back({.name = version->archetype->spec().actions[action.action].name,
                       .target = action.target,
                       .resources = version->resources[action.action],
                       .started = started});
  };
  for (const ActionRef& action : decision.stopped) add(action, false);
  for (const ChosenAction& action : decision.actions) add(action.ref, action.started);
}

void ReplyData::Finish() {
  for (const Range& range : ranges) {
    npcs[range.npc].stopped = std::span(actions).subspan(range.begin, range.stopped);
    npcs[range.npc].actions =
        std::span(actions).subspan(range.begin + range.stopped, range.running);
  }
}

}  // namespace mhics::internal

namespace mhics {

Reply::Reply() : data_(std::make_unique<internal::ReplyData>()) {}
Reply::Reply(Reply&&) noexcept = default;
Reply& Reply::operator=(Reply&&) noexcept = default;
Reply::~Reply() = default;

const absl::Status& Reply::status() const { return data_->status; }
const absl::Status& Reply::local_cause() const { return data_->local_cause; }
double Reply::time() const { return data_->time; }
std::span<const Reply::Npc> Reply::npcs() const { return data_->npcs; }

}  // namespace mhics
