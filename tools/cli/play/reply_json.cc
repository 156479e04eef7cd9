// Scripts compare these lines as text, and no JSON printer spaces and escapes them this way.

#include "mhics/tools/cli/play/reply_json.h"

#include "absl/strings/str_cat.h"

namespace mhics::cli {
namespace {

// `text` is valid UTF-8, as it came from JSON, an archetype or a message.
std::string JsonString(std::string_view text) {
  std::string json = "\"";
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    // U+0080 to U+009F can steer a terminal as the ASCII controls do.
    const bool high_control =
        byte == 0xC2 && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) < 0xA0;
    if (high_control || byte < 0x20 || byte == 0x7F) {
      const unsigned char code = high_control ? text[++at] : byte;
      absl::StrAppend(&json, "\\u", absl::Hex(code, absl::kZeroPad4));
      continue;
    }
    if (byte == '"' || byte == '\\') json += '\\';
    json += text[at];
  }
  return json + '"';
}

template <typename T, typename Write>
std::string JsonList(std::span<const T> items, Write write) {
  std::string json = "[";
  for (const T& item : items) absl::StrAppend(&json, json.size() > 1 ? ", " : "", write(item));
  return json + "]";
}

std::string ActionFields(const Reply::Action& action) {
  std::string json = absl::StrCat(R"("action": )", JsonString(action.name));
  if (action.target) absl::StrAppend(&json, R"(, "target": ")", *action.target, "\"");
  return json;
}

std::string ErrorField(const absl::Status& status) {
  return absl::StrCat(R"("error": )", JsonString(absl::StrCat(status.message())));
}

std::string NpcJson(const Reply::Npc& npc, const std::string& explanation) {
  const std::string id = absl::StrCat(R"({"id": )", JsonString(npc.id), ", ");
  if (!npc.status.ok()) return absl::StrCat(id, ErrorField(npc.status), "}");
  const std::string actions = JsonList(npc.actions, [](const Reply::Action& action) {
    return absl::StrCat("{", ActionFields(action), R"(, "resources": )",
                        JsonList(action.resources, JsonString), R"(, "started": )",
                        action.started ? "true}" : "false}");
  });
  const std::string stopped = JsonList(npc.stopped, [](const Reply::Action& action) {
    return absl::StrCat("{", ActionFields(action), "}");
  });
  return absl::StrCat(id, R"("actions": )", actions, R"(, "stopped": )", stopped,
                      explanation.empty() ? "" : R"(, "explanation": )", explanation, "}");
}

}  // namespace

std::string ReplyJson(std::span<const Reply::Npc> npcs, std::span<const std::string> explanations) {
  size_t next = 0;
  const std::string list = JsonList(npcs, [&](const Reply::Npc& npc) {
    return NpcJson(npc, next < explanations.size() ? explanations[next++] : std::string());
  });
  return absl::StrCat(R"({"npcs": )", list, "}");
}

std::string RefusalJson(const absl::Status& status) {
  return absl::StrCat("{", ErrorField(status), "}");
}

}  // namespace mhics::cli
