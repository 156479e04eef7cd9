// mhics for C, and for whatever can call C: Unreal, Unity and Godot plug-ins. Link libmhics.so.1.
// docs/c-api.md has a game loop, and docs/protocol.md says what each fact of a frame means.
//
// Ownership  Whatever a call makes is freed by the _free of its type. Arguments are copied, so
//            objects may be freed in any order. The caller never frees a const pointer.
// Threads    One thread at a time may use an object. The library calls the game back only through
//            mhics_options_set_log.
// Text       UTF-8 that ends in a NUL. No string that comes back is NULL.
// Booleans   int32_t; 0 is false.
// NULL       It is never followed: the call fails, does nothing, or gives 0 or NULL. In a frame
//            and in an option, NULL text is read as "".
// ABI        Within libmhics.so.1, functions are only added, and structs only grow at their ends.
//            The library allocates every struct, so a game never depends on the size of one.

#ifndef MHICS_CAPI_MHICS_H_
#define MHICS_CAPI_MHICS_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming)

typedef struct mhics_archetypes mhics_archetypes;
typedef struct mhics_options mhics_options;
typedef struct mhics_frame mhics_frame;
typedef struct mhics_reply mhics_reply;
typedef struct mhics_client mhics_client;

// The library's release, such as "0.1.0".
const char* mhics_version(void);

// ---- Errors ----

// gRPC's status codes.
typedef int32_t mhics_code;
enum {
  MHICS_OK = 0,
  MHICS_CANCELLED = 1,
  MHICS_UNKNOWN = 2,
  MHICS_INVALID_ARGUMENT = 3,
  MHICS_DEADLINE_EXCEEDED = 4,
  MHICS_NOT_FOUND = 5,
  MHICS_ALREADY_EXISTS = 6,
  MHICS_PERMISSION_DENIED = 7,
  MHICS_RESOURCE_EXHAUSTED = 8,
  MHICS_FAILED_PRECONDITION = 9,
  MHICS_ABORTED = 10,
  MHICS_OUT_OF_RANGE = 11,
  MHICS_UNIMPLEMENTED = 12,
  MHICS_INTERNAL = 13,
  MHICS_UNAVAILABLE = 14,
  MHICS_DATA_LOSS = 15,
  MHICS_UNAUTHENTICATED = 16
};

// Why this thread's last failed call failed. It lasts until another fails on this thread.
const char* mhics_last_error(void);

// ---- Archetypes: the kinds of NPC that a game has ----

// Each _new gives NULL only if memory has run out.
mhics_archetypes* mhics_archetypes_new(void);
void mhics_archetypes_free(mhics_archetypes* archetypes);

// These add to the set, or leave it as it was. No two archetypes may have the same name.

// From a YAML file, or from the .yaml and .yml files of a folder.
mhics_code mhics_archetypes_load(mhics_archetypes* archetypes, const char* path);
// From a file's `size` bytes, which need no NUL. Errors begin "SOURCE:LINE:COLUMN:".
// The base that it `extends` must be in the set.
mhics_code mhics_archetypes_parse(mhics_archetypes* archetypes, const void* yaml, uint64_t size,
                                  const char* source);

// ---- Options, as in docs/client.md. Their values are checked when a client is made ----

mhics_options* mhics_options_new(void);
void mhics_options_free(mhics_options* options);

mhics_code mhics_options_set_seed(mhics_options* options, uint64_t seed);
mhics_code mhics_options_set_take_over(mhics_options* options, int32_t take_over);
mhics_code mhics_options_set_known_archetypes(mhics_options* options,
                                              const mhics_archetypes* archetypes);
mhics_code mhics_options_set_max_frames_in_flight(mhics_options* options, int32_t frames);
mhics_code mhics_options_set_timeout_ms(mhics_options* options, int32_t milliseconds);
mhics_code mhics_options_set_reply_deadline_ms(mhics_options* options, int32_t milliseconds);
mhics_code mhics_options_set_rules_refresh_ms(mhics_options* options, int32_t milliseconds);
mhics_code mhics_options_set_max_backoff_ms(mhics_options* options, int32_t milliseconds);

// Where a client reports faults that no call returns, such as a wrong address or token. The default
// is standard error; NULL is nowhere. `log` runs on the client's threads or within
// mhics_client_decide, one call at a time, until the client is freed. It must not call the client.
mhics_code mhics_options_set_log(mhics_options* options, void (*log)(void* user, const char* line),
                                 void* user);
// In its place, keeps them for mhics_client_next_warning: for a game or a language that other
// threads must not call.
mhics_code mhics_options_keep_warnings(mhics_options* options);

