// Brains are many and small, so their arrays grow in small steps rather than by doubling.

#ifndef MHICS_ENGINE_INTERNAL_BASE_CONTAINERS_H_
#define MHICS_ENGINE_INTERNAL_BASE_CONTAINERS_H_

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"

namespace mhics::internal {

template <typename T>
void MakeRoom(std::vector<T>& items, size_t more) {
  const size_t needed = items.size() + more;
  if (needed > items.capacity()) items.reserve(needed + needed / 16);
}

template <typename T>
size_t HeapBytesOfOne(const std::vector<T>& items) {
  return items.capacity() * sizeof(T);
}

template <typename T, size_t kInlined>
size_t HeapBytesOfOne(const absl::InlinedVector<T, kInlined>& items) {
  return items.capacity() > kInlined ? items.capacity() * sizeof(T) : 0;
}

template <typename... Array>
size_t HeapBytesOf(const Array&... arrays) {
  return (... + HeapBytesOfOne(arrays));
}

// Copies between arrays of different kinds.
template <typename From, typename To>
void Assign(const From& from, To& to) {
  to.assign(from.begin(), from.end());
}

// As std::erase_if.
template <typename T, size_t kInlined, typename Predicate>
size_t EraseIf(absl::InlinedVector<T, kInlined>& items, Predicate predicate) {
  const size_t before = items.size();
  items.erase(std::remove_if(items.begin(), items.end(), predicate), items.end());
  return before - items.size();
}

// For scratch arrays that are filled through a pointer.
template <typename T>
T* AtLeast(size_t size, std::vector<T>& items) {
  if (items.size() < size) items.resize(size);
  return items.data();
}

// A queue whose items are contiguous.
template <typename T>
class Fifo {
 public:
  std::span<T> items() { return std::span(items_).subspan(head_); }
  std::span<const T> items() const { return std::span(items_).subspan(head_); }
  size_t size() const { return items_.size() - head_; }
  bool empty() const { return size() == 0; }

  void Push(std::span<const T> more) {
    if (items_.size() + more.size() > items_.capacity()) Repack(more.size());
    items_.insert(items_.end(), more.begin(), more.end());
  }
  void Push(const T& item) {
    if (items_.size() == items_.capacity()) Repack(1);
    items_.push_back(item);
  }
  void Pop(size_t count) { head_ += count; }

  size_t HeapBytes() const { return HeapBytesOf(items_); }

 private:
  void Repack(size_t more) {
    items_.erase(items_.begin(), items_.begin() + static_cast<std::ptrdiff_t>(head_));
    head_ = 0;
    // The slack keeps the next move of the items several pushes away.
    MakeRoom(items_, more + items_.size() / 8);
  }

  std::vector<T> items_;
  size_t head_ = 0;
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_BASE_CONTAINERS_H_
