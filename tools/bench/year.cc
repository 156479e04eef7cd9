#include "mhics/tools/bench/year.h"

#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "absl/strings/str_cat.h"
#include "mhics/codec/archetype_proto.h"
#include "mhics/codec/archetype_yaml.h"
#include "mhics/codec/util/status_macros.h"
#include "mhics/tools/bench/child.h"
#include "mhics/tools/bench/mature_brains.h"
#include "mhics/tools/bench/named_npc.h"
#include "mhics/v1/admin.grpc.pb.h"

namespace mhics::bench {
namespace {

constexpr int kSpawnsAtATime = 1000;
constexpr int kFramesOfASpawn = 3;
constexpr int kVeterans = 100;
constexpr int kFramesOfADay = 60;
constexpr int kSeasons = 6;
constexpr int kSnapshotsKept = 7;
constexpr double kExpireAfter = 3;
// Under a tenth of what a burst's brains would take.
constexpr double kBudgetForASpawn = 1340;

// A game and an operator at one server.
class Realm {
 public:
  static absl::StatusOr<Realm> Join(const ChildService& server,
                                    std::shared_ptr<const Archetype> archetype) {
    ASSIGN_OR_RETURN(Client client,
                     Client::Connect(server.address(), {.known_archetypes = {archetype}}));
    return Realm(server, std::move(archetype), std::move(client));
  }

  // Plays the NPCs from `first` on, in lockstep and a game second apart.
  absl::Status Play(int first, int count, int frames, double began) {
    std::vector<Skirmish> games(count, game_);
    for (int npc = 0; npc < count; ++npc)
      games[npc].Reseed(first + npc + static_cast<uint64_t>(began));
    for (int frame = 0; frame < frames; ++frame) {
      frame_.Begin(began + frame);
      for (int npc = 0; npc < count; ++npc) {
        games[npc].Observe(frame, seen_);
        Describe(archetype_->spec(), seen_.View(), frame_.AddNpc(NpcId(first + npc)));
      }
      RETURN_IF_ERROR(client_.Decide(frame_, reply_));
      for (int npc = 0; npc < count; ++npc) {
        const Reply::Npc& answer = reply_.npcs()[npc];
        RETURN_IF_ERROR(answer.status);
        Decision decision;
        for (const Reply::Action& action : answer.actions) {
          decision.actions.push_back(
              {{archetype_->FindAction(action.name).value_or(0), action.target}});
        }
        games[npc].Act(decision);
      }
    }
    return absl::OkStatus();
  }

  absl::Status Spawn(int first, int count, double time, const Proceed& proceed) {
    for (int done = 0; done < count; done += kSpawnsAtATime) {
      if (!proceed(static_cast<double>(done) / count)) return absl::CancelledError("stopped");
      const int some = std::min(kSpawnsAtATime, count - done);
      RETURN_IF_ERROR(Play(first + done, some, kFramesOfASpawn, time));
      for (int npc = 0; npc < some; ++npc) client_.Detach(NpcId(first + done + npc));
    }
    return client_.Flush();
  }

  absl::Status Patch(const ArchetypeSpec& spec) {
    ASSIGN_OR_RETURN(const auto patched, Archetype::Create(spec));
    v1::ApplyArchetypeRequest request;
    *request.mutable_archetype() = ArchetypeToProto(*patched);
    return Call(&Stub::ApplyArchetype, request);
  }

  absl::Status Snapshot(int day) {
    v1::CreateSnapshotRequest request;
    request.set_name(absl::StrCat("day-", day));
    RETURN_IF_ERROR(Call(&Stub::CreateSnapshot, request));
    if (day <= kSnapshotsKept) return absl::OkStatus();
    grpc::ClientContext context;
    v1::DeleteSnapshotRequest oldest;
    oldest.set_name(absl::StrCat("day-", day - kSnapshotsKept));
    v1::DeleteSnapshotResponse response;
    return FromGrpc(admin_->DeleteSnapshot(&context, oldest, &response));
  }

  absl::Status DeleteAll() {
    v1::DeleteBrainsRequest request;
    request.mutable_brains()->set_all(true);
    request.set_no_snapshot(true);
    return Call(&Stub::DeleteBrains, request);
  }

 private:
  using Stub = v1::AdminService::Stub;

  Realm(const ChildService& server, std::shared_ptr<const Archetype> archetype, Client client)
      : archetype_(std::move(archetype)),
        client_(std::move(client)),
        game_(archetype_, /*seed=*/1) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    admin_ = v1::AdminService::NewStub(
        grpc::CreateCustomChannel(server.address(), grpc::InsecureChannelCredentials(), arguments));
  }

  static absl::Status FromGrpc(const grpc::Status& status) {
    return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
  }

