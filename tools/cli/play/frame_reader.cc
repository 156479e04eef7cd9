// Protobuf's own JSON parser is not used: it lets a repeated key pass, suggests no names, and takes
// no number or boolean as an archetype may spell it.

#include "mhics/tools/cli/play/frame_reader.h"

#include <rapidjson/document.h>
#include <rapidjson/error/en.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/codec/wire/named_frame.h"

namespace mhics::cli {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;
using JsonValue = rapidjson::Value;

constexpr size_t kMaxDepth = 32;
// A value may take only two bytes of a line, and far more in memory. Frames have over eight.
constexpr size_t kBytesPerValue = 8;
constexpr size_t kFewestValues = 100'000;

// Passes RapidJSON's events on to a document, and stops at a limit or at half a surrogate pair.
struct LimitedHandler : rapidjson::BaseReaderHandler<> {
  // RapidJSON's own conversion may be off in the last digit.
  bool RawNumber(const char* digits, size_t size, bool /*copy*/) {
    uint64_t whole = 0;
    double number = 0;
    if (absl::SimpleAtoi({digits, size}, &whole)) return Count() && document.Uint64(whole);
    return absl::SimpleAtod({digits, size}, &number) && Count() && document.Double(number);
  }
  bool Null() { return Count() && document.Null(); }
  bool Bool(bool value) { return Count() && document.Bool(value); }
  bool String(const char* text, unsigned size, bool copy) {
    return Count() && Key(text, size, copy);
  }
  bool Key(const char* text, unsigned size, bool copy) {
    return IsValidUtf8({text, size}) && document.String(text, size, copy);
  }
  bool StartObject() { return Count() && ++depth <= kMaxDepth && document.StartObject(); }
  bool StartArray() { return Count() && ++depth <= kMaxDepth && document.StartArray(); }
  bool EndObject(unsigned size) { return depth-- > 0 && document.EndObject(size); }
  bool EndArray(unsigned size) { return depth-- > 0 && document.EndArray(size); }
  bool Count() { return ++values <= max_values; }

