// The C API from plain C. library_test.py runs each of the cases in main, and starts the servers.

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mhics/capi/mhics.h"

#define CHECK(condition) Check((condition), #condition, __LINE__)
#define CHECK_OK(call) CHECK((call) == MHICS_OK)
#define CHECK_FAILS(call, code, cause) CHECK((call) == (code) && Has(mhics_last_error(), (cause)))
#define CHECK_DECIDES(expected) CheckDecides((expected), __LINE__)

#define SENTRY_FILE "tests/capi/sentry.yaml"
#define SLEEP "dormir_à_l'abri"
#define THIEF UINT64_C(18446744073709551615)

static mhics_archetypes* archetypes;
static mhics_options* options;
static mhics_client* client;
static mhics_frame* frame;
static mhics_reply* reply;
static double now;

static void Check(int holds, const char* condition, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\nlast error: %s\n", line, condition, mhics_last_error());
  exit(1);
}

static int Has(const char* text, const char* part) { return strstr(text, part) != NULL; }

static void Begin(const char* id) {
  mhics_frame_begin(frame, ++now);
  mhics_frame_add_npc(frame, id, "sentry");
}

static void BeginOnDuty(const char* id) {
  Begin(id);
  mhics_frame_perceive_name(frame, "shift", "day");
  mhics_frame_perceive_number(frame, "health", 50.5);
}

static void SeeThief(uint64_t id) {
  mhics_frame_add_target(frame, id);
  mhics_frame_perceive_target_bool(frame, "hostile", 256);
  mhics_frame_perceive_target_name(frame, "kind", "thief");
  mhics_frame_perceive_target_number(frame, "distance", 9.5);
}

static void Print(FILE* out, const char* sign, const mhics_action* action) {
  fprintf(out, " %s%s", sign, action->name);
  if (action->has_target) fprintf(out, "@%ju", (uintmax_t)action->target);
}

// `expected` has " -stopped", " +started" and " running" for the frame's first NPC.
static void CheckDecides(const char* expected, int line) {
  char said[256] = "";
  FILE* out = tmpfile();
  const mhics_action* action;
  Check(mhics_client_decide(client, frame, reply) == MHICS_OK, "the frame is decided", line);
  Check(mhics_reply_npc(reply, 0)->code == MHICS_OK, mhics_reply_npc(reply, 0)->error, line);
  for (int32_t i = 0; (action = mhics_reply_stopped(reply, 0, i)); ++i) Print(out, "-", action);
  for (int32_t i = 0; (action = mhics_reply_action(reply, 0, i)); ++i) {
    Print(out, action->started ? "+" : "", action);
  }
  rewind(out);
  said[fread(said, 1, sizeof(said) - 1, out)] = '\0';
  fclose(out);
  Check(strcmp(said, expected) == 0, said, line);
}

static const char* Explained(const char* id) {
  const char* json = NULL;
  CHECK_OK(mhics_client_explain(client, id, &json));
  return json;
}

static void PerceptionsChooseActions(void) {
  BeginOnDuty("ann");
  CHECK_DECIDES(" +patrol");
  const mhics_npc* npc = mhics_reply_npc(reply, 0);
  CHECK(strcmp(npc->id, "ann") == 0 && *npc->error == '\0' && !npc->loading && !npc->local);
  CHECK(npc->action_count == 1 && npc->stopped_count == 0 && mhics_reply_time(reply) == now);
  CHECK(mhics_reply_local_code(reply) == MHICS_OK && *mhics_reply_local_cause(reply) == '\0');
  const mhics_action* patrol = mhics_reply_action(reply, 0, 0);
  CHECK(patrol->resource_count == 2 && strcmp(patrol->resources[0], "legs") == 0 &&
        strcmp(patrol->resources[1], "eyes") == 0);
  CHECK(!mhics_reply_npc(reply, -1) && !mhics_reply_npc(reply, 1));
  CHECK(!mhics_reply_action(reply, 0, -1) && !mhics_reply_stopped(reply, 0, -1));

  Begin("ann");
  SeeThief(THIEF);
  CHECK_DECIDES(" -patrol +chase@18446744073709551615");
  Begin("ann");
  mhics_frame_perceive_name(frame, "shift", "night");
  CHECK_DECIDES(" -chase@18446744073709551615 +" SLEEP);
  Begin("ann");
  mhics_frame_unavailable(frame, SLEEP);
  mhics_frame_perceive_bool(frame, "alarm", 1);
  CHECK_DECIDES(" -" SLEEP " +shout");
}

