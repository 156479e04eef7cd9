-- mhics for LuaJIT, over the C API. docs/lua.md is its manual.
--
-- A call that fails gives nil, a message and a code, as io.open does. A wrong argument raises an
-- error. The garbage collector frees what is not freed by hand.

local ffi = require("ffi")

ffi.cdef([[
typedef struct mhics_archetypes mhics_archetypes;
typedef struct mhics_options mhics_options;
typedef struct mhics_frame mhics_frame;
typedef struct mhics_reply mhics_reply;
typedef struct mhics_client mhics_client;
typedef int32_t mhics_code;
typedef struct {
  const char* name;
  const char* const* resources;
  uint64_t target;
  int32_t has_target, started, resource_count;
} mhics_action;
typedef struct {
  const char *id, *error;
  int32_t code, loading, is_local, stopped_count, action_count;
  double quiet_until;
} mhics_npc;

const char* mhics_version(void);
const char* mhics_last_error(void);
mhics_archetypes* mhics_archetypes_new(void);
void mhics_archetypes_free(mhics_archetypes*);
mhics_code mhics_archetypes_load(mhics_archetypes*, const char*);
mhics_code mhics_archetypes_parse(mhics_archetypes*, const void*, uint64_t, const char*);
mhics_options* mhics_options_new(void);
void mhics_options_free(mhics_options*);
mhics_code mhics_options_set_seed(mhics_options*, uint64_t);
mhics_code mhics_options_set_take_over(mhics_options*, int32_t);
mhics_code mhics_options_set_known_archetypes(mhics_options*, const mhics_archetypes*);
mhics_code mhics_options_set_max_frames_in_flight(mhics_options*, int32_t);
mhics_code mhics_options_set_timeout_ms(mhics_options*, int32_t);
mhics_code mhics_options_set_reply_deadline_ms(mhics_options*, int32_t);
mhics_code mhics_options_set_rules_refresh_ms(mhics_options*, int32_t);
mhics_code mhics_options_set_max_backoff_ms(mhics_options*, int32_t);
mhics_code mhics_options_keep_warnings(mhics_options*);
mhics_code mhics_options_set_credentials_from_environment(mhics_options*);
mhics_code mhics_options_set_token_file(mhics_options*, const char*);
mhics_code mhics_options_set_tls(mhics_options*, int32_t);
mhics_code mhics_options_set_server_ca_file(mhics_options*, const char*);
mhics_code mhics_options_set_server_name(mhics_options*, const char*);
mhics_code mhics_options_set_client_cert_file(mhics_options*, const char*);
mhics_code mhics_options_set_client_key_file(mhics_options*, const char*);
mhics_code mhics_options_set_allow_plaintext_token(mhics_options*, int32_t);
mhics_frame* mhics_frame_new(void);
void mhics_frame_free(mhics_frame*);
void mhics_frame_begin(mhics_frame*, double);
void mhics_frame_add_npc(mhics_frame*, const char*, const char*);
void mhics_frame_take_over(mhics_frame*);
void mhics_frame_share_brain(mhics_frame*, const char*);
void mhics_frame_perceive_bool(mhics_frame*, const char*, int32_t);
void mhics_frame_perceive_number(mhics_frame*, const char*, double);
void mhics_frame_perceive_name(mhics_frame*, const char*, const char*);
void mhics_frame_score(mhics_frame*, const char*, double);
void mhics_frame_score_against(mhics_frame*, const char*, double, double);
void mhics_frame_need(mhics_frame*, const char*, double);
void mhics_frame_personality(mhics_frame*, const char*, double);
void mhics_frame_add_target(mhics_frame*, uint64_t);
void mhics_frame_perceive_target_bool(mhics_frame*, const char*, int32_t);
void mhics_frame_perceive_target_number(mhics_frame*, const char*, double);
void mhics_frame_perceive_target_name(mhics_frame*, const char*, const char*);
void mhics_frame_unavailable(mhics_frame*, const char*);
void mhics_frame_unavailable_on(mhics_frame*, const char*, uint64_t);
void mhics_frame_finished(mhics_frame*, const char*);
void mhics_frame_finished_on(mhics_frame*, const char*, uint64_t);
void mhics_frame_refused(mhics_frame*, const char*);
void mhics_frame_refused_on(mhics_frame*, const char*, uint64_t);
void mhics_frame_reset(mhics_frame*);
void mhics_frame_died(mhics_frame*);
void mhics_frame_watch(mhics_frame*);
void mhics_frame_did(mhics_frame*, const char*);
void mhics_frame_did_on(mhics_frame*, const char*, uint64_t);
void mhics_frame_cohort(mhics_frame*, const char*);
void mhics_frame_skill(mhics_frame*, double);
void mhics_frame_outcome(mhics_frame*, int32_t);
mhics_reply* mhics_reply_new(void);
void mhics_reply_free(mhics_reply*);
mhics_code mhics_reply_code(const mhics_reply*);
const char* mhics_reply_error(const mhics_reply*);
double mhics_reply_time(const mhics_reply*);
mhics_code mhics_reply_local_code(const mhics_reply*);
const char* mhics_reply_local_cause(const mhics_reply*);
int32_t mhics_reply_npc_count(const mhics_reply*);
const mhics_npc* mhics_reply_npc(const mhics_reply*, int32_t);
const mhics_action* mhics_reply_stopped(const mhics_reply*, int32_t, int32_t);
const mhics_action* mhics_reply_action(const mhics_reply*, int32_t, int32_t);
mhics_code mhics_client_start(const mhics_archetypes*, const char* const*, int32_t,
    const mhics_options*, mhics_client**);
mhics_code mhics_client_connect(const char*, const mhics_options*, mhics_client**);
mhics_code mhics_client_in_process(const mhics_archetypes*, const mhics_options*, mhics_client**);
void mhics_client_free(mhics_client*);
mhics_code mhics_client_submit(mhics_client*, mhics_frame*);
int32_t mhics_client_poll(mhics_client*, mhics_reply*);
mhics_code mhics_client_detach(mhics_client*, const char*);
const char* mhics_client_next_warning(mhics_client*);
mhics_code mhics_client_decide(mhics_client*, const mhics_frame*, mhics_reply*);
mhics_code mhics_client_explain(mhics_client*, const char*, const char**);
mhics_code mhics_client_flush(mhics_client*);
mhics_code mhics_client_close(mhics_client*);
]])

