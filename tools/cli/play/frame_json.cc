#include "mhics/tools/cli/play/frame_json.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/client/frame_data.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"
#include "mhics/tools/cli/play/json_tree.h"

// Protobuf's own JSON reader is not used: it refuses a whole frame for one NPC's fault, lets a
// repeated key pass, and suggests no names.

namespace mhics::cli {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;
using Type = JsonNode::Type;

// A value takes a hundred bytes in memory, and may take two in the line. Frames have over eight.
constexpr size_t kBytesPerValue = 8;
constexpr size_t kFewestValues = 100'000;

absl::Status Expected(const char* wanted, const JsonNode& node) {
  const std::string given = node.type == Type::kNull     ? "null"
                            : node.type == Type::kBool   ? (node.number != 0 ? "true" : "false")
                            : node.type == Type::kNumber ? node.text.substr(0, 40)
                            : node.type == Type::kString ? Quoted(node.text)
                            : node.type == Type::kList   ? "a list"
                                                         : "an object";
  return absl::InvalidArgumentError(absl::StrCat("expected ", wanted, ", not ", given));
}

absl::Status Within(const std::string& place, const absl::Status& status) {
  return absl::InvalidArgumentError(absl::StrCat(place, ": ", status.message()));
}

absl::Status GivenTwice(const std::string& key) {
  return absl::InvalidArgumentError(absl::StrCat(Quoted(key), " is given twice"));
}

absl::Status CheckObject(const JsonNode& node) {
  if (node.type != Type::kObject) return Expected("an object", node);
  absl::flat_hash_set<std::string> keys;
  for (const JsonNode& child : node.children) {
    if (keys.insert(Composed(child.key)).second) continue;
    return GivenTwice(child.key);
  }
  return absl::OkStatus();
}

absl::StatusOr<double> ReadDouble(const JsonNode& node) {
  if (node.type == Type::kNumber) return node.number;
  if (node.type != Type::kString) return Expected("a number", node);
  // What is not finite is passed on, to be refused in the words that the server would use.
  double wild = 0;
  if (absl::SimpleAtod(node.text, &wild) && !std::isfinite(wild)) return wild;
  return ParseNumber(node.text);
}

absl::StatusOr<uint64_t> ReadId(const JsonNode& node) {
  uint64_t id = 0;
  if (absl::SimpleAtoi(node.text, &id)) return id;
  // 7.0 is an id too, as far as a double is sure to have held it exactly.
  constexpr double kExactBelow = 0x1p53;
  const double number = ParseNumber(node.text).value_or(-1);
  if (number >= 0 && number < kExactBelow && number == std::floor(number)) {
    return static_cast<uint64_t>(number);
  }
  return Expected("a whole number from 0 to 18446744073709551615", node);
}

absl::StatusOr<bool> ReadFlag(const JsonNode& node) {
  if (node.type == Type::kBool) return node.number != 0;
  if (node.type == Type::kNumber && (node.number == 0 || node.number == 1)) return node.number != 0;
  if (const std::optional<bool> flag = ParseBool(node.text)) return *flag;
  return Expected("true or false", node);
}

absl::Status ReadScalar(const JsonNode& node, const FieldDescriptor& field, Message& message) {
  const Reflection& reflection = *message.GetReflection();
  const auto store = [&](const auto& value, auto set) {
    if (value.ok()) (reflection.*set)(&message, &field, *value);
    return value.status();
  };
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return store(ReadDouble(node), &Reflection::SetDouble);
    case FieldDescriptor::CPPTYPE_UINT64:
      return store(ReadId(node), &Reflection::SetUInt64);
    case FieldDescriptor::CPPTYPE_BOOL:
      return store(ReadFlag(node), &Reflection::SetBool);
    default:
      // Other numbers have several spellings, and whatever wrote the line may have changed it.
      const bool digits =
          node.type == Type::kNumber && std::ranges::all_of(node.text, absl::ascii_isdigit);
      if (node.type != Type::kString && !digits) return Expected("a string in quotes", node);
      reflection.SetString(&message, &field, node.text);
      return absl::OkStatus();
  }
}

// A value of another type stays unset, which no perception accepts.
void ReadPercept(const JsonNode& node, google::protobuf::Value& value) {
  if (node.type == Type::kBool) value.set_bool_value(node.number != 0);
  if (node.type == Type::kNumber) value.set_number_value(node.number);
  if (node.type == Type::kString) value.set_string_value(node.text);
}

absl::Status UnknownField(const std::string& name, const google::protobuf::Descriptor& type) {
  std::vector<std::string> names;
  names.reserve(type.field_count());
  for (int field = 0; field < type.field_count(); ++field) {
    names.push_back(type.field(field)->name());
  }
  return absl::InvalidArgumentError(UnknownName("field", name, names));
}

// Protobuf's own printers write sharedBrain for shared_brain.
const FieldDescriptor* FindField(const std::string& key, const Message& message) {
  const FieldDescriptor* field = message.GetDescriptor()->FindFieldByName(key);
  return field != nullptr ? field : message.GetDescriptor()->FindFieldByCamelcaseName(key);
}

// NOLINTBEGIN(misc-no-recursion): no deeper than the messages of a frame.
absl::Status ReadMessage(const JsonNode& node, Message& message);

