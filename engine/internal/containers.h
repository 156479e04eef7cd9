// Brains are many and small, so their arrays grow in small steps rather than by doubling.

#ifndef MHICS_ENGINE_INTERNAL_CONTAINERS_H_
#define MHICS_ENGINE_INTERNAL_CONTAINERS_H_

#include <cstddef>
#include <span>
#include <vector>

namespace mhics::internal {

template <typename T>
void MakeRoom(std::vector<T>& items, size_t more) {
  const size_t needed = items.size() + more;
  if (needed > items.capacity()) items.reserve(needed + needed / 16);
}

template <typename... T>
size_t HeapBytesOf(const std::vector<T>&... items) {
  return (... + (items.capacity() * sizeof(T)));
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
    if (items_.size() + more.size() > items_.capacity()) {
      items_.erase(items_.begin(), items_.begin() + static_cast<std::ptrdiff_t>(head_));
      head_ = 0;
      // The slack keeps the next move of the items several pushes away.
      MakeRoom(items_, more.size() + items_.size() / 8);
    }
    items_.insert(items_.end(), more.begin(), more.end());
  }
  void Push(const T& item) { Push(std::span(&item, 1)); }
  void Pop(size_t count) { head_ += count; }

  size_t HeapBytes() const { return HeapBytesOf(items_); }

 private:
  std::vector<T> items_;
  size_t head_ = 0;
};

}  // namespace mhics::internal

#endif  // MHICS_ENGINE_INTERNAL_CONTAINERS_H_
