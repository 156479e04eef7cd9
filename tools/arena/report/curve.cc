#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/arena/report/results.h"
#include "mhics/tools/arena/statistics.h"

namespace mhics::arena {
namespace {

using Json = nlohmann::ordered_json;

// Middle tones, because an image is not told the colour of the page behind it.
constexpr const char* kInk = "#777f89";
constexpr std::array kColours = {"#2f81f7", "#d9730d", "#2a9d5c", "#a371f7", "#db4c8b", "#1b9aaa"};
constexpr std::array kDashes = {"none", "7 4", "2 4"};

constexpr int kWidth = 820;
constexpr int kPanelHeight = 330;
constexpr int kLeft = 56;
constexpr int kRight = 610;
constexpr int kTop = 56;
constexpr int kBottom = 280;
constexpr int kLegendRow = 20;
constexpr size_t kMaxBands = 3;  // More would hide each other.

struct Point {
  double hour = 0;
  Spread score;
};

// Maps values, from one round number to another, to pixels.
class Axis {
 public:
  Axis(double low, double high, int from, int to) : from_(from), to_(to) {
    if (high - low <= 1e-9 * std::abs(high)) high = low + std::max(1.0, std::abs(low));
    const double rough = (high - low) / 6;
    const double unit = std::pow(10, std::floor(std::log10(rough)));
    step_ = unit * (rough > 5 * unit ? 10 : rough > 2 * unit ? 5 : rough > unit ? 2 : 1);
    low_ = low;
    high_ = high;
  }

  Axis& Widen() {
    low_ = std::floor(low_ / step_) * step_;
    high_ = std::ceil(high_ / step_) * step_;
    return *this;
  }

  double Place(double value) const {
    return from_ + (to_ - from_) * (value - low_) / (high_ - low_);
  }

  std::vector<double> Ticks() const {
    std::vector<double> ticks;
    for (auto i = std::llround(low_ / step_); static_cast<double>(i) <= high_ / step_ + 1e-6; ++i) {
      ticks.push_back(static_cast<double>(i) * step_);
    }
    return ticks;
  }