absl::Status ReadMap(const JsonNode& node, const FieldDescriptor& field, Message& message) {
  RETURN_IF_ERROR(CheckObject(node));
  for (const JsonNode& child : node.children) {
    Message& entry = *message.GetReflection()->AddMessage(&message, &field);
    const Reflection& reflection = *entry.GetReflection();
    reflection.SetString(&entry, field.message_type()->map_key(), child.key);
    Message* value = reflection.MutableMessage(&entry, field.message_type()->map_value());
    if (auto* percept = dynamic_cast<google::protobuf::Value*>(value)) {
      ReadPercept(child, *percept);
    } else if (const absl::Status status = ReadMessage(child, *value); !status.ok()) {
      return Within(Quoted(child.key), status);
    }
  }
  return absl::OkStatus();
}

absl::Status ReadField(const JsonNode& node, Message& message) {
  const FieldDescriptor* field = FindField(node.key, message);
  if (field == nullptr) return UnknownField(node.key, *message.GetDescriptor());
  if (node.type == Type::kNull) return absl::OkStatus();
  if (field->is_map() || !field->is_repeated()) {
    const absl::Status status =
        field->is_map() ? ReadMap(node, *field, message) : ReadScalar(node, *field, message);
    return status.ok() ? status : Within(node.key, status);
  }
  if (node.type != Type::kList) return Within(node.key, Expected("a list", node));
  for (size_t item = 0; item < node.children.size(); ++item) {
    const absl::Status status =
        ReadMessage(node.children[item], *message.GetReflection()->AddMessage(&message, field));
    if (!status.ok()) return Within(absl::StrCat(node.key, "[", item, "]"), status);
  }
  return absl::OkStatus();
}

// Reads on past a fault, so that an NPC's id is known wherever it stands.
absl::Status ReadMessage(const JsonNode& node, Message& message) {
  absl::Status status = CheckObject(node);
  if (node.type != Type::kObject) return status;
  std::vector<const FieldDescriptor*> given;
  for (const JsonNode& child : node.children) {
    if (status.ok()) {
      given.push_back(FindField(child.key, message));
      if (std::ranges::count(given, given.back()) > 1) status = GivenTwice(child.key);
    }
    if (status.ok() || child.key == "id") status.Update(ReadField(child, message));
  }
  return status;
}
// NOLINTEND(misc-no-recursion)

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
  if (npc.loading) return absl::StrCat(id, R"("loading": true})");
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

FrameJsonReader::FrameJsonReader(std::span<const std::shared_ptr<const Archetype>> archetypes,
                                 size_t max_line_bytes)
    : archetypes_(archetypes),
      max_values_(std::max(max_line_bytes / kBytesPerValue, kFewestValues)) {}

// An id is a key to the game, so it is never respelt. But two that look alike would be two brains.
absl::Status FrameJsonReader::CheckSpelling(const std::string& id) {
  if (std::ranges::all_of(id, absl::ascii_isascii) || id.size() > kMaxNameBytes ||
      spellings_.try_emplace(Composed(id), id).first->second == id) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "the id ", Quoted(id),
      " is ambiguous: an earlier one differs only in how its accents are composed, and would be "
      "another brain; spell it one way"));
}

void FrameJsonReader::AddNpc(const JsonNode& node, Frame& frame) {
  v1::NpcFrame npc;
  absl::Status status = ReadMessage(node, npc);
  if (status.ok()) status = CheckSpelling(npc.id());
  if (status.ok()) status = CheckSpelling(npc.shared_brain());
  // Among several archetypes, an NPC that exists need not name its own.
  if (archetypes_.size() == 1 || !npc.archetype().empty()) {
    const auto archetype = ChooseArchetype(archetypes_, npc.archetype());
    status.Update(archetype.status());
    if (archetype.ok()) npc.set_archetype((*archetype)->name());
  }
  frame.data().AddNpc(npc.id(), npc.archetype());
  if (status.ok()) {
    ForEachFact(npc, [&](const NamedFact& fact) { frame.data().AddFact(fact); });
    frame.data().ShareBrain(npc.shared_brain());
    if (npc.died()) frame.data().Died();
  } else {
    frame.data().RefuseNpc(status);
  }
}

absl::Status FrameJsonReader::Read(std::string_view line, Frame& frame) {
  ASSIGN_OR_RETURN(const JsonNode root, ParseJsonLine(line, max_values_));
  absl::Status status = CheckObject(root);
  v1::DecideRequest request;
  std::span<const JsonNode> npcs;
  for (const JsonNode& child : root.children) {
    if (!status.ok()) return status;
    if (child.key == "npcs" && child.type == Type::kList) {
      npcs = child.children;
    } else {
      status = ReadField(child, request);
    }
  }
  status.Update(CheckFrame(request));
  if (!status.ok()) return status;
  frame.Begin(request.time());
  for (const JsonNode& npc : npcs) AddNpc(npc, frame);
  return absl::OkStatus();
}

std::string ReplyJson(const Reply& reply, std::span<const std::string> explanations) {
  size_t next = 0;
  const std::string npcs = JsonList(reply.npcs(), [&](const Reply::Npc& npc) {
    return NpcJson(npc, next < explanations.size() ? explanations[next++] : std::string());
  });
  return absl::StrCat(R"({"npcs": )", npcs, "}");
}

std::string RefusalJson(const absl::Status& status) {
  return absl::StrCat("{", ErrorField(status), "}");
}

}  // namespace mhics::cli