local mhics = {}
local C

local CODES = {
  [0] = "ok", "cancelled", "unknown", "invalid_argument", "deadline_exceeded", "not_found",
  "already_exists", "permission_denied", "resource_exhausted", "failed_precondition", "aborted",
  "out_of_range", "unimplemented", "internal", "unavailable", "data_loss", "unauthenticated",
}

-- Loads the library, before any other call. Without it, the system's is used.
function mhics.open(path)
  C = C or ffi.load(path or "libmhics.so.1")
  return mhics
end

function mhics.version()
  mhics.open()
  return ffi.string(C.mhics_version())
end

local function outcome(code, value)
  if code == 0 then return value end
  return nil, ffi.string(C.mhics_last_error()), CODES[code]
end

-- C would cut it short at a NUL, and so take two ids for one.
local function text(value)
  if type(value) ~= "string" then error("expected a string, not " .. type(value), 3) end
  if value:find("\0", 1, true) then error("a name or id cannot contain a NUL", 3) end
  return value
end

-- C would round it, and so take two targets for one.
local function whole(value)
  if type(value) ~= "cdata" and (type(value) ~= "number" or value % 1 ~= 0 or value < 0
      or value >= 2 ^ 53) then
    error("expected a whole number from 0 to 2^53 - 1 or a uint64_t, not " .. tostring(value), 3)
  end
  return value
end

local function new(kind)
  mhics.open()
  local handle = C["mhics_" .. kind .. "_new"]()
  if handle == nil then error("out of memory") end
  return ffi.gc(handle, C["mhics_" .. kind .. "_free"])
end

