-- The cases of binding.py. Arguments: the library, a case, and a server's address.

local ffi = require("ffi")
local mhics = require("mhics").open(arg[1])
local case, address = arg[2], arg[3]

ffi.cdef("int usleep(unsigned microseconds);")

local SLEEP, THIEF = "dormir_à_l'abri", 18446744073709551615ULL
local frame, now, client = mhics.frame(), 0, nil

local function sentries() return assert(mhics.archetypes():load("tests/capi/sentry.yaml")) end

local function has(text, part) assert(text:find(part, 1, true), text) end

local function fails(code, part, result, message, its_code)
  assert(result == nil and its_code == code, its_code)
  has(message, part)
end

local function raises(part, call, ...)
  local ok, message = pcall(call, ...)
  assert(not ok)
  has(message, part)
end

local function begin(id)
  now = now + 1
  return frame:begin(now):add_npc(id, "sentry")
end

local function on_duty(id) return begin(id):perceive("shift", "day"):perceive("health", 50.5) end

local function see_thief(id)
  return frame:add_target(id):perceive_target("hostile", true):perceive_target("kind", "thief")
    :perceive_target("distance", 9.5)
end

-- `expected` has "-stopped", "+started" and "running".
local function decides(expected)
  local npc, said = assert(client:decide(frame)).npcs[1], {}
  assert(not npc.error, npc.error)
  local function say(sign, action)
    local target = action.target and "@" .. tostring(action.target) or ""
    said[#said + 1] = sign .. action.name .. target
  end
  for _, action in ipairs(npc.stopped) do say("-", action) end
  for _, action in ipairs(npc.actions) do say(action.started and "+" or "", action) end
  assert(table.concat(said, " ") == expected, table.concat(said, " "))
  return npc
end

local function play_everything()
  on_duty("ann")
  local ann = decides("+patrol")
  assert(ann.id == "ann" and not ann.loading and not ann.is_local and ann.quiet_until >= now)
  assert(table.concat(ann.actions[1].resources, " ") == "legs eyes")
  begin("ann")
  see_thief(THIEF)
  decides("-patrol +chase@18446744073709551615ULL")
  begin("ann"):perceive("shift", "night")
  decides("-chase@18446744073709551615ULL +" .. SLEEP)
  begin("ann"):unavailable(SLEEP):perceive("alarm", true)
  decides("-" .. SLEEP .. " +shout")
  begin("ann"):perceive("alarm", false)
  decides("-shout")

  begin("bob")
  see_thief(0)
  see_thief(1):unavailable("chase", 1)
  decides("+chase@0")
  begin("bob")
  see_thief(0):refused("chase", 0)
  decides("+chase@0")
  begin("bob")
  see_thief(0):finished("chase", 0):perceive("shift", "night")
  decides("+" .. SLEEP)
  begin("bob"):refused(SLEEP)
  decides("+" .. SLEEP)
  begin("bob"):finished(SLEEP)
  decides("")
  begin("bob"):reset()
  decides("+" .. SLEEP)

  begin("cat"):score("duty", 1, 2):need("rest", 0.125):personality("rest", 3)
  decides("")
  has(assert(client:explain("cat")), '"name":"duty","personality":1,"intensity":0.75,')
  has(assert(client:explain("cat")), '"name":"rest","personality":3,"intensity":0.375,')
  on_duty("cat"):score("duty", 2)
  decides("+patrol")
  has(assert(client:explain("cat")), '"name":"duty","personality":1,"intensity":0.5,')

  on_duty("dan"):share_brain("watch")
  decides("+patrol")
  begin("dan"):died()
  decides("-patrol")
  fails("not_found", "dan", client:explain("dan")) -- Only a member is forgotten.

  on_duty("eve"):did(SLEEP):cohort("gate")
  decides("+patrol")
  begin("eve")
  see_thief(7):did("chase", 7)
  decides("-" .. SLEEP .. " +chase@7")
  begin("eve")
  see_thief(7):watch():outcome(true)
  decides("chase@7")
  begin("eve"):skill(2)
  local eve = assert(client:decide(frame)).npcs[1]
  assert(eve.code == "invalid_argument")
  has(eve.error, "skill")

  fails("invalid_argument", "time", client:decide(frame:begin(0 / 0)))
  fails("not_found", "nobody", client:explain("nobody"))
  assert(client:poll() == nil)
  assert(client:submit(begin("ann")) and client:submit(begin("bob")))
  fails("resource_exhausted", "in flight", client:submit(begin("cat")))
  assert(client:flush())
  local ids = ""
  for reply in client:replies() do ids = ids .. reply.npcs[1].id end
  assert(ids == "annbob", ids)
end

local cases = {}

function cases.in_process()
  assert(mhics.version():match("^%d+%.%d+%.%d+$"))
  fails("invalid_argument", "inline:1:", mhics.archetypes():parse("nam: x", "inline"))
  fails("invalid_argument", "timeout", mhics.connect("127.0.0.1:1", {timeout = -1}))
  raises("unknown option sede", mhics.in_process, sentries(), {sede = 1})
  raises("NUL", frame.add_npc, frame, "a\0b")
  raises("a string", frame.add_npc, frame, nil)
  raises("not nil", frame.perceive, frame, "alarm", nil)
  for _, id in ipairs({-1, 1.5, 2 ^ 53, "1"}) do raises("whole", frame.add_target, frame, id) end

  client = assert(mhics.in_process(sentries(), {seed = 1, max_frames_in_flight = 2}))
  collectgarbage()
  play_everything()
  assert(client:close())
  client:free()
  client:free()
  fails("invalid_argument", "NULL", client:submit(frame))
end

function cases.connect()
  client = assert(mhics.connect(address, {max_frames_in_flight = 2, timeout = 300,
                                          known_archetypes = sentries()}))
  play_everything()
  local other = assert(mhics.connect(address))
  assert(other:decide(begin("ann")).npcs[1].code == "already_exists")
  assert(not other:decide(begin("ann"):take_over()).npcs[1].error)
  assert(client:detach("bob") and client:flush())
  assert(not other:decide(begin("bob")).npcs[1].error)
  local greedy = assert(mhics.connect(address, {take_over = true}))
  assert(not greedy:decide(begin("cat")).npcs[1].error)
end

function cases.outage()
  local warnings = ""
  client = assert(mhics.start(sentries(), {address}, {
    reply_deadline = 60, rules_refresh = 1, max_backoff = 0.1,
    log = function(line) warnings = warnings .. line end}))
  for _, state in ipairs({"served", "local", "served"}) do
    local seen = false
    for _ = 1, 30000 do
      client:submit(on_duty("ann"))
      ffi.C.usleep(10000)
      for reply in client:replies() do
        assert(reply.npcs[1].actions[1].name == "patrol")
        assert(reply.npcs[1].is_local == (reply.local_cause ~= nil))
        seen = seen or reply.npcs[1].is_local == (state == "local")
      end
      if seen then break end
    end
    assert(seen, state)
    print(state)
    io.stdout:flush()
  end
  assert(client:close())
  has(warnings, "NPCs act locally")
end

function cases.credentials()
  local options = {tls = true, server_ca_file = "server.pem", server_name = "brains.test",
                   client_cert_file = "client.pem", client_key_file = "client.key",
                   allow_plaintext_token = false}
  fails("unauthenticated", "token", mhics.connect(address, options))
  options.credentials_from_environment = true
  assert(mhics.connect(address, options))
  options.credentials_from_environment, options.token_file = nil, "game.token"
  client = assert(mhics.connect(address, options))
  on_duty("ann")
  decides("+patrol")
end

cases[case]()