// Only an action that finished, not one that was refused, waits out its cooldown.
static void EventsEndActions(void) {
  Begin("bob");
  SeeThief(0);
  SeeThief(1);
  mhics_frame_unavailable_on(frame, "chase", 1);
  CHECK_DECIDES(" +chase@0");
  Begin("bob");
  SeeThief(0);
  mhics_frame_refused_on(frame, "chase", 0);
  CHECK_DECIDES(" +chase@0");
  Begin("bob");
  SeeThief(0);
  mhics_frame_finished_on(frame, "chase", 0);
  CHECK_DECIDES("");

  Begin("bob");
  mhics_frame_perceive_name(frame, "shift", "night");
  CHECK_DECIDES(" +" SLEEP);
  Begin("bob");
  mhics_frame_refused(frame, SLEEP);
  CHECK_DECIDES(" +" SLEEP);
  Begin("bob");
  mhics_frame_finished(frame, SLEEP);
  CHECK_DECIDES("");
  Begin("bob");
  mhics_frame_reset(frame);
  CHECK_DECIDES(" +" SLEEP);
}

static void SignalsShowInTheExplanation(void) {
  Begin("cat");
  mhics_frame_score_against(frame, "duty", 1, 2);
  mhics_frame_need(frame, "rest", 0.125);
  mhics_frame_personality(frame, "rest", 3);
  CHECK_DECIDES("");
  CHECK(Has(Explained("cat"), "\"name\":\"duty\",\"personality\":1,\"intensity\":0.75,"));
  CHECK(Has(Explained("cat"), "\"name\":\"rest\",\"personality\":3,\"intensity\":0.375,"));
  BeginOnDuty("cat");
  mhics_frame_score(frame, "duty", 2);
  CHECK_DECIDES(" +patrol");
  CHECK(Has(Explained("cat"), "\"name\":\"duty\",\"personality\":1,\"intensity\":0.5,"));
}

static void ADeadMemberIsForgotten(void) {
  const char* json = NULL;
  BeginOnDuty("dan");
  mhics_frame_share_brain(frame, "watch");
  CHECK_DECIDES(" +patrol");
  Begin("dan");
  mhics_frame_died(frame);
  CHECK_DECIDES(" -patrol");
  CHECK_FAILS(mhics_client_explain(client, "dan", &json), MHICS_NOT_FOUND, "dan");
  CHECK(*json == '\0');
}

static void AWatchingBrainFollowsTheGamesOwnAi(void) {
  BeginOnDuty("eve");
  mhics_frame_did(frame, SLEEP);
  mhics_frame_cohort(frame, "gate");
  CHECK_DECIDES(" +patrol");
  Begin("eve");
  SeeThief(7);
  mhics_frame_did_on(frame, "chase", 7);
  CHECK_DECIDES(" -" SLEEP " +chase@7");
  Begin("eve");
  SeeThief(7);
  mhics_frame_watch(frame);
  mhics_frame_outcome(frame, 1);
  CHECK_DECIDES(" chase@7");
  Begin("eve");
  SeeThief(7);
  CHECK_DECIDES(" +patrol");  // The AI dropped the chase, which is cooling down.
  Begin("eve");
  mhics_frame_skill(frame, 2);
  CHECK_OK(mhics_client_decide(client, frame, reply));
  CHECK(Has(mhics_reply_npc(reply, 0)->error, "skill"));
}