  rapidjson::Document& document;
  size_t max_values = 0;
  size_t values = 0;
  size_t depth = 0;
};

// Puts quotes around the booleans and numbers that an archetype may have and JSON may not, such as
// True and .5. `quotes` gets their offsets in the result.
std::string QuoteSpellings(const std::string& line, std::vector<size_t>& quotes) {
  std::string quoted;
  for (size_t at = 0, end = 0; at < line.size(); at = end) {
    end = std::max(at + 1, std::min(line.find_first_of("\"{}[]:, \t", at), line.size()));
    if (line[at] == '"') {
      while (end < line.size() && line[end] != '"') end += line[end] == '\\' ? 2 : 1;
      ++end;
    }
    const std::string word = line.substr(at, end - at);
    double number = 0;
    if ((ParseBool(word) || absl::SimpleAtod(word, &number) || ParseNumber(word).ok()) &&
        rapidjson::Document().Parse(word.c_str()).HasParseError()) {
      quotes.insert(quotes.end(), {quoted.size(), quoted.size() + word.size() + 1});
      absl::StrAppend(&quoted, "\"", word, "\"");
    } else {
      quoted += word;
    }
  }
  return quoted;
}

// The document keeps repeated keys and NaN, so that they can be one NPC's error.
absl::Status ParseLine(const std::string& line, size_t max_values, rapidjson::Document& document) {
  constexpr unsigned kFlags = rapidjson::kParseNumbersAsStringsFlag |
                              rapidjson::kParseNanAndInfFlag | rapidjson::kParseTrailingCommasFlag;
  LimitedHandler handler = {.document = document, .max_values = max_values};
  rapidjson::ParseResult result;
  const auto parse = [&](const std::string& text) {
    handler.values = handler.depth = 0;
    auto fill = [&](rapidjson::Document& /*document*/) {
      rapidjson::StringStream stream(text.c_str());
      result = rapidjson::Reader().Parse<kFlags>(stream, handler);
      return !result.IsError();
    };
    document.Populate(fill);
  };
  parse(line);
  std::vector<size_t> quotes;
  if (result.IsError() && result.Code() != rapidjson::kParseErrorTermination)
    parse(QuoteSpellings(line, quotes));
  if (!result.IsError()) return absl::OkStatus();
  if (line.starts_with("```"))
    return absl::InvalidArgumentError("a Markdown fence; remove the ``` lines");
  if (handler.values > max_values) {
    return absl::InvalidArgumentError(absl::StrCat("the line has more than the limit of ",
                                                   max_values,
                                                   " JSON values; --max-line-size raises it"));
  }
  if (handler.depth > kMaxDepth) {
    return absl::InvalidArgumentError(
        absl::StrCat("the line is nested more than ", kMaxDepth, " levels deep, as no frame is"));
  }
  const size_t offset =
      result.Offset() - (std::ranges::lower_bound(quotes, result.Offset()) - quotes.begin());
  const bool half_a_pair = result.Code() == rapidjson::kParseErrorTermination;
  return absl::InvalidArgumentError(absl::StrCat(
      "not one line of JSON: at byte ", offset + 1, ", ",
      rapidjson::GetParseError_En(half_a_pair ? rapidjson::kParseErrorStringUnicodeSurrogateInvalid
                                              : result.Code()),
      " Write one whole frame a line, and nothing else"));
}

// A string, or how JSON spells a number, a boolean or null. Empty for a list or an object.
std::string ScalarText(const JsonValue& json) {
  if (json.IsString()) return {json.GetString(), json.GetStringLength()};
  if (json.IsArray() || json.IsObject()) return "";
  if (json.IsDouble() && !std::isfinite(json.GetDouble())) return FormatNumber(json.GetDouble());
  rapidjson::StringBuffer text;
  rapidjson::Writer<rapidjson::StringBuffer> writer(text);
  json.Accept(writer);
  return text.GetString();
}

absl::Status Expected(const char* wanted, const JsonValue& json) {
  const std::string given = json.IsArray()    ? "a list"
                            : json.IsObject() ? "an object"
                            : json.IsString() ? Quoted(ScalarText(json))
                                              : ScalarText(json);
  return absl::InvalidArgumentError(absl::StrCat("expected ", wanted, ", not ", given));
}

absl::Status Within(const std::string& place, const absl::Status& status) {
  if (status.ok()) return status;
  return absl::InvalidArgumentError(absl::StrCat(place, ": ", status.message()));
}

absl::Status GivenTwice(const std::string& key) {
  return absl::InvalidArgumentError(absl::StrCat(Quoted(key), " is given twice"));
}

absl::Status CheckObject(const JsonValue& json) {
  if (!json.IsObject()) return Expected("an object", json);
  absl::flat_hash_set<std::string> keys;
  for (const auto& member : json.GetObject()) {
    const std::string key = ScalarText(member.name);
    if (!keys.insert(Composed(key)).second) return GivenTwice(key);
  }
  return absl::OkStatus();
}

absl::StatusOr<double> ReadDouble(const JsonValue& json) {
  if (json.IsNumber()) return json.GetDouble();
  if (!json.IsString()) return Expected("a number", json);
  // What is not finite is passed on, to be refused in the words that the server would use.
  double number = 0;
  if (absl::SimpleAtod(ScalarText(json), &number) && !std::isfinite(number)) return number;
  return ParseNumber(ScalarText(json));
}

absl::StatusOr<uint64_t> ReadId(const JsonValue& json) {
  uint64_t id = 0;
  if (absl::SimpleAtoi(ScalarText(json), &id)) return id;
  // 7.0 is an id too, as far as a double is sure to have held it exactly.
  constexpr double kExactBelow = 0x1p53;
  const double number = ReadDouble(json).value_or(-1);
  if (number >= 0 && number < kExactBelow && number == std::floor(number)) {
    return static_cast<uint64_t>(number);
  }
  return Expected("a whole number from 0 to 18446744073709551615", json);
}

absl::StatusOr<bool> ReadFlag(const JsonValue& json) {
  const std::optional<bool> flag =
      ParseBool(json.IsNumber() ? FormatNumber(json.GetDouble()) : ScalarText(json));
  if (!flag) return Expected("true or false", json);
  return *flag;
}

absl::Status ReadScalar(const JsonValue& json, const FieldDescriptor& field, Message& message) {
  const Reflection& reflection = *message.GetReflection();
  const auto store = [&](const auto& value, auto set) {
    if (value.ok()) (reflection.*set)(&message, &field, *value);
    return value.status();
  };
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return store(ReadDouble(json), &Reflection::SetDouble);
    case FieldDescriptor::CPPTYPE_UINT64:
      return store(ReadId(json), &Reflection::SetUInt64);
    case FieldDescriptor::CPPTYPE_BOOL:
      return store(ReadFlag(json), &Reflection::SetBool);
    default:
      // Other numbers have several spellings, and whatever wrote the line may have changed it.
      if (!json.IsString() && !json.IsUint64()) return Expected("a string in quotes", json);
      reflection.SetString(&message, &field, ScalarText(json));
      return absl::OkStatus();
  }
}