// Credentials, as in docs/access.md. The first replaces them all, from MHICS_TOKEN_FILE and so on.
mhics_code mhics_options_set_credentials_from_environment(mhics_options* options);
mhics_code mhics_options_set_token_file(mhics_options* options, const char* path);
mhics_code mhics_options_set_tls(mhics_options* options, int32_t tls);
mhics_code mhics_options_set_server_ca_file(mhics_options* options, const char* path);
mhics_code mhics_options_set_server_name(mhics_options* options, const char* name);
mhics_code mhics_options_set_client_cert_file(mhics_options* options, const char* path);
mhics_code mhics_options_set_client_key_file(mhics_options* options, const char* path);
mhics_code mhics_options_set_allow_plaintext_token(mhics_options* options, int32_t allow);

// ---- Frames: what some NPCs perceive at one moment ----

// Building a frame only copies the arguments. A wrong name or value comes back in the reply, as an
// error for that NPC alone. Reuse one frame, and it stops allocating.
mhics_frame* mhics_frame_new(void);
void mhics_frame_free(mhics_frame* frame);

// Empties the frame. `time` is the game's clock in seconds, from any origin.
void mhics_frame_begin(mhics_frame* frame, double time);

// The calls that follow describe this NPC. An id that is new to the client, or was detached, needs
// `archetype`, unless there is only one.
void mhics_frame_add_npc(mhics_frame* frame, const char* id, const char* archetype);
// A zone handover: takes the NPC from any other client. Call it once, in its first frame here.
void mhics_frame_take_over(mhics_frame* frame);
// Makes a new NPC a member of the brain with this id, which is made if it is new too. Repeat it
// with a handover, and after a detach.
void mhics_frame_share_brain(mhics_frame* frame, const char* shared_brain);

// A perception or signal that is left out keeps its last value.
void mhics_frame_perceive_bool(mhics_frame* frame, const char* perception, int32_t value);
void mhics_frame_perceive_number(mhics_frame* frame, const char* perception, double value);
void mhics_frame_perceive_name(mhics_frame* frame, const char* perception, const char* value);
void mhics_frame_score(mhics_frame* frame, const char* motivation, double own);
void mhics_frame_score_against(mhics_frame* frame, const char* motivation, double own,
                               double rival);
void mhics_frame_need(mhics_frame* frame, const char* motivation, double need);
void mhics_frame_personality(mhics_frame* frame, const char* motivation, double factor);

// Targets hold for this frame alone. Their perceptions describe the last one added.
void mhics_frame_add_target(mhics_frame* frame, uint64_t id);
void mhics_frame_perceive_target_bool(mhics_frame* frame, const char* perception, int32_t value);
void mhics_frame_perceive_target_number(mhics_frame* frame, const char* perception, double value);
void mhics_frame_perceive_target_name(mhics_frame* frame, const char* perception,
                                      const char* value);

// Rules an action out for this frame: altogether, or on one target.
void mhics_frame_unavailable(mhics_frame* frame, const char* action);
void mhics_frame_unavailable_on(mhics_frame* frame, const char* action, uint64_t target);
// A running action ended.
void mhics_frame_finished(mhics_frame* frame, const char* action);
void mhics_frame_finished_on(mhics_frame* frame, const char* action, uint64_t target);
// The game never started an action, so it earns no credit.
void mhics_frame_refused(mhics_frame* frame, const char* action);
void mhics_frame_refused_on(mhics_frame* frame, const char* action, uint64_t target);
// Stops all actions and starts afresh, as at a respawn. What was learned stays.
void mhics_frame_reset(mhics_frame* frame);
// This is the NPC's last frame: its signals count, and the reply stops all that it ran. A member
// of a shared brain is then forgotten.
void mhics_frame_died(mhics_frame* frame);

// The game's own AI is in charge in this frame, and the brain only watches: the reply is what it
// would have done. Name all that the AI is doing; mhics_frame_watch alone says that it idles.
void mhics_frame_watch(mhics_frame* frame);
void mhics_frame_did(mhics_frame* frame, const char* action);
void mhics_frame_did_on(mhics_frame* frame, const char* action, uint64_t target);
// NPCs whose scores depend on each other name one cohort, and so get the same variant in a trial or
// a rollout. It lasts until it is sent again, as does the skill, which is from 0 to 1.
void mhics_frame_cohort(mhics_frame* frame, const char* cohort);
void mhics_frame_skill(mhics_frame* frame, double skill);
// From the NPC's side: once for each encounter, in any frame after it.
void mhics_frame_outcome(mhics_frame* frame, int32_t won);

// ---- Replies: what the NPCs of one frame do ----