static void MistakesAreNamed(void) {
  Begin("eve");
  mhics_frame_perceive_name(frame, "shfit", "day");
  mhics_frame_add_npc(frame, "fay", NULL);
  mhics_frame_perceive_name(frame, "shift", NULL);
  mhics_frame_add_npc(frame, "\xff", NULL);
  mhics_frame_add_npc(frame, NULL, NULL);
  mhics_frame_add_npc(frame, "gil", NULL);
  mhics_frame_perceive_bool(frame, "alarm", 1);
  CHECK_OK(mhics_client_decide(client, frame, reply));
  CHECK(mhics_reply_npc_count(reply) == 5 && Has(mhics_reply_npc(reply, 0)->error, "\"shift\"?"));
  for (int32_t i = 0; i < 4; ++i) CHECK(mhics_reply_npc(reply, i)->code == MHICS_INVALID_ARGUMENT);
  CHECK(strcmp(mhics_reply_action(reply, 4, 0)->name, "shout") == 0);

  CHECK_FAILS(mhics_client_decide(client, NULL, reply), MHICS_INVALID_ARGUMENT, "frame is NULL");
  CHECK(mhics_reply_npc_count(reply) == 0 && mhics_reply_code(reply) != MHICS_OK);
  mhics_frame_begin(frame, strtod("nan", NULL));
  CHECK_FAILS(mhics_client_decide(client, frame, reply), MHICS_INVALID_ARGUMENT, "time");
  CHECK(mhics_reply_code(reply) == MHICS_INVALID_ARGUMENT && Has(mhics_reply_error(reply), "time"));
}

// The second frame is large, so the reply's storage must move.
static void FramesQueueUpToTheLimit(void) {
  enum { kCrowd = 300 };
  char id[32];
  CHECK(!mhics_client_poll(client, reply));
  Begin("ann");
  CHECK_OK(mhics_client_submit(client, frame));
  for (int i = 0; i < kCrowd; ++i) {
    snprintf(id, sizeof(id), "crowd-%d", i);
    i == 0 ? Begin(id) : mhics_frame_add_npc(frame, id, NULL);
    mhics_frame_perceive_bool(frame, "alarm", 1);
  }
  CHECK_OK(mhics_client_decide(client, frame, reply));  // So that none is still loading.
  CHECK_OK(mhics_client_submit(client, frame));
  Begin("ann");
  CHECK_FAILS(mhics_client_submit(client, frame), MHICS_RESOURCE_EXHAUSTED, "in flight");
  CHECK_OK(mhics_client_flush(client));
  CHECK(mhics_client_poll(client, reply) && mhics_reply_npc_count(reply) == 1);
  CHECK(mhics_client_poll(client, reply) && mhics_reply_npc_count(reply) == kCrowd);
  for (int i = 0; i < kCrowd; ++i) {
    snprintf(id, sizeof(id), "crowd-%d", i);
    CHECK(strcmp(mhics_reply_npc(reply, i)->id, id) == 0);
    CHECK(strcmp(mhics_reply_action(reply, i, 0)->resources[0], "voice") == 0);
  }
  CHECK(!mhics_client_poll(client, reply));
}

static void PlayEverything(void) {
  PerceptionsChooseActions();
  EventsEndActions();
  SignalsShowInTheExplanation();
  ADeadMemberIsForgotten();
  AWatchingBrainFollowsTheGamesOwnAi();
  MistakesAreNamed();
  FramesQueueUpToTheLimit();
  CHECK_OK(mhics_client_close(client));
  CHECK(mhics_client_submit(client, frame) != MHICS_OK);
  mhics_client_free(client);
  client = NULL;
  CHECK(strcmp(mhics_reply_action(reply, 0, 0)->name, "shout") == 0);
}

static mhics_code CodeForHal(mhics_client* driver) {
  CHECK_OK(mhics_client_decide(driver, frame, reply));
  return mhics_reply_npc(reply, 0)->code;
}

static void HandOver(const char* address) {
  mhics_client* other = NULL;
  mhics_client* greedy = NULL;
  CHECK_OK(mhics_client_connect(address, options, &client));
  CHECK_OK(mhics_client_connect(address, options, &other));
  Begin("hal");
  CHECK(CodeForHal(client) == MHICS_OK && CodeForHal(other) == MHICS_ALREADY_EXISTS);
  CHECK_OK(mhics_client_detach(client, "hal"));
  CHECK_OK(mhics_client_flush(client));
  CHECK(CodeForHal(other) == MHICS_OK);
  mhics_frame_take_over(frame);
  CHECK(CodeForHal(client) == MHICS_OK);
  Begin("hal");
  CHECK(CodeForHal(other) == MHICS_ABORTED);
  CHECK_OK(mhics_options_set_take_over(options, 1));
  CHECK_OK(mhics_client_connect(address, options, &greedy));
  CHECK(CodeForHal(greedy) == MHICS_OK && CodeForHal(client) == MHICS_ABORTED);
  mhics_client_free(other);
  mhics_client_free(greedy);
}

