#include "mhics/server/inspector/learning_curve.h"

#include <utility>

namespace mhics::inspector {

void LearningCurve::Add(const Point& point) {
  if (!points_.empty() && point.played <= points_.back().played) return;
  Append(point);
  if (points_.size() <= kMaxPoints) return;
  spacing_ = 2 * (point.played - points_.front().played) / kMaxPoints;
  for (const Point& old : std::exchange(points_, {})) Append(old);
}

void LearningCurve::Append(const Point& point) {
  const size_t size = points_.size();
  if (size >= 2 && points_[size - 1].played - points_[size - 2].played < spacing_)
    points_.pop_back();
  points_.push_back(point);
}

}  // namespace mhics::inspector