typedef struct mhics_action {
  const char* name;
  const char* const* resources;  // The names of those that it holds.
  uint64_t target;               // If has_target.
  int32_t has_target;
  int32_t started;  // It begins in this frame.
  int32_t resource_count;
} mhics_action;

// With an error or `loading` both counts are 0, and the NPC should go on as it was.
typedef struct mhics_npc {
  const char* id;
  const char* error;  // Empty if `code` is MHICS_OK.
  // MHICS_INVALID_ARGUMENT: its input was wrong, and its brain is unchanged. MHICS_ALREADY_EXISTS:
  // another client drives it. MHICS_ABORTED: another took it over.
  mhics_code code;
  int32_t loading;  // After connect: its brain is being read. Its input goes with its next frame.
  int32_t local;    // After start: this process decided, by frozen rules, in place of the server.
  int32_t stopped_count;
  int32_t action_count;
  double quiet_until;  // Before this game time it needs no frame, unless its input changes.
} mhics_npc;

// What a reply points to lasts until it is next filled or is freed, even past the client.
mhics_reply* mhics_reply_new(void);
void mhics_reply_free(mhics_reply* reply);

// Of the frame as a whole.
mhics_code mhics_reply_code(const mhics_reply* reply);
const char* mhics_reply_error(const mhics_reply* reply);
double mhics_reply_time(const mhics_reply* reply);
// Why some NPC is `local`; MHICS_OK and "" if none is.
mhics_code mhics_reply_local_code(const mhics_reply* reply);
const char* mhics_reply_local_cause(const mhics_reply* reply);

// NPCs come in the frame's order. An index that is out of range gives NULL.
int32_t mhics_reply_npc_count(const mhics_reply* reply);
const mhics_npc* mhics_reply_npc(const mhics_reply* reply, int32_t npc);
// What the NPC must stop first.
const mhics_action* mhics_reply_stopped(const mhics_reply* reply, int32_t npc, int32_t index);
// The complete set that it should now run. None means idle.
const mhics_action* mhics_reply_action(const mhics_reply* reply, int32_t npc, int32_t index);

// ---- Clients. Calls take effect in the order in which they were made ----

// These three set *client, to NULL if they fail. `options` may be NULL, for the defaults.

// For a game. Returns at once, connects and reconnects in the background to any of the addresses
// (HOST:PORT), and meanwhile answers from the last rules fetched, frozen.
mhics_code mhics_client_start(const mhics_archetypes* archetypes, const char* const* addresses,
                              int32_t address_count, const mhics_options* options,
                              mhics_client** client);
// For a tool. Waits for the connection, and never makes another.
mhics_code mhics_client_connect(const char* address, const mhics_options* options,
                                mhics_client** client);
// Gives the replies that a server would, from brains that live as long as the client.
mhics_code mhics_client_in_process(const mhics_archetypes* archetypes, const mhics_options* options,
                                   mhics_client** client);
// Drops the connection without waiting. The server still detaches and saves the brains.
void mhics_client_free(mhics_client* client);

// These four never wait for the network, a disk or a brain.

// Takes the frame's contents and leaves it empty; it then gets exactly one reply. A failure leaves
// the frame as it was: MHICS_RESOURCE_EXHAUSTED if too many frames are in flight.
mhics_code mhics_client_submit(mhics_client* client, mhics_frame* frame);
// Overwrites `reply` with that of the oldest submitted frame and returns 1; 0 if it has not come.
int32_t mhics_client_poll(mhics_client* client, mhics_reply* reply);
// Gives the NPC up, to be saved. Naming it in a later frame attaches it again.
mhics_code mhics_client_detach(mhics_client* client, const char* id);
// Takes the oldest of the last 100 warnings that were kept, or gives "". The text lasts until this
// is next called or the client is freed.
const char* mhics_client_next_warning(mhics_client* client);

// These four are not for a live game's tick. They wait, first of all for the frames already
// submitted, whose replies stay to be polled.

// One frame in lockstep: no NPC is `loading`, or `local` for lack of time. Fails as its reply does.
mhics_code mhics_client_decide(mhics_client* client, const mhics_frame* frame, mhics_reply* reply);
// Why the NPC does what it does: a mhics.v1.Explanation as JSON, or "" on a failure. The text lasts
// until this client next explains or is freed.
mhics_code mhics_client_explain(mhics_client* client, const char* id, const char** json);
// Returns once this client's brains, with those that it detached, are on disk.
mhics_code mhics_client_flush(mhics_client* client);
// Detaches every NPC, waits for the save and ends the connection. Then only poll and free work.
mhics_code mhics_client_close(mhics_client* client);

// NOLINTEND(readability-identifier-naming)

#ifdef __cplusplus
}
#endif

#endif  // MHICS_CAPI_MHICS_H_