// A value of another type stays unset, which no perception accepts.
void ReadPercept(const JsonValue& json, google::protobuf::Value& value) {
  if (json.IsBool()) value.set_bool_value(json.GetBool());
  if (json.IsNumber()) value.set_number_value(json.GetDouble());
  if (json.IsString()) value.set_string_value(ScalarText(json));
}

// Protobuf's own printers write sharedBrain for shared_brain.
absl::StatusOr<const FieldDescriptor*> FindField(const std::string& key,
                                                 const google::protobuf::Descriptor& type) {
  if (const FieldDescriptor* field = type.FindFieldByName(key)) return field;
  if (const FieldDescriptor* field = type.FindFieldByCamelcaseName(key)) return field;
  std::vector<std::string> names(type.field_count());
  for (int field = 0; field < type.field_count(); ++field) names[field] = type.field(field)->name();
  return absl::InvalidArgumentError(UnknownName("field", key, names));
}

// NOLINTBEGIN(misc-no-recursion): no deeper than the messages of a frame.
absl::Status ReadMessage(const JsonValue& json, Message& message);

absl::Status ReadMap(const JsonValue& json, const FieldDescriptor& field, Message& message) {
  RETURN_IF_ERROR(CheckObject(json));
  for (const auto& member : json.GetObject()) {
    Message& entry = *message.GetReflection()->AddMessage(&message, &field);
    const Reflection& reflection = *entry.GetReflection();
    reflection.SetString(&entry, field.message_type()->map_key(), ScalarText(member.name));
    Message* value = reflection.MutableMessage(&entry, field.message_type()->map_value());
    if (value->GetDescriptor() == google::protobuf::Value::descriptor()) {
      ReadPercept(member.value, static_cast<google::protobuf::Value&>(*value));
    } else if (const absl::Status status = ReadMessage(member.value, *value); !status.ok()) {
      return Within(Quoted(ScalarText(member.name)), status);
    }
  }
  return absl::OkStatus();
}

absl::Status ReadMessage(const JsonValue& json, Message& message) {
  RETURN_IF_ERROR(CheckObject(json));
  std::set<const FieldDescriptor*> given;
  for (const auto& [name, value] : json.GetObject()) {
    const std::string key = ScalarText(name);
    ASSIGN_OR_RETURN(const FieldDescriptor* field, FindField(key, *message.GetDescriptor()));
    if (!given.insert(field).second) return GivenTwice(key);
    if (value.IsNull()) continue;
    if (field->is_map()) {
      RETURN_IF_ERROR(Within(key, ReadMap(value, *field, message)));
    } else if (!field->is_repeated()) {
      RETURN_IF_ERROR(Within(key, ReadScalar(value, *field, message)));
    } else if (!value.IsArray()) {
      return Within(key, Expected("a list", value));
    } else {
      for (unsigned item = 0; item < value.Size(); ++item) {
        Message& added = *message.GetReflection()->AddMessage(&message, field);
        RETURN_IF_ERROR(Within(absl::StrCat(key, "[", item, "]"), ReadMessage(value[item], added)));
      }
    }
  }
  return absl::OkStatus();
}
// NOLINTEND(misc-no-recursion)

