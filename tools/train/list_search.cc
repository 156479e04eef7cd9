#include "mhics/tools/train/list_search.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "mhics/tools/train/rule_growth.h"

namespace mhics::train {
namespace {

constexpr int kMostRounds = 40;
constexpr double kLeastPrice = 2.5;       // Of a rule, in loss.
constexpr double kConditionShare = 0.25;  // Of that, for a condition.
constexpr size_t kPlacesTried = 3;
constexpr double kPlainCost = 2;

class ListSearch {
 public:
  ListSearch(const Dataset& data, int max_rules)
      : data_(data), max_rules_(max_rules), play_(PlayList(data, list_)) {}

  DecisionList Run() && {
    // First without going on, which explains most frames and no decision; and with what is easily a
    // coincidence last.
    Climb();
    sees_running_ = true;
    Climb();
    Shake();
    most_cost_ = INFINITY;
    Climb();
    Shake();
    return std::move(list_);
  }

 private:
  void Climb() {
    bool improved = true;
    for (int round = 0; improved && round < kMostRounds; ++round) {
      // What is left unexplained is noise, in which patterns of about this size come by chance.
      price_ = std::max(kLeastPrice, std::sqrt(play_.loss) / 2);
      improved = false;
      for (int action = 0; action < std::ssize(data_.actions); ++action) improved |= Insert(action);
      for (int i = static_cast<int>(list_.size()); i-- > 0;) improved |= Revise(i);
    }
  }

  // Rules that make up for each other's faults cannot be mended one at a time. So each action's
  // rules are learned anew, among the others.
  void Shake() {
    for (int action = 0; action < std::ssize(data_.actions); ++action) {
      ListSearch other = *this;
      if (std::erase_if(other.list_, [&](const Entry& one) { return one.action == action; }) == 0) {
        continue;
      }
      other.play_ = PlayList(data_, other.list_);
      other.Climb();
      Offer(std::move(other.list_));
    }
  }

  double Cost(const DecisionList& list, double loss) const {
    for (const Entry& entry : list) {
      loss += price_;
      for (const Literal& literal : entry.when) {
        loss +=
            kConditionShare * price_ * data_.actions[entry.action].features[literal.feature].cost;
      }
    }
    return loss;
  }

  // Takes the list if it is better.
  bool Offer(DecisionList list) {
    if (std::ranges::count(list, false, &Entry::goes_on) > max_rules_) return false;
    Link(data_, list);
    Play play = PlayList(data_, list);
    if (Cost(list, play.loss) >= Cost(list_, play_.loss) - 1e-6) return false;
    list_ = std::move(list);
    play_ = std::move(play);
    return true;
  }

  // A rule cannot read whether its action is running. So such a rule goes last, where it only keeps
  // the action within the rules, and an entry that goes on takes its place.
  bool OfferRule(DecisionList list, int position, int action, std::vector<Literal> when) {
    const bool reads_running =
        std::erase_if(when, [&](const Literal& literal) {
          return data_.actions[action].features[literal.feature].kind == Feature::Kind::kRunning;
        }) > 0;
    Entry rule = MakeRule(data_, action, std::move(when));
    if (!reads_running) {
      list.insert(list.begin() + position, std::move(rule));
      return Offer(std::move(list));
    }
    const auto goes_on = [&](const Entry& entry) {
      return entry.goes_on && entry.action == action;
    };
    position -= static_cast<int>(std::count_if(list.begin(), list.begin() + position, goes_on));
    std::erase_if(list, goes_on);
    list.insert(list.begin() + position, {.action = action, .goes_on = true});
    const bool improved = Offer(list);
    list.push_back(std::move(rule));
    return Offer(std::move(list)) || improved;
  }

  // The top, and just above the entries that most often keep the action from its right place.
  std::vector<int> PlacesFor(int action) const {
    const OptionTable& table = data_.actions[action];
    std::map<int, int> misses;
    for (int example = 0; example < data_.examples; ++example) {
      const Choice& choice = play_.choices[action][example];
      if ((choice.verdict != Choice::Verdict::kRight || choice.ties > 0) &&
          std::count(table.did.begin() + table.starts[example],
                     table.did.begin() + table.starts[example + 1], 1) > 0) {
        ++misses[std::min<int>(choice.closed_by, static_cast<int>(list_.size()))];
      }
    }
    std::vector<int> places;
    places.reserve(misses.size());
    for (const auto& [place, count] : misses) places.push_back(place);
    if (places.empty()) return places;
    const int highest = places.front();
    std::ranges::stable_sort(places, std::greater(), [&](int place) { return misses[place]; });
    places.resize(std::min(places.size(), kPlacesTried));
    if (std::ranges::count(places, highest) == 0) places.push_back(highest);
    return places;
  }

  bool Insert(int action) {
    const DecisionList list = list_;
    const Play play = play_;
    bool improved = false;
    for (const int place : PlacesFor(action)) {
      const RuleGrower grower(data_, list, play, action, place, most_cost_);
      improved |=
          OfferRule(list, place, action, grower.Grow({}, kConditionShare * price_, sees_running_));
      if (!sees_running_ || data_.actions[action].features.empty()) continue;
      const auto last = static_cast<int>(data_.actions[action].features.size()) - 1;
      if (data_.actions[action].features[last].kind != Feature::Kind::kRunning) continue;
      improved |=
          OfferRule(list, place, action, grower.Grow({{last, 1}}, kConditionShare * price_, false));
    }
    return improved;
  }

  bool Revise(int position) {
    if (position >= std::ssize(list_)) return false;
    DecisionList rest = list_;
    const Entry entry = rest[position];
    rest.erase(rest.begin() + position);
    bool improved = Offer(rest);
    for (int place = 0; place <= std::ssize(rest); ++place) {
      // Only passing an entry that it competes with changes anything.
      const int passed = place < position ? place : place - 1;
      if (place == position || !data_.Conflict(rest[passed].action, entry.action)) continue;
      DecisionList moved = rest;
      moved.insert(moved.begin() + place, entry);
      improved |= Offer(std::move(moved));
    }
    if (entry.goes_on) return improved;

    Link(data_, rest);
    const RuleGrower grower(data_, rest, PlayList(data_, rest), entry.action, position, most_cost_);
    std::vector<std::vector<Literal>> tried = {entry.when};
    const auto offer = [&](const std::vector<Literal>& when) {
      if (std::ranges::count(tried, when) > 0) return;
      tried.push_back(when);
      improved |= OfferRule(rest, position, entry.action, when);
    };
    const auto grow = [&](const std::vector<Literal>& start) {
      offer(start);
      offer(grower.Grow(start, kConditionShare * price_, /*sees_running=*/false));
    };
    grow(entry.when);
    if (entry.when.size() > 1) grow({});
    for (size_t dropped = 0; dropped < entry.when.size(); ++dropped) {
      std::vector<Literal> when = entry.when;
      when.erase(when.begin() + static_cast<ptrdiff_t>(dropped));
      grow(when);
    }
    return improved;
  }

  const Dataset& data_;
  const int max_rules_;
  DecisionList list_;
  Play play_;
  double price_ = 0;
  bool sees_running_ = false;
  double most_cost_ = kPlainCost;
};

}  // namespace

DecisionList SearchList(const Dataset& data, int max_rules) {
  return ListSearch(data, max_rules).Run();
}

}  // namespace mhics::train