-- The library refuses the NULL that `free` leaves.
local function class(kind)
  local methods = {}
  methods.__index = methods
  function methods:free()
    if self.handle then C["mhics_" .. kind .. "_free"](ffi.gc(self.handle, nil)) end
    self.handle = nil
  end
  return methods
end

-- Archetypes

local Archetypes = class("archetypes")

function mhics.archetypes() return setmetatable({handle = new("archetypes")}, Archetypes) end

function Archetypes:load(path)
  return outcome(C.mhics_archetypes_load(self.handle, text(path)), self)
end

function Archetypes:parse(yaml, source)
  return outcome(C.mhics_archetypes_parse(self.handle, yaml, #yaml, text(source)), self)
end

-- Frames. Each method gives the frame, so that calls chain.

local Frame = class("frame")

function mhics.frame() return setmetatable({handle = new("frame")}, Frame) end

function Frame:add_npc(id, archetype)
  C.mhics_frame_add_npc(self.handle, text(id), archetype and text(archetype))
  return self
end

function Frame:score(motivation, own, rival)
  if rival then
    C.mhics_frame_score_against(self.handle, text(motivation), own, rival)
  else
    C.mhics_frame_score(self.handle, text(motivation), own)
  end
  return self
end

local function as_it_is(value) return value end

for method, check in pairs({begin = as_it_is, skill = as_it_is, outcome = as_it_is,
                            share_brain = text, cohort = text, add_target = whole}) do
  local name = "mhics_frame_" .. method
  Frame[method] = function(self, value)
    C[name](self.handle, (check(value)))
    return self
  end
end

for _, method in ipairs({"take_over", "reset", "died", "watch"}) do
  local name = "mhics_frame_" .. method
  Frame[method] = function(self)
    C[name](self.handle)
    return self
  end
end

for _, method in ipairs({"need", "personality"}) do
  local name = "mhics_frame_" .. method
  Frame[method] = function(self, motivation, value)
    C[name](self.handle, text(motivation), value)
    return self
  end
end

for _, method in ipairs({"perceive", "perceive_target"}) do
  local stem = "mhics_frame_" .. method
  local names = {boolean = stem .. "_bool", number = stem .. "_number", string = stem .. "_name"}
  Frame[method] = function(self, perception, value)
    local name = names[type(value)]
    if not name then error("expected a boolean, number or string, not " .. type(value), 2) end
    C[name](self.handle, text(perception), type(value) == "string" and text(value) or value)
    return self
  end
end

for _, method in ipairs({"unavailable", "finished", "refused", "did"}) do
  local name, name_on = "mhics_frame_" .. method, "mhics_frame_" .. method .. "_on"
  Frame[method] = function(self, action, target)
    if target then
      C[name_on](self.handle, text(action), whole(target))
    else
      C[name](self.handle, text(action))
    end
    return self
  end
end

-- Replies, as plain tables.

local function read_actions(get, reply, npc, count)
  local actions = {}
  for i = 1, count do
    local from = get(reply, npc, i - 1)
    local action = {name = ffi.string(from.name), started = from.started ~= 0, resources = {}}
    if from.has_target ~= 0 then
      action.target = from.target < 2 ^ 53 and tonumber(from.target) or from.target
    end
    for j = 1, from.resource_count do action.resources[j] = ffi.string(from.resources[j - 1]) end
    actions[i] = action
  end
  return actions
end

local function fault(code, message)
  if code ~= 0 then return ffi.string(message), CODES[code] end
end

local function read_reply(from)
  local reply = {time = C.mhics_reply_time(from), npcs = {}}
  reply.error, reply.code = fault(C.mhics_reply_code(from), C.mhics_reply_error(from))
  reply.local_cause, reply.local_code =
    fault(C.mhics_reply_local_code(from), C.mhics_reply_local_cause(from))
  for i = 0, C.mhics_reply_npc_count(from) - 1 do
    local its = C.mhics_reply_npc(from, i)
    local npc = {
      id = ffi.string(its.id), loading = its.loading ~= 0, is_local = its.is_local ~= 0,
      quiet_until = its.quiet_until,
      stopped = read_actions(C.mhics_reply_stopped, from, i, its.stopped_count),
      actions = read_actions(C.mhics_reply_action, from, i, its.action_count),
    }
    npc.error, npc.code = fault(its.code, its.error)
    reply.npcs[i + 1] = npc
  end
  return reply
end

-- Clients

local Client = class("client")

local function milliseconds(seconds)
  return math.max(-1, math.min(math.ceil(seconds * 1000), 2 ^ 31 - 1))
end

-- For each option, how C takes its value, and the end of its setter's name.
local OPTIONS = {
  seed = {whole}, take_over = {as_it_is}, max_frames_in_flight = {whole},
  known_archetypes = {function(archetypes) return archetypes.handle end},
  timeout = {milliseconds, "_ms"}, reply_deadline = {milliseconds, "_ms"},
  rules_refresh = {milliseconds, "_ms"}, max_backoff = {milliseconds, "_ms"},
  token_file = {text}, tls = {as_it_is}, server_ca_file = {text}, server_name = {text},
  client_cert_file = {text}, client_key_file = {text}, allow_plaintext_token = {as_it_is},
}

local function to_stderr(line) io.stderr:write("mhics: ", line, "\n") end

local function make_client(options, make)
  options = options or {}
  local native = new("options")
  local code = C.mhics_options_keep_warnings(native)
  if options.credentials_from_environment then
    code = C.mhics_options_set_credentials_from_environment(native)
  end
  for key, value in pairs(options) do
    local option = OPTIONS[key]
    if not option and key ~= "log" and key ~= "credentials_from_environment" then
      error("unknown option " .. tostring(key), 2)
    elseif option and code == 0 then
      code = C["mhics_options_set_" .. key .. (option[2] or "")](native, (option[1](value)))
    end
  end
  local made = ffi.new("mhics_client*[1]")
  if code == 0 then code = make(native, made) end
  if code ~= 0 then return outcome(code) end
  return setmetatable({handle = ffi.gc(made[0], C.mhics_client_free), reply = new("reply"),
                       log = options.log == nil and to_stderr or options.log}, Client)
end

function mhics.start(archetypes, addresses, options)
  if type(addresses) == "string" then addresses = {addresses} end
  local list = ffi.new("const char*[?]", #addresses)
  for i, address in ipairs(addresses) do list[i - 1] = text(address) end
  return make_client(options, function(native, made)
    return C.mhics_client_start(archetypes.handle, list, #addresses, native, made)
  end)
end

function mhics.connect(address, options)
  return make_client(options, function(native, made)
    return C.mhics_client_connect(text(address), native, made)
  end)
end

function mhics.in_process(archetypes, options)
  return make_client(options, function(native, made)
    return C.mhics_client_in_process(archetypes.handle, native, made)
  end)
end

local function log_warnings(client)
  local line = C.mhics_client_next_warning(client.handle)
  while line[0] ~= 0 do
    if client.log then client.log(ffi.string(line)) end
    line = C.mhics_client_next_warning(client.handle)
  end
end

function Client:submit(frame)
  return outcome(C.mhics_client_submit(self.handle, frame.handle), true)
end

function Client:poll()
  log_warnings(self)
  if C.mhics_client_poll(self.handle, self.reply) ~= 0 then return read_reply(self.reply) end
end

-- For a `for` loop over the replies that have come.
function Client:replies() return self.poll, self end

function Client:detach(id) return outcome(C.mhics_client_detach(self.handle, text(id)), true) end

function Client:decide(frame)
  log_warnings(self)
  local code = C.mhics_client_decide(self.handle, frame.handle, self.reply)
  return outcome(code, read_reply(self.reply))
end

function Client:explain(id)
  local json = ffi.new("const char*[1]")
  local code = C.mhics_client_explain(self.handle, text(id), json)
  return outcome(code, ffi.string(json[0]))
end

function Client:flush() return outcome(C.mhics_client_flush(self.handle), true) end

function Client:close()
  log_warnings(self)
  return outcome(C.mhics_client_close(self.handle), true)
end

return mhics
