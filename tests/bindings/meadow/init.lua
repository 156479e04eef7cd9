-- A walled floor that stays loaded without a player, with three wolves and a steady supply of prey.

math.randomseed(1)
minetest.register_node("meadow:stone", {})

local function spawn(kind)
  local place = vector.new(math.random(2, 13), 2, math.random(2, 13))
  minetest.add_entity(place, "mhics_wolves:" .. kind)
end

local function add_a_hare()
  if #minetest.get_objects_inside_radius(vector.new(8, 1, 8), 16) < 9 then spawn("hare") end
  minetest.after(0.3, add_a_hare)
end

local function build()
  for x = 0, 15 do
    for z = 0, 15 do
      for y = 0, (x % 15 == 0 or z % 15 == 0) and 4 or 0 do
        minetest.set_node(vector.new(x, y, z), {name = "meadow:stone"})
      end
    end
  end
  for _, kind in ipairs({"wolf", "wolf", "wolf", "porcupine"}) do spawn(kind) end
  add_a_hare()
end

minetest.after(0, function()
  minetest.forceload_block(vector.zero(), true)
  minetest.emerge_area(vector.zero(), vector.zero(), function() minetest.after(0, build) end)
end)
