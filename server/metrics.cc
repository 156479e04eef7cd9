#include "mhics/server/metrics.h"

#include <prometheus/collectable.h>
#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/metric_family.h>
#include <prometheus/registry.h>

#include <array>
#include <atomic>
#include <cmath>
#include <exception>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace mhics {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// An NPC frame's weight in the motivation levels falls by a factor of e in this time.
constexpr Seconds kLevelMemory(10);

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
    default:
      return "other";
  }
}

// Reads the host's own counts at each scrape.
class HostCollector final : public prometheus::Collectable {
 public:
  // `on_scrape` runs first.
  HostCollector(const HostStats& stats, std::function<void()> on_scrape)
      : stats_(stats), on_scrape_(std::move(on_scrape)) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    on_scrape_();
    constexpr auto kGauge = prometheus::MetricType::Gauge;
    constexpr auto kCounter = prometheus::MetricType::Counter;
    return {
        Read(kGauge, "mhics_resident_brains", "Brains in memory.", stats_.resident_brains),
        Read(kGauge, "mhics_resident_bytes", "Memory of those brains, as of their last saves.",
             stats_.resident_bytes),
        Read(kGauge, "mhics_attached_brains", "Brains that streams drive.", stats_.attached_brains),
        Read(kCounter, "mhics_brains_created_total", "Brains made for new ids.", stats_.created),
        Read(kCounter, "mhics_brain_loads_total", "Brains read from the store.", stats_.loaded),
        Read(kCounter, "mhics_brain_load_failures_total", "Reads of a brain that failed.",
             stats_.load_failures),
        Read(kCounter, "mhics_brain_evictions_total", "Idle brains dropped from memory.",
             stats_.evicted),
        Read(kCounter, "mhics_brain_saves_total", "Brains written to the store.", stats_.saved),
        Read(kCounter, "mhics_saved_bytes_total", "Bytes of those brains.", stats_.saved_bytes),
        Read(kCounter, "mhics_store_commits_total", "Synced commits of brains.", stats_.commits),
        Read(kCounter, "mhics_store_commit_failures_total", "Commits of brains that failed.",
             stats_.commit_failures),
    };
  }

 private:
  static prometheus::MetricFamily Read(prometheus::MetricType type, const char* name,
                                       const char* help, const std::atomic<uint64_t>& count) {
    prometheus::ClientMetric metric;
    metric.gauge.value = metric.counter.value = static_cast<double>(count.load());
    return {.name = name, .help = help, .type = type, .metric = {metric}};
  }

  const HostStats& stats_;
  const std::function<void()> on_scrape_;
};

// The series of one archetype.
class ArchetypeSeries {
 public:
  ArchetypeSeries(const Archetype& archetype, prometheus::Family<prometheus::Counter>& npc_frames,
                  prometheus::Family<prometheus::Gauge>& levels)
      : npc_frames_(npc_frames.Add({{"archetype", archetype.name()}})) {
    for (const MotivationSpec& motivation : archetype.spec().motivations) {
      levels_.push_back(
          &levels.Add({{"archetype", archetype.name()}, {"motivation", motivation.name}}));
    }
  }

  void Record(const FrameTally::OfVersion& tally) {
    const auto npcs = static_cast<double>(tally.npcs);
    npc_frames_.Increment(npcs);
    // A mean can spare a sample, and a frame should not wait for another stream.
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock.owns_lock()) return;
    const Clock::time_point now = Clock::now();
    const double kept = weight_ * std::exp((std::exchange(updated_, now) - now) / kLevelMemory);
    weight_ = kept + npcs;
    for (size_t m = 0; m < levels_.size(); ++m) {
      levels_[m]->Set((levels_[m]->Value() * kept + tally.motivation_values[m]) / weight_);
    }
  }

 private:
  prometheus::Counter& npc_frames_;
  std::vector<prometheus::Gauge*> levels_;
  std::mutex mutex_;
  double weight_ = 0;
  Clock::time_point updated_;
};

}  // namespace

struct Metrics::Series {
  Series(const Host& host, const std::string& address)
      : host_collector(std::make_shared<HostCollector>(host.stats(),
                                                       [this, &host] {
                                                         for (const ArchetypeVersion* version :
                                                              host.catalog().Latest())
                                                           Of(*version);
                                                       })),
        exposer(address) {
    auto& causes = Counters("mhics_errors_total", "Errors that games were answered, by cause.");
    for (int code = 0; code < FrameTally::kStatusCodes; ++code) {
      errors[code] = &causes.Add({{"cause", Cause(static_cast<absl::StatusCode>(code))}});
    }
    // In this order, so that a scrape has the series of every archetype published before it.
    exposer.RegisterCollectable(host_collector);
    exposer.RegisterCollectable(registry);
  }

  // Versions of one archetype share the series whose labels they share.
  ArchetypeSeries& Of(const ArchetypeVersion& version) {
    {
      const std::shared_lock lock(archetypes_mutex);
      if (const auto found = archetypes.find(version.id); found != archetypes.end())
        return found->second;
    }
    const std::lock_guard lock(archetypes_mutex);
    return archetypes.try_emplace(version.id, *version.archetype, npc_frames, levels).first->second;
  }

  prometheus::Family<prometheus::Counter>& Counters(const char* name, const char* help) const {
    return prometheus::BuildCounter().Name(name).Help(help).Register(*registry);
  }

  prometheus::Family<prometheus::Gauge>& Gauges(const char* name, const char* help) const {
    return prometheus::BuildGauge().Name(name).Help(help).Register(*registry);
  }

  const std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();
  const std::shared_ptr<HostCollector> host_collector;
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
  prometheus::Family<prometheus::Counter>& npc_frames =
      Counters("mhics_npc_frames_total", "NPC frames that brains took in.");
  prometheus::Family<prometheus::Gauge>& levels =
      Gauges("mhics_motivation_level",
             "Mean Motivation Value over recent NPC frames: 0 is satisfied, 1 is not.");
  std::shared_mutex archetypes_mutex;
  std::map<uint64_t, ArchetypeSeries> archetypes;  // By version id.
  prometheus::Exposer exposer;
};

absl::StatusOr<std::unique_ptr<Metrics>> Metrics::Start(const Host& host, const Address& address) {
  try {
    return std::unique_ptr<Metrics>(new Metrics(host, address));
  } catch (const std::exception& error) {
    return absl::UnavailableError(
        absl::StrCat("cannot serve metrics on ", address.ToString(), ": ", error.what()));
  }
}

Metrics::Metrics(const Host& host, const Address& address)
    : series_(std::make_unique<Series>(host, address.ToString())),
      address_{address.host, series_->exposer.GetListeningPorts().front()} {}

// The exposer's thread looks for the order to stop only every two seconds, or when someone
// connects.
Metrics::~Metrics() {
  const std::future<void> stopped = std::async(std::launch::async, [this] { series_.reset(); });
  while (stopped.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    Knock(address_);
  }
}

void Metrics::RecordFrame(const FrameTally& tally, Clock::duration took) {
  series_->frames.Increment();
  series_->frame_duration.Observe(Seconds(took).count());
  if (tally.loading != 0) series_->loading.Increment(static_cast<double>(tally.loading));
  for (int code = 0; code < FrameTally::kStatusCodes; ++code) {
    if (tally.errors[code] == 0) continue;
    RecordError(static_cast<absl::StatusCode>(code), tally.errors[code]);
  }
  for (const FrameTally::OfVersion& entry : tally.versions) {
    if (entry.npcs != 0) series_->Of(*entry.version).Record(entry);
  }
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
