// Values as they lie in memory. One function template can take a ByteWriter or a ByteReader, and so
// states a layout once.

#ifndef MHICS_ENGINE_HISTORY_BYTES_H_
#define MHICS_ENGINE_HISTORY_BYTES_H_

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

namespace mhics::internal {

class ByteWriter {
 public:
  explicit ByteWriter(std::vector<char>& buffer) : buffer_(buffer) {}

  // As a `Stored`, which must be able to hold it.
  template <typename Stored, typename T>
  void As(const T& value) {
    const auto stored = static_cast<Stored>(value);
    Raw(&stored, sizeof(stored));
  }
  template <typename T>
  void Value(const T& value) {
    Raw(&value, sizeof(value));
  }
  template <typename T>
  void Value(const std::optional<T>& value) {
    Value(value.has_value());
    if (value) Value(*value);
  }
  // The size of a list whose items follow.
  template <typename List>
  void Size(const List& list) {
    As<uint32_t>(list.size());
  }
  template <typename List>
  void Values(const List& list) {
    Size(list);
    if (!list.empty()) Raw(list.data(), list.size() * sizeof(list[0]));
  }

  std::string_view bytes() const { return {buffer_.data(), size_}; }

 private:
  void Raw(const void* data, size_t size) {
    if (size_ + size > room_) [[unlikely]] {
      buffer_.resize(room_ = 2 * (size_ + size));
      start_ = buffer_.data();
    }
    std::memcpy(start_ + size_, data, size);
    size_ += size;
  }

  std::vector<char>& buffer_;
  char* start_ = buffer_.data();
  size_t room_ = buffer_.size();
  size_t size_ = 0;
};

// It checks nothing: the bytes are a ByteWriter's.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : at_(bytes.data()) {}

  template <typename Stored, typename T>
  void As(T& value) {
    value = static_cast<T>(Next<Stored>());
  }
  template <typename T>
  void Value(T& value) {
    Raw(&value, sizeof(value));
  }
  template <typename T>
  void Value(std::optional<T>& value) {
    value = Next<bool>() ? std::optional(Next<T>()) : std::nullopt;
  }
  template <typename List>
  void Size(List& list) {
    list.resize(Next<uint32_t>());
  }
  template <typename List>
  void Values(List& list) {
    Size(list);
    if (!list.empty()) Raw(list.data(), list.size() * sizeof(list[0]));
  }

  template <typename T>
  T Next() {
    T value{};
    Value(value);
    return value;
  }

 private:
  void Raw(void* data, size_t size) {
    std::memcpy(data, at_, size);
    at_ += size;
  }

  const char* at_;
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_HISTORY_BYTES_H_