  template <typename Request, typename Response>
  absl::Status Call(std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(
                        grpc::ClientContext*, const Request&),
                    const Request& request) {
    grpc::ClientContext context;
    const auto reader = (*admin_.*method)(&context, request);
    for (Response response; reader->Read(&response);) {
    }
    return FromGrpc(reader->Finish());
  }

  std::shared_ptr<const Archetype> archetype_;
  Client client_;
  std::unique_ptr<Stub> admin_;
  Skirmish game_;
  ObservationBuilder seen_;
  Frame frame_;
  Reply reply_;
};

// Returns the share of the store's space that it has given back once it holds still.
absl::StatusOr<double> DeleteAndWait(const std::shared_ptr<const Archetype>& archetype,
                                     const ScratchFolder& folder) {
  constexpr std::chrono::seconds kUntilReclaimed(3);
  const double before = folder.BytesIn("data");
  ASSIGN_OR_RETURN(const auto server, ChildService::Serve(folder, {}));
  ASSIGN_OR_RETURN(Realm realm, Realm::Join(*server, archetype));
  RETURN_IF_ERROR(realm.DeleteAll());
  for (double left = 0; std::exchange(left, folder.BytesIn("data")) != left;) {
    std::this_thread::sleep_for(kUntilReclaimed);
  }
  return 1 - folder.BytesIn("data") / before;
}

}  // namespace

ArchetypeSpec Patched(ArchetypeSpec spec, int patches) {
  spec.motivations.front().rules.front().strength = patches / 1000.0;
  for (int added = 0; added < patches / 50; ++added) {
    PerceptionSpec perception = spec.perceptions.front();
    perception.name = absl::StrCat("added_", added);
    spec.perceptions.push_back(std::move(perception));
  }
  return spec;
}

absl::StatusOr<BurstFigures> PlayBurst(const std::shared_ptr<const Archetype>& archetype,
                                       int spawns, const ScratchFolder& folder,
                                       const Proceed& proceed) {
  const double budget = kBudgetForASpawn * spawns;
  BurstFigures figures = {spawns};
  {
    ASSIGN_OR_RETURN(
        const auto server,
        ChildService::Serve(folder, {"--memory-budget", absl::StrCat(static_cast<uint64_t>(budget)),
                                     "--decision-log", "0"}));
    const double idle = server->ResidentBytes();
    ASSIGN_OR_RETURN(Realm realm, Realm::Join(*server, archetype));
    RETURN_IF_ERROR(realm.Spawn(0, spawns, /*time=*/0, proceed));
    figures.budget_ratio = (server->PeakResidentBytes() - idle) / budget;
    server->Stop();
  }
  figures.disk_bytes = folder.BytesIn("data") / spawns;
  ASSIGN_OR_RETURN(figures.deleted_share, DeleteAndWait(archetype, folder));
  return figures;
}

absl::StatusOr<std::vector<Season>> PlayYear(const Archetype& archetype, int days, int spawns_a_day,
                                             const ScratchFolder& folder, const Proceed& proceed) {
  ArchetypeSpec spec = archetype.spec();
  spec.expire_after = kExpireAfter;
  ASSIGN_OR_RETURN(const auto first, Archetype::Create(spec));
  RETURN_IF_ERROR(folder.Write("archetype.yaml", ArchetypeToYaml(spec)));
  ASSIGN_OR_RETURN(auto server, ChildService::Serve(folder, {}));
  std::vector<Season> seasons;
  for (int day = 1, patches = 0; day <= days;) {
    const int last_day = std::max(day, static_cast<int>(seasons.size() + 1) * days / kSeasons);
    ASSIGN_OR_RETURN(Realm realm, Realm::Join(*server, first));
    for (; day <= last_day; ++day) {
      const double dawn = day * (kFramesOfADay + 1.0);
      const auto go_on = [&](double) { return proceed(static_cast<double>(day) / days); };
      RETURN_IF_ERROR(realm.Play(0, kVeterans, kFramesOfADay, dawn));
      RETURN_IF_ERROR(realm.Spawn(kVeterans + (day - 1) * spawns_a_day, spawns_a_day, dawn, go_on));
      if (patches < day * 300 / 365) RETURN_IF_ERROR(realm.Patch(Patched(spec, ++patches)));
      RETURN_IF_ERROR(realm.Snapshot(day));
    }
    Season& season =
        seasons.emplace_back(Season{.last_day = last_day,
                                    .disk_bytes = folder.BytesIn("data"),
                                    .resident_bytes = server->ResidentBytes(),
                                    .spawns = static_cast<double>(last_day) * spawns_a_day,
                                    .patches = patches});
    server->Stop();
    const auto stopped = std::chrono::steady_clock::now();
    ASSIGN_OR_RETURN(server, ChildService::Serve(folder, {}));
    season.start_seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - stopped).count();
  }
  return seasons;
}

}  // namespace mhics::bench