static void KeepToKnownArchetypes(const char* address) {
  const char* yaml = "{name: sentry, actions: {nap: {}}, motivations: {rest: {signal: need}}}";
  mhics_archetypes* unpublished = mhics_archetypes_new();
  CHECK_OK(mhics_archetypes_parse(unpublished, yaml, strlen(yaml), NULL));
  CHECK_OK(mhics_options_set_known_archetypes(options, unpublished));
  mhics_archetypes_free(unpublished);
  CHECK_OK(mhics_client_connect(address, options, &client));
  Begin("hal");
  CHECK(CodeForHal(client) == MHICS_FAILED_PRECONDITION);
}

// The server wants TLS, a certificate and a token. The files are in the current folder.
static void ShowCredentials(const char* address) {
  CHECK_OK(mhics_options_set_server_ca_file(options, "server.pem"));
  CHECK_OK(mhics_options_set_server_name(options, "brains.test"));
  CHECK_OK(mhics_options_set_client_cert_file(options, "client.pem"));
  CHECK_OK(mhics_options_set_client_key_file(options, "client.key"));
  CHECK(mhics_client_connect(address, options, &client) == MHICS_UNAUTHENTICATED && !client);
  CHECK_OK(mhics_options_set_token_file(options, "game.token"));
  CHECK_OK(mhics_client_connect(address, options, &client));
  mhics_client_free(client);

  CHECK_OK(mhics_options_set_token_file(options, "missing.token"));
  CHECK(mhics_client_connect(address, options, &client) != MHICS_OK);
  CHECK(Has(mhics_last_error(), "missing.token"));
  CHECK_OK(mhics_options_set_credentials_from_environment(options));
  CHECK_OK(mhics_client_connect(address, options, &client));
}

// The server does not speak TLS, so a client that insists on it has none.
static void PlayWithoutServer(const char* address) {
  CHECK_OK(mhics_options_set_tls(options, 1));
  CHECK_OK(mhics_client_start(archetypes, &address, 1, options, &client));
  BeginOnDuty("ivy");
  CHECK_DECIDES(" +patrol");
  CHECK(mhics_reply_npc(reply, 0)->local && mhics_reply_local_code(reply) != MHICS_OK);
  CHECK(Has(mhics_reply_local_cause(reply), address));
}

static void RefuseBadSetUps(const char* address) {
  const char* typo = "name: a\nactoins: {}\nAnd bytes past the size: [";
  CHECK_FAILS(mhics_archetypes_parse(archetypes, typo, 20, "a.yaml"), MHICS_INVALID_ARGUMENT,
              "a.yaml:2:1: ");
  CHECK_FAILS(mhics_archetypes_load(archetypes, SENTRY_FILE), MHICS_ALREADY_EXISTS, "sentry");
  CHECK(mhics_archetypes_load(archetypes, "nowhere") && Has(mhics_last_error(), "nowhere"));
  CHECK_FAILS(mhics_client_start(archetypes, &address, -1, NULL, &client), MHICS_INVALID_ARGUMENT,
              "address");

  const struct {
    mhics_code (*set)(mhics_options*, int32_t);
    const char* name;
  } limits[] = {{mhics_options_set_max_frames_in_flight, "max_frames_in_flight"},
                {mhics_options_set_timeout_ms, "timeout"},
                {mhics_options_set_reply_deadline_ms, "reply_deadline"},
                {mhics_options_set_rules_refresh_ms, "rules_refresh"},
                {mhics_options_set_max_backoff_ms, "max_backoff"}};
  for (size_t i = 0; i < sizeof(limits) / sizeof(*limits); ++i) {
    CHECK_OK(limits[i].set(options, -1));
    CHECK_FAILS(mhics_client_start(archetypes, &address, 1, options, &client),
                MHICS_INVALID_ARGUMENT, limits[i].name);
    CHECK_OK(limits[i].set(options, 1000));
  }
}

