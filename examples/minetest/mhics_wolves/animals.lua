-- The mobs' bodies. They fall, and walk where they are steered.

local animals = {}

function animals.steer(object, direction, speed)
  local velocity = vector.normalize(vector.new(direction.x, 0, direction.z)) * speed
  velocity.y = object:get_velocity().y
  object:set_velocity(velocity)
end

function animals.wander(object, speed)
  if math.random(20) > 1 then return end
  animals.steer(object, minetest.yaw_to_dir(math.random() * 2 * math.pi), speed)
end

function animals.register(kind, colour, size, on_step)
  local texture = "[combine:1x1^[noalpha^[colorize:" .. colour .. ":255"
  local half = size / 2
  minetest.register_entity("mhics_wolves:" .. kind, {
    initial_properties = {
      visual = "cube", visual_size = vector.new(size, size, size),
      textures = {texture, texture, texture, texture, texture, texture},
      physical = true, collide_with_objects = false, stepheight = 1.1,
      collisionbox = {-half, -half, -half, half, half, half},
    },
    kind = kind,
    on_activate = function(self) self.object:set_acceleration(vector.new(0, -10, 0)) end,
    on_step = on_step,
  })
end

return animals
