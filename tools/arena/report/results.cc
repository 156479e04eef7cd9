#include "mhics/tools/arena/report/results.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/codec/text.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/arena/summary.h"

namespace mhics::arena {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kDeepest = 32;
constexpr double kLargest = 1e100;       // Leaves room for a plot's sums.
constexpr size_t kMaxSeedsToTest = 200;  // An exact test's time grows with their cube.

// The JSON library reports faults by exception, and so do these until ReadExperiments.
void Require(bool holds, const std::string& fault) {
  if (!holds) throw std::invalid_argument(fault);
}

bool IsNumber(const Json& json) {
  return json.is_number() && std::abs(json.get<double>()) < kLargest;
}
bool IsText(const Json& json) { return json.is_string(); }
bool IsList(const Json& json) { return json.is_array() && !json.empty(); }
bool IsScored(const Json& json) { return json.contains("score") && IsNumber(json["score"]); }
bool IsCurve(const Json& json) {
  return IsList(json) && std::all_of(json.begin(), json.end(), [](const Json& point) {
           return point.is_array() && point.size() == 2 && IsNumber(point[0]) && IsNumber(point[1]);
         });
}

const Json& Field(const Json& json, const char* name, bool (*fits)(const Json&), const char* kind) {
  Require(json.contains(name) && fits(json[name]), absl::StrCat("\"", name, "\" must be ", kind));
  return json[name];
}

void CheckOptionalText(const Json& json, const char* name) {
  if (json.contains(name)) Field(json, name, IsText, "text");
}

void CheckContender(const Json& contender) {
  Field(contender, "learner", IsText, "text");
  CheckOptionalText(contender, "mode");
  const Json& seeds = Field(contender, "seeds", IsList, "a list that is not empty");
  for (const Json& seed : seeds) {
    Field(seed, "last_quarter", IsScored, "an object with a score");
    const Json& curve = Field(seed, "curve", IsCurve, "a list of [hour, score]");
    Require(curve.size() == seeds[0]["curve"].size(), "a contender's curves must be equally long");
  }
}

// The last quarter's scores, by seed. Those that do not name their seed go by position.
std::map<Json, double> ScoresBySeed(const Json& contender) {
  std::map<Json, double> scores;
  for (const Json& seed : contender["seeds"]) {
    scores.emplace(seed.value("seed", Json(scores.size())), seed["last_quarter"]["score"]);
  }
  return scores;
}

// The differences are the second's scores less the first's, in the seeds that both played.
Json Comparisons(const Json& contenders) {
  std::vector<std::map<Json, double>> scores;
  for (const Json& contender : contenders) scores.push_back(ScoresBySeed(contender));
  Json comparisons = Json::array();
  for (size_t second = 1; second < scores.size(); ++second) {
    std::vector<double> differences;
    for (const auto& [seed, score] : scores[second]) {
      if (scores[0].contains(seed)) differences.push_back(score - scores[0][seed]);
    }
    if (differences.empty()) continue;
    Json entry = {
        {"first", 0}, {"second", second}, {"median_difference", SpreadOf(differences).median}};
    entry.update(TestJson(Wilcoxon(differences)));
    comparisons.push_back(std::move(entry));
  }
  return comparisons;
}

// So that another game need not bring statistics of its own.
void AddMissingTests(Json& experiment) {
  for (const Json& contender : experiment["contenders"]) {
    if (contender["seeds"].size() > kMaxSeedsToTest) return;
  }
  if (!experiment.contains("comparisons")) {
    Json comparisons = Comparisons(experiment["contenders"]);
    experiment["comparisons"] = std::move(comparisons);
  }
  if (!experiment.contains("opponent")) return;
  for (Json& contender : experiment["contenders"]) {
    if (contender.contains("against_opponent")) continue;
    std::vector<double> scores;
    for (const Json& seed : contender["seeds"]) scores.push_back(seed["last_quarter"]["score"]);
    contender["against_opponent"] = TestJson(Wilcoxon(scores));
  }
}

void CheckVersion(const Json& json) {
  const Json& version = Field(json, "version", IsNumber, "a number");
  Require(version == kResultsVersion, absl::StrCat("they are of version ", version.dump(),
                                                   ", and this program reads ", kResultsVersion));
}

void AddExperiment(Json experiment, Json& experiments) {
  CheckVersion(experiment);
  Field(experiment, "task", IsText, "text");
  Require(Field(experiment, "hours", IsNumber, "a number") >= 1e-6, "\"hours\" must be above 0");
  for (const char* name : {"opponent", "setting", "score_meaning"}) {
    CheckOptionalText(experiment, name);
  }
  for (const Json& contender :
       Field(experiment, "contenders", IsList, "a list that is not empty")) {
    CheckContender(contender);
  }
  AddMissingTests(experiment);
  experiments.push_back(std::move(experiment));
}

void AddExperiments(const std::string& text, Json& experiments) {
  Json json = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
    if (depth > kDeepest) throw std::invalid_argument("the JSON is nested too deeply");
    return true;
  });
  if (!json.contains("experiments")) return AddExperiment(std::move(json), experiments);
  CheckVersion(json);
  Field(json, "experiments", IsList, "a list that is not empty");
  for (Json& experiment : json["experiments"]) AddExperiment(std::move(experiment), experiments);
}

}  // namespace

Json TestJson(const SignedRankTest& test) {
  return {{"pairs", test.pairs}, {"w", test.w}, {"p", test.p}, {"p_one_sided", test.p_one_sided}};
}

absl::StatusOr<Json> ReadExperiments(std::span<const Results> results) {
  Json experiments = Json::array();
  for (const auto& [source, json] : results) {
    ASSIGN_OR_RETURN(const std::string text, DecodeText(json, source));
    try {
      AddExperiments(text, experiments);
    } catch (const std::exception& fault) {
      constexpr size_t kLongestFault = 300;  // A parser's quotes all of a broken token.
      return absl::InvalidArgumentError(
          absl::StrCat(source, " does not hold the arena's results: ",
                       std::string(fault.what()).substr(0, kLongestFault)));
    }
  }
  if (experiments.empty()) return absl::InvalidArgumentError("there are no results to report");
  return experiments;
}

}  // namespace mhics::arena