 private:
  int from_;
  int to_;
  double low_;
  double high_;
  double step_;
};

std::string Text(double x, double y, const std::string& text, const char* attributes = "") {
  return absl::StrFormat(
      "<text x='%.1f' y='%.1f' %s>%s</text>\n", x, y, attributes,
      absl::StrReplaceAll(Printable(text), {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}}));
}

std::vector<Point> Curve(const Json& seeds) {
  std::vector<Point> curve;
  for (size_t i = 0; i < seeds[0]["curve"].size(); ++i) {
    std::vector<double> scores;
    for (const Json& seed : seeds) scores.push_back(seed["curve"][i][1]);
    curve.push_back({seeds[0]["curve"][i][0], SpreadOf(scores)});
  }
  return curve;
}

std::string Heading(const Json& experiment) {
  std::string title = experiment["task"];
  if (experiment.contains("opponent")) title += " against the " + experiment.value("opponent", "");
  if (experiment.contains("setting")) title += ", " + experiment.value("setting", "");
  std::string note = "Score: " + experiment.value("score_meaning", "as the game gives it");
  if (const size_t seeds = experiment["contenders"][0]["seeds"].size(); seeds > 1) {
    absl::StrAppend(&note, ". Median of ", seeds, " seeds");
    if (experiment["contenders"].size() <= kMaxBands) note += ", with their range";
  }
  return Text(kLeft, 20, title, "font-size='16' font-weight='600'") + Text(kLeft, 39, note);
}

std::string Grid(const Axis& x, const Axis& y) {
  std::string svg =
      Text((kLeft + kRight) / 2.0, kBottom + 38, "game hours", "text-anchor='middle'");
  for (const double tick : x.Ticks()) {
    svg += Text(x.Place(tick), kBottom + 19, absl::StrCat(tick), "text-anchor='middle'");
  }
  for (const double tick : y.Ticks()) {
    svg += Text(kLeft - 8, y.Place(tick) + 4, absl::StrCat(tick), "text-anchor='end'");
    absl::StrAppendFormat(&svg, "<path d='M%d %.1fH%d' stroke='%s' opacity='%g'/>\n", kLeft,
                          y.Place(tick), kRight, kInk, tick == 0 ? 0.9 : 0.25);
  }
  return svg;
}

// The position of the contender's `field` among the distinct ones, and how many there are.
std::pair<size_t, size_t> Rank(const Json& contenders, const Json& contender, const char* field) {
  std::vector<std::string> distinct;
  for (const Json& other : contenders) {
    const std::string value = other.value(field, "");
    if (std::ranges::count(distinct, value) == 0) distinct.push_back(value);
  }
  return {std::ranges::find(distinct, contender.value(field, "")) - distinct.begin(),
          distinct.size()};
}

std::string Line(const Json& contenders, size_t index, const std::vector<Point>& curve,
                 const Axis& x, const Axis& y) {
  const Json& contender = contenders[index];
  const auto [learner, learners] = Rank(contenders, contender, "learner");
  const auto [mode, modes] = Rank(contenders, contender, "mode");
  const bool few = contenders.size() <= kMaxBands || learners == 1;
  const char* colour = kColours[(few ? index : learner) % kColours.size()];
  const char* dashes = kDashes[few ? 0 : (modes - 1 - mode) % kDashes.size()];

  const auto at = [&](const Point& point, double score) {
    return absl::StrFormat("%.1f,%.1f ", x.Place(point.hour), y.Place(score));
  };
  std::string median;
  std::string band;
  for (const Point& point : curve) {
    median += at(point, point.score.median);
    band += at(point, point.score.min);
  }
  for (size_t i = curve.size(); i-- > 0;) band += at(curve[i], curve[i].score.max);

  std::string svg;
  if (contenders.size() <= kMaxBands) {
    svg = absl::StrFormat("<polygon points='%s' fill='%s' opacity='0.16'/>\n", band, colour);
  }
  const int row = kTop + 6 + kLegendRow * static_cast<int>(index);
  absl::StrAppendFormat(&svg,
                        "<path d='M%s M%d %dh26' fill='none' stroke='%s' stroke-width='2.2' "
                        "stroke-linejoin='round' stroke-dasharray='%s'/>\n",
                        median, kRight + 16, row, colour, dashes);
  return svg + Text(kRight + 48, row + 4,
                    contender.value("learner", "") + " " + contender.value("mode", ""));
}

std::string Panel(const Json& experiment) {
  std::vector<std::vector<Point>> curves;
  double low = 0;
  double high = 0;
  for (const Json& contender : experiment["contenders"]) {
    for (const Point& point : curves.emplace_back(Curve(contender["seeds"]))) {
      low = std::min(low, point.score.min);
      high = std::max(high, point.score.max);
    }
  }
  const Axis x(0, experiment["hours"], kLeft, kRight);
  const Axis y = Axis(low, high, kBottom, kTop).Widen();
  std::string svg = Heading(experiment) + Grid(x, y);
  for (size_t i = 0; i < curves.size(); ++i) {
    svg += Line(experiment["contenders"], i, curves[i], x, y);
  }
  return svg;
}

}  // namespace

absl::StatusOr<std::string> CurveSvg(std::span<const Results> results) {
  ASSIGN_OR_RETURN(const Json experiments, ReadExperiments(results));
  std::string panels;
  int height = 0;
  for (const Json& experiment : experiments) {
    absl::StrAppend(&panels, "<g transform='translate(0 ", height, ")'>\n", Panel(experiment),
                    "</g>\n");
    const auto rows = static_cast<int>(experiment["contenders"].size());
    height += std::max(kPanelHeight, kTop + kLegendRow * (rows + 1));
  }
  return absl::StrFormat(
      "<svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d' "
      "font-family='system-ui, sans-serif' font-size='12' fill='%3$s' role='img'>\n"
      "<title>Learning curves</title>\n%4$s</svg>\n",
      kWidth, height, kInk, panels);
}

}  // namespace mhics::arena
