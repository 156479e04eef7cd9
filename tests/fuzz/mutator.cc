#include "mhics/tests/fuzz/mutator.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "mhics/v1/brain.pb.h"

namespace mhics::fuzz {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

void Mutator::MutateBytes(std::string& bytes) {
  if (guided_ != nullptr) {
    const size_t size = bytes.size();
    bytes.resize(size + 256);
    bytes.resize(guided_(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
    return;
  }
  const size_t at = Below(bytes.size() + 1);
  const size_t removed = Below(3);
  const size_t from = Below(bytes.size() + 1);
  bytes.replace(
      at, removed,
      OneIn(2) ? bytes.substr(from, Below(8)) : std::string(1, static_cast<char>(Below(256))));
}

// NOLINTBEGIN(misc-no-recursion): no deeper than the messages.
void Mutator::MutateMessage(std::string& bytes, const Message& prototype) {
  const std::unique_ptr<Message> message(prototype.New());
  if (OneIn(10) || !message->ParseFromString(bytes)) return MutateBytes(bytes);
  do {
    MutateField(*message);
  } while (OneIn(3));
  bytes = message->SerializeAsString();
}

void Mutator::MutateField(Message& message) {
  const Reflection& reflection = *message.GetReflection();
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  if (type.field_count() == 0) return;
  std::vector<const FieldDescriptor*> present;
  reflection.ListFields(message, &present);
  // Nested messages hold most of the fields, so they are picked more often.
  for (size_t i = present.size(); i-- > 0;) {
    const bool nested = present[i]->message_type() != nullptr || present[i]->name() == "state";
    const FieldDescriptor* again = present[i];
    if (nested) present.insert(present.end(), 3, again);
  }
  const FieldDescriptor& field = present.empty() || OneIn(8)
                                     ? *type.field(static_cast<int>(Below(type.field_count())))
                                     : *present[Below(present.size())];
  if (OneIn(30)) return reflection.ClearField(&message, &field);
  if (!field.is_repeated()) return MutateValue(message, field, 0);
  const int size = reflection.FieldSize(message, &field);
  if (size == 0 || OneIn(12)) return MutateValue(message, field, size);
  const int position = static_cast<int>(Below(size));
  if (!OneIn(6)) return MutateValue(message, field, position);
  reflection.SwapElements(&message, &field, position, size - 1);
  if (OneIn(2)) reflection.RemoveLast(&message, &field);
}

// A `position` just past the end of a repeated field adds an entry.
void Mutator::MutateValue(Message& message, const FieldDescriptor& field, int position) {
  const Reflection& r = *message.GetReflection();
  const bool added = field.is_repeated() && position == r.FieldSize(message, &field);
  const auto change = [&](auto get, auto set, auto get_at, auto set_at, auto add, auto next) {
    using Value = decltype((r.*get)(message, &field));
    if (added) return (r.*add)(&message, &field, static_cast<Value>(next(Value())));
    if (!field.is_repeated()) {
      return (r.*set)(&message, &field, static_cast<Value>(next((r.*get)(message, &field))));
    }
    (r.*set_at)(&message, &field, position,
                static_cast<Value>(next((r.*get_at)(message, &field, position))));
  };
  const auto whole = [this](uint64_t old) { return Whole(old); };
  const auto real = [this](double old) { return Real(old); };
  const auto single = [this](double old) {
    const double number = Real(old);
    return std::abs(number) > std::numeric_limits<float>::max() ? HUGE_VAL : number;
  };
  const auto text = [&](std::string bytes) {
    // Stored brains and snapshots hold a brain as bytes.
    if (field.name() == "state") {
      MutateMessage(bytes, v1::BrainState::default_instance());
    } else if (field.type() == FieldDescriptor::TYPE_BYTES && !bytes.empty() && !OneIn(4)) {
      // A column of packed numbers is refused at once if its length changes.
      char& byte = bytes[Below(bytes.size())];
      byte = static_cast<char>(OneIn(2) ? Below(256) : Whole(static_cast<unsigned char>(byte)));
    } else {
      MutateBytes(bytes);
    }
    return bytes;
  };
#define MHICS_CHANGE(Type, next)                                                         \
  change(&Reflection::Get##Type, &Reflection::Set##Type, &Reflection::GetRepeated##Type, \
         &Reflection::SetRepeated##Type, &Reflection::Add##Type, next)
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return MHICS_CHANGE(Int32, whole);
    case FieldDescriptor::CPPTYPE_INT64:
      return MHICS_CHANGE(Int64, whole);
    case FieldDescriptor::CPPTYPE_UINT32:
      return MHICS_CHANGE(UInt32, whole);
    case FieldDescriptor::CPPTYPE_UINT64:
      return MHICS_CHANGE(UInt64, whole);
    case FieldDescriptor::CPPTYPE_ENUM:
      return MHICS_CHANGE(EnumValue, whole);
    case FieldDescriptor::CPPTYPE_BOOL:
      return MHICS_CHANGE(Bool, std::logical_not());
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return MHICS_CHANGE(Double, real);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return MHICS_CHANGE(Float, single);
    case FieldDescriptor::CPPTYPE_STRING:
      // Newer Protobuf overloads SetString.
      return change(
          &Reflection::GetString,
          static_cast<void (Reflection::*)(Message*, const FieldDescriptor*, std::string) const>(
              &Reflection::SetString),
          &Reflection::GetRepeatedString, &Reflection::SetRepeatedString, &Reflection::AddString,
          text);
    case FieldDescriptor::CPPTYPE_MESSAGE:
      break;
  }
#undef MHICS_CHANGE
  if (!field.is_repeated()) return MutateField(*r.MutableMessage(&message, &field));
  if (added) {
    Message& entry = *r.AddMessage(&message, &field);
    if (position > 0) entry.CopyFrom(r.GetRepeatedMessage(message, &field, position - 1));
  }
  MutateField(*r.MutableRepeatedMessage(&message, &field, position));
}
// NOLINTEND(misc-no-recursion)

uint64_t Mutator::Whole(uint64_t old) {
  const uint64_t power = uint64_t{1} << Below(64);
  const std::array<uint64_t, 9> choices = {old + 1,     old - 1,   Below(4),   Below(64), power,
                                           old ^ power, power - 1, UINT32_MAX, UINT64_MAX};
  return choices[Below(choices.size())];
}

double Mutator::Real(double old) {
  constexpr std::array kEdges = {0.0,  1.0,  0.5,  1e-320, 1e-40, 1e-9,  1e6,     1e9,
                                 1e18, 9e29, 1e30, 3e38,   1e300, 1e308, HUGE_VAL};
  const double edge = OneIn(16) ? std::nan("") : kEdges[Below(kEdges.size())];
  const std::array choices = {edge,    edge,    -edge,    -old,
                              old + 1, old / 2, old * 64, static_cast<double>(Below(8))};
  return choices[Below(choices.size())];
}

}  // namespace mhics::fuzz
