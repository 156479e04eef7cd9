#include "mhics/server/host/residents/history.h"

#include <utility>
#include <vector>

namespace mhics {
namespace {

template <typename Element>
size_t Bytes(const std::vector<Element>& elements) {
  return elements.capacity() * sizeof(Element);
}

// Counts what grows with the number of targets, options and rules.
size_t MemoryBytes(const Explanation& why) {
  size_t bytes = sizeof(why) + Bytes(why.perceptions) + Bytes(why.targets) + Bytes(why.options);
  for (const Explanation::Target& target : why.targets) bytes += Bytes(target.perceptions);
  for (const Explanation::Option& option : why.options) {
    bytes += Bytes(option.resources) + Bytes(option.support);
    for (const Explanation::Support& support : option.support) {
      bytes += Bytes(support.rules);
      for (const LearnedRule& learned : support.rules) bytes += Bytes(learned.rule.when);
    }
  }
  return bytes;
}

}  // namespace

void History::Add(PastDecision decision) {
  decisions.push_back(std::make_shared<const PastDecision>(std::move(decision)));
  bytes += MemoryBytes(decisions.back()->explanation);
  Trim();
}

void History::Trim() {
  while (decisions.size() > length || (decisions.size() > 1 && bytes > kMaxHistoryBytes)) {
    bytes -= MemoryBytes(decisions.front()->explanation);
    decisions.pop_front();
  }
}

}  // namespace mhics
