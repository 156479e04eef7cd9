#include "mhics/server/metrics/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/metric_family.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <array>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/server/metrics/metric_families.h"

namespace mhics {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

const char* Cause(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
      return "bad_input";
    case absl::StatusCode::kAlreadyExists:
      return "already_attached";
    case absl::StatusCode::kAborted:
      return "taken_over";
    case absl::StatusCode::kNotFound:
      return "unknown_handle";
    case absl::StatusCode::kDataLoss:
      return "damaged_brain";
    case absl::StatusCode::kUnavailable:
      return "storage";
    case absl::StatusCode::kResourceExhausted:
      return "limit";
    default:
      return "other";
  }
}

}  // namespace

struct Metrics::Series {
  explicit Series(const MetricSources& read) : sources(read) {
    Gauges("mhics_start_time_seconds", "When the server started, in Unix time.")
        .Add({})
        .SetToCurrentTime();
    auto& causes = Counters("mhics_errors_total", "Errors that games were answered, by cause.");
    for (int code = 0; code < FrameTally::kStatusCodes; ++code) {
      errors[code] = &causes.Add({{"cause", Cause(static_cast<absl::StatusCode>(code))}});
    }
  }

  std::vector<ArchetypeTotals> Learning() {
    std::vector<ArchetypeTotals> totals;
    for (const ArchetypeVersion* version : sources.host.catalog().Latest()) {
      totals.push_back(learning.Read(*version));
    }
    return totals;
  }

  prometheus::Family<prometheus::Counter>& Counters(const char* name, const char* help) const {
    return prometheus::BuildCounter().Name(name).Help(help).Register(*registry);
  }

  prometheus::Family<prometheus::Gauge>& Gauges(const char* name, const char* help) const {
    return prometheus::BuildGauge().Name(name).Help(help).Register(*registry);
  }

  const std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();
  const MetricSources sources;
  LearningTotals learning;
  prometheus::Counter& frames = Counters("mhics_frames_total", "Frames answered.").Add({});
  prometheus::Counter& loading =
      Counters("mhics_loading_replies_total", "NPC frames answered as still loading.").Add({});
  prometheus::Gauge& streams = Gauges("mhics_open_streams", "Streams open now.").Add({});
  prometheus::Counter& streams_opened = Counters("mhics_streams_total", "Streams opened.").Add({});
  prometheus::Histogram& frame_duration =
      prometheus::BuildHistogram()
          .Name("mhics_frame_duration_seconds")
          .Help("Time from a frame's arrival until its reply is ready to send.")
          .Register(*registry)
          .Add({}, prometheus::Histogram::BucketBoundaries{25e-6, 50e-6, 1e-4, 2.5e-4, 5e-4, 1e-3,
                                                           2.5e-3, 5e-3, 0.01, 0.025, 0.05, 0.1,
                                                           0.25, 1});
  std::array<prometheus::Counter*, FrameTally::kStatusCodes> errors{};
};

Metrics::Metrics(const MetricSources& sources) : series_(std::make_unique<Series>(sources)) {}

Metrics::~Metrics() = default;

std::string Metrics::Scrape() const {
  const prometheus::TextSerializer text;
  return absl::StrCat(text.Serialize(LearningFamilies(Learning())),
                      text.Serialize(ServiceFamilies(series_->sources)),
                      text.Serialize(series_->registry->Collect()));
}

std::vector<ArchetypeTotals> Metrics::Learning() const { return series_->Learning(); }

void Metrics::RecordFrame(const FrameTally& tally, Clock::duration took) {
  series_->frames.Increment();
  series_->frame_duration.Observe(Seconds(took).count());
  if (tally.loading != 0) series_->loading.Increment(static_cast<double>(tally.loading));
  for (int code = 0; code < FrameTally::kStatusCodes; ++code) {
    if (tally.errors[code] == 0) continue;
    RecordError(static_cast<absl::StatusCode>(code), tally.errors[code]);
  }
  series_->learning.Record(tally, Clock::now());
}

void Metrics::RecordError(absl::StatusCode code, uint64_t count) {
  series_->errors[static_cast<int>(code)]->Increment(static_cast<double>(count));
}

void Metrics::RecordStreamOpened() {
  series_->streams.Increment();
  series_->streams_opened.Increment();
}

void Metrics::RecordStreamClosed() { series_->streams.Decrement(); }

}  // namespace mhics
