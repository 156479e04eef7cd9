#ifndef MHICS_SERVER_INSPECTOR_LEARNING_CURVE_H_
#define MHICS_SERVER_INSPECTOR_LEARNING_CURVE_H_

#include <cstddef>
#include <vector>

namespace mhics::inspector {

// One motivation's reward in one group of NPCs, over all of their play. Points are running totals,
// so dropping one loses detail but no reward. They are spaced by game time, which suits a game at
// any speed. One thread at a time may call it.
class LearningCurve {
 public:
  struct Point {
    double played = 0;   // Game seconds of all the archetype's NPCs. It never falls.
    double seconds = 0;  // Those of this group.
    double reward = 0;   // For a need: its level, summed over minutes.
  };

  static constexpr size_t kMaxPoints = 256;

  void Add(const Point& point);

  // From the first that was added to the last.
  const std::vector<Point>& points() const { return points_; }

 private:
  void Append(const Point& point);

  std::vector<Point> points_;
  double spacing_ = 10;  // The least between two points, unless one is the last.
};

}  // namespace mhics::inspector

#endif  // MHICS_SERVER_INSPECTOR_LEARNING_CURVE_H_
