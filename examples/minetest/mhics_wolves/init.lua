-- Wolves that share one mhics brain. docs/lua.md says how to install the mod.

local here = minetest.get_modpath("mhics_wolves")
local function setting(name, default)
  return minetest.settings:get("mhics_wolves." .. name) or default
end

-- Nothing of this environment may leave the file, or other mods could break out of their sandbox.
local trusted = assert(minetest.request_insecure_environment(),
                       "add mhics_wolves to secure.trusted_mods in minetest.conf")
local module = trusted.assert(trusted.loadfile(here .. "/lua/mhics.lua"))
local mhics = trusted.setfenv(module, trusted)().open(here .. "/lib/libmhics.so")

local animals = dofile(here .. "/animals.lua")
local archetypes = assert(mhics.archetypes():load(here .. "/wolf.yaml"))
local client = assert(mhics.start(archetypes, setting("server", "127.0.0.1:7411"), {
  credentials_from_environment = true,
  log = function(line) minetest.log("warning", "mhics: " .. line) end,
}))
local frame = mhics.frame()

local SIGHT, BITE, MOST_TARGETS, FRAME_SECONDS = 12, 1.2, 8, 0.2
local pack = setting("pack", "wolves")
local wolves = {} -- By id.
local born = 0
local clock, next_frame, unsent = 0, 0, false

-- Minetest gives an entity no id that a mod can read.
local function number_of(entity)
  if not entity.number then
    born = born + 1
    entity.number = born
  end
  return entity.number
end

local function hunt(wolf)
  local prey = wolf.prey.object
  if not prey:get_pos() then return end -- Another wolf was quicker.
  local way = prey:get_pos() - wolf.object:get_pos()
  if way:length() > BITE then return animals.steer(wolf.object, way, 6) end
  if wolf.prey.kind == "hare" then
    wolf.meals = wolf.meals + 1
    prey:remove()
  else
    wolf.quills = wolf.quills + 1
  end
  minetest.log("action", wolf.id .. " bites a " .. wolf.prey.kind)
  wolf.bitten, wolf.prey = wolf.prey.number, nil
  animals.steer(wolf.object, way, 0)
end

animals.register("hare", "#c8a878", 0.4, function(hare) animals.wander(hare.object, 2) end)
animals.register("porcupine", "#403020", 0.5, function(one) animals.wander(one.object, 1) end)
animals.register("wolf", "#808890", 0.8, function(wolf)
  if not wolf.id then
    wolf.id, wolf.meals, wolf.quills, wolf.seen = pack .. "-" .. number_of(wolf), 0, 0, {}
    wolves[wolf.id] = wolf
  end
  if wolf.prey then hunt(wolf) end
  if wolf.roaming then animals.wander(wolf.object, 3) end
end)

local function describe(wolf)
  frame:add_npc(wolf.id):share_brain(pack):score("food", wolf.meals, wolf.quills)
  if wolf.bitten then frame:finished("hunt", wolf.bitten) end
  wolf.bitten, wolf.seen = nil, {}
  local position = wolf.object:get_pos()
  if not position then -- It was killed, or its block was unloaded.
    wolves[wolf.id] = nil
    return frame:died()
  end
  local targets = 0
  for _, object in ipairs(minetest.get_objects_inside_radius(position, SIGHT)) do
    local other = object:get_luaentity()
    if other and (other.name == "mhics_wolves:hare" or other.name == "mhics_wolves:porcupine") then
      wolf.seen[number_of(other)] = other
      frame:add_target(other.number):perceive_target("kind", other.kind)
      frame:perceive_target("distance", position:distance(object:get_pos()))
      targets = targets + 1
      if targets == MOST_TARGETS then break end
    end
  end
end

local function obey(npc)
  local wolf = wolves[npc.id]
  if npc.error then return minetest.log("warning", "mhics: " .. npc.id .. ": " .. npc.error) end
  if not wolf or wolf.bitten then return end -- The brain has yet to hear of that.
  local action = npc.actions[1] or {}
  wolf.prey = action.name == "hunt" and wolf.seen[action.target]
  wolf.roaming = action.name == "roam"
end

minetest.register_globalstep(function(seconds)
  clock = clock + seconds
  for reply in client:replies() do
    for _, npc in ipairs(reply.npcs) do obey(npc) end
  end
  if not unsent and clock >= next_frame and next(wolves) then
    next_frame, unsent = clock + FRAME_SECONDS, true
    frame:begin(clock)
    for _, wolf in pairs(wolves) do describe(wolf) end
  end
  unsent = unsent and not client:submit(frame)
end)

minetest.register_on_shutdown(function() client:free() end)

minetest.register_chatcommand("wolves", {
  description = "Spawn wolves, hares and porcupines around you",
  privs = {give = true},
  func = function(name)
    local middle = minetest.get_player_by_name(name):get_pos()
    for kind, count in pairs({wolf = 3, hare = 9, porcupine = 3}) do
      for _ = 1, count do
        minetest.add_entity(middle:offset(math.random(-8, 8), 2, math.random(-8, 8)),
                            "mhics_wolves:" .. kind)
      end
    end
    return true
  end,
})