// The id of an NPC's entry, whatever else is wrong with it.
std::string IdOf(const JsonValue& npc) {
  if (!npc.IsObject() || !npc.HasMember("id")) return "";
  return npc["id"].IsString() || npc["id"].IsUint64() ? ScalarText(npc["id"]) : "";
}

}  // namespace

std::optional<absl::StatusOr<std::string>> NextFrameLine(LineReader& lines) {
  while (std::optional<absl::StatusOr<std::string>> line = lines.Next()) {
    if (absl::IsOutOfRange(line->status())) {
      return absl::InvalidArgumentError(
          absl::StrCat(line->status().message(), "; --max-line-size raises it"));
    }
    if (!line->ok()) return line;
    const absl::string_view text = absl::StripAsciiWhitespace(**line);
    if (!text.empty() && text.front() != '#' && text.substr(0, 2) != "//") return line;
  }
  return std::nullopt;
}

FrameReader::FrameReader(std::span<const std::shared_ptr<const Archetype>> archetypes,
                         size_t max_line_bytes)
    : archetypes_(archetypes),
      max_values_(std::max(max_line_bytes / kBytesPerValue, kFewestValues)) {}

absl::Status FrameReader::CheckIdentity(v1::NpcFrame& npc) {
  // An id is the game's key, so it is never normalized. But two that look alike would be two
  // brains.
  for (const std::string& id : {npc.id(), npc.shared_brain()}) {
    if (std::ranges::all_of(id, absl::ascii_isascii) || id.size() > kMaxNameBytes) continue;
    if (spellings_.try_emplace(Composed(id), id).first->second == id) continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "the id ", Quoted(id),
        " is ambiguous: an earlier one differs only in how its accents are composed, and would be "
        "another brain; spell it one way"));
  }
  // Among several archetypes, an NPC that exists need not name its own.
  if (archetypes_.empty() || (archetypes_.size() > 1 && npc.archetype().empty()))
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto archetype, ChooseArchetype(archetypes_, npc.archetype()));
  npc.set_archetype(archetype->name());
  return absl::OkStatus();
}

absl::Status FrameReader::Read(const std::string& line, v1::DecideRequest& frame) {
  rapidjson::Document root;
  RETURN_IF_ERROR(ParseLine(line, max_values_, root));
  // The NPCs are taken out and read one by one, so that a bad entry fails alone.
  JsonValue npcs(rapidjson::kArrayType);
  if (root.IsObject() && root.HasMember("npcs") && root["npcs"].IsArray()) npcs.Swap(root["npcs"]);
  frame.Clear();
  RETURN_IF_ERROR(ReadMessage(root, frame));
  RETURN_IF_ERROR(CheckFrame(frame));
  entries_.clear();
  absl::flat_hash_set<std::string> left_out;
  for (const JsonValue& entry : npcs.GetArray()) {
    v1::NpcFrame npc;
    absl::Status status = ReadMessage(entry, npc);
    if (status.ok() && entry.HasMember("did") && entry["did"].IsArray()) npc.set_watch(true);
    if (status.ok()) status = CheckIdentity(npc);
    if (status.ok() && left_out.contains(npc.id()) && CheckNpcId(npc.id()).ok())
      status = RepeatedNpcError();
    if (status.ok()) {
      *frame.add_npcs() = std::move(npc);
    } else {
      left_out.insert(IdOf(entry));
    }
    entries_.emplace_back(IdOf(entry), status);
  }
  return absl::OkStatus();
}

std::vector<Reply::Npc> FrameReader::Answers(const Reply& reply) const {
  std::vector<Reply::Npc> answers;
  answers.reserve(entries_.size());
  auto served = reply.npcs().begin();
  for (const auto& [id, status] : entries_) {
    answers.push_back(status.ok() ? *served++ : Reply::Npc{.id = id, .status = status});
  }
  return answers;
}

}  // namespace mhics::cli