// Games compiled against an earlier header rely on these numbers, for 64-bit pointers.
static void KeepLayouts(void) {
  CHECK(offsetof(mhics_action, name) == 0 && offsetof(mhics_action, resources) == 8);
  CHECK(offsetof(mhics_action, target) == 16 && offsetof(mhics_action, has_target) == 24);
  CHECK(offsetof(mhics_action, started) == 28 && offsetof(mhics_action, resource_count) == 32);
  CHECK(offsetof(mhics_npc, id) == 0 && offsetof(mhics_npc, error) == 8);
  CHECK(offsetof(mhics_npc, code) == 16 && offsetof(mhics_npc, loading) == 20);
  CHECK(offsetof(mhics_npc, local) == 24 && offsetof(mhics_npc, stopped_count) == 28);
  CHECK(offsetof(mhics_npc, action_count) == 32);
}

static void Fight(const char* finished) {
  mhics_frame_begin(frame, ++now);
  mhics_frame_add_npc(frame, "grog", "ogre");
  if (finished != NULL) mhics_frame_finished(frame, finished);
  for (int id = 1; id <= 2; ++id) {
    mhics_frame_add_target(frame, id);
    mhics_frame_perceive_target_number(frame, "hp", 10.5 * id);
  }
}

static void PlayABoss(void) {
  CHECK_OK(mhics_archetypes_load(archetypes, "tests/client/boss/ogre.yaml"));
  CHECK_OK(mhics_client_in_process(archetypes, options, &client));
  Fight(NULL);
  CHECK_DECIDES(" +warn");
  Fight("warn");
  CHECK_DECIDES(" +warn");
  Fight("warn");
  CHECK_DECIDES(" +slam@2");
  Fight("slam");
  CHECK_DECIDES(" +swing@1");
  now += 10;
  Fight(NULL);
  CHECK_DECIDES(" -swing@1 +roar");
  Fight("roar");
  CHECK_DECIDES(" +warn");
  CHECK(Has(Explained("grog"), "angry"));
}

int main(int argc, char** argv) {
  CHECK(argc >= 2);
  const char* name = argv[1];
  const char* address = argv[2];
  archetypes = mhics_archetypes_new();
  options = mhics_options_new();
  frame = mhics_frame_new();
  reply = mhics_reply_new();
  CHECK_OK(mhics_options_set_max_frames_in_flight(options, 2));
  // However busy the machine is, the server's answer is the one that counts.
  CHECK_OK(mhics_options_set_reply_deadline_ms(options, 30000));
  if (strcmp(name, "credentials") != 0) CHECK_OK(mhics_archetypes_load(archetypes, SENTRY_FILE));

  if (strcmp(name, "in_process") == 0) {
    CHECK_OK(mhics_client_in_process(archetypes, options, &client));
    PlayEverything();
  } else if (strcmp(name, "connect") == 0) {
    CHECK_OK(mhics_client_connect(address, options, &client));
    PlayEverything();
  } else if (strcmp(name, "start") == 0) {
    CHECK_OK(mhics_client_start(archetypes, &address, 1, options, &client));
    PlayEverything();
  } else if (strcmp(name, "boss") == 0) {
    PlayABoss();
  } else if (strcmp(name, "hand_over") == 0) {
    HandOver(address);
  } else if (strcmp(name, "known_archetypes") == 0) {
    KeepToKnownArchetypes(address);
  } else if (strcmp(name, "credentials") == 0) {
    ShowCredentials(address);
  } else if (strcmp(name, "no_server") == 0) {
    PlayWithoutServer(address);
  } else if (strcmp(name, "bad_set_ups") == 0) {
    RefuseBadSetUps(address);
  } else {
    CHECK(strcmp(name, "layouts") == 0);
    KeepLayouts();
  }

  mhics_archetypes_free(archetypes);
  mhics_options_free(options);
  mhics_client_free(client);
  mhics_frame_free(frame);
  mhics_reply_free(reply);
  return 0;
}
