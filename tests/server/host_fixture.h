#ifndef MHICS_TESTS_SERVER_HOST_FIXTURE_H_
#define MHICS_TESTS_SERVER_HOST_FIXTURE_H_

#include <gtest/gtest.h>

#include <future>
#include <memory>
#include <string>
#include <vector>

#include "mhics/codec/brain_codec.h"
#include "mhics/server/host/brain_writer.h"
#include "mhics/server/host/editor.h"
#include "mhics/server/host/host.h"
#include "mhics/server/host/session.h"
#include "mhics/server/host/unary_call.h"
#include "mhics/server/snapshots/archetype_files.h"
#include "mhics/tests/server/faulty_store.h"
#include "mhics/tests/server/villager.h"

namespace mhics::test {

// A host of villagers on a FaultyStore, which saves only when asked to.
class HostFixture : public ::testing::Test {
 protected:
  using Health = FaultyStore::Health;

  HostFixture() { EXPECT_EQ(Open(), absl::OkStatus()); }
  ~HostFixture() override {
    store_.SetReads(Health::kSound);
    store_.SetCommits(Health::kSound);
  }

  // Replaces the host as a crash would: nothing more is saved.
  absl::Status Open(const std::vector<std::string>& yamls = {kVillagerYaml}) {
    host_.reset();
    std::vector<std::shared_ptr<const Archetype>> archetypes;
    archetypes.reserve(yamls.size());
    for (const std::string& yaml : yamls) archetypes.push_back(Parse(yaml));
    auto host = Host::Open(store_, archetypes, options_);
    if (!host.ok()) return host.status();
    host_ = std::move(*host);
    return PublishFiles(*host_, *Snapshots::Open(store_, *host_, options_.warn).value(), store_,
                        archetypes, options_.discard_learning);
  }

  void Publish(const std::string& yaml) {
    const Patch patch = host_->catalog().Plan(Parse(yaml));
    ASSERT_EQ(Editor(*host_).Apply({&patch, 1}).status(), absl::OkStatus());
  }

  void Promote(const std::string& id) {
    InspectedBrain found = BrainReader(*host_).Inspect(id).value();
    const ArchetypeVersion* version = host_->catalog().Find(found.summary.archetype_version);
    ASSERT_EQ(Editor(*host_).Promote({version, std::move(found.brain)}, id), absl::OkStatus());
  }

  static v1::AttachResponse Attach(Session& session, const v1::AttachRequest& request) {
    std::vector<Pin> pins = session.Reserve(request);
    if (request.wait()) AwaitLoads(pins);
    v1::AttachResponse response;
    session.Attach(request, std::move(pins), response);
    return response;
  }

  static v1::Attached AttachOne(Session& session, const std::string& id,
                                const std::string& archetype = "", bool wait = true) {
    v1::AttachRequest request = AttachRequest({id});
    request.mutable_npcs(0)->set_archetype(archetype);
    request.set_wait(wait);
    return Attach(session, request).npcs(0);
  }

  static v1::PackedReply Frame(Session& session, int step, const std::vector<uint64_t>& handles) {
    FrameRunner runner;
    v1::PackedReply reply;
    session.frames().Decide(PackedFrame(step, handles), runner, reply);
    return reply;
  }

  // What became of one NPC's frame: OK, "loading" or the name of an error's code.
  static std::string ReplyKind(Session& session, int step, uint64_t handle) {
    const v1::PackedReply reply = Frame(session, step, {handle});
    if (!reply.loading().empty()) return "loading";
    return reply.npc_errors().empty() ? "OK" : CodeName(reply.npc_errors(0).error());
  }

  static std::string CodeName(const v1::Error& error) {
    return absl::StatusCodeToString(static_cast<absl::StatusCode>(error.code()));
  }

  v1::DecideResponse Decide(const v1::DecideRequest& request) {
    UnaryCall call(*host_, request);
    AwaitLoads(call.pins());
    FrameRunner runner;
    v1::DecideResponse response;
    call.Decide(runner, response);
    return response;
  }

  // Plays `steps` frames for these NPCs, and saves them.
  void Train(const std::vector<std::string>& ids, int steps) {
    for (int step = 0; step < steps; ++step) Decide(NamedFrame(step, ids));
    EXPECT_EQ(host_->SaveAll(), absl::OkStatus());
  }

  std::future<absl::Status> Save(Residents brains) {
    const auto outcome = std::make_shared<std::promise<absl::Status>>();
    std::future<absl::Status> saved = outcome->get_future();
    host_->saver().SaveNow(std::move(brains),
                           [outcome](const absl::Status& status) { outcome->set_value(status); });
    return saved;
  }

  std::future<absl::Status> Detach(Session& session, uint64_t handle) {
    return Save(session.handles().Detach({handle}));
  }

  std::string LiveState(const std::string& id) {
    return EncodeBrain(BrainReader(*host_).Inspect(id).value().brain);
  }

  // Empty if the store has no such brain.
  std::string StoredState(const std::string& id) {
    return ReadBrainRecord(store_, id).value().value_or(BrainRecord()).state;
  }

  FaultyStore store_;
  HostOptions options_{.save_interval = std::chrono::hours(24)};
  std::unique_ptr<Host> host_;
};

}  // namespace mhics::test

#endif  // MHICS_TESTS_SERVER_HOST_FIXTURE_H_
