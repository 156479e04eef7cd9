# A mob that lives for a minute or two: too short to learn alone, so a whole pack shares one brain.
# The game names that brain when a wolf spawns. examples/zone/wolves.cc plays it.
name: wolf

resources: [body]

perceptions:
  night: bool
  pack_near: bool

target_perceptions:
  prey: [hare, deer, boar]

actions:
  chase: {uses: [body], target: true}
  ambush: {uses: [body], target: true}
  circle: {uses: [body], target: true, never: [{pack_near: false}]}

motivations:
  feeding:
    signal: score # own: meat eaten; rival: wounds taken
    rules:
      - {do: chase}
      - {do: ambush}
      - {when: {target.prey: {not: hare}}, do: circle}

learning: {horizon: 6}
