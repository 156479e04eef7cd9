# For the arena's mobs. Large prey is brought down by circling if the pack is near, and otherwise
# from an ambush. Small prey must be chased if it flees, and otherwise pounced on.
name: wolf

resources: [body]

perceptions:
  pack_near: bool
  night: bool # This and the next two mean nothing.
  raining: bool
  hungry: bool

target_perceptions:
  large: bool
  fleeing: bool
  male: bool # This and the next mean nothing.
  spotted: bool

actions:
  circle: {uses: [body], target: true}
  ambush: {uses: [body], target: true}
  chase: {uses: [body], target: true}
  pounce: {uses: [body], target: true}

motivations:
  feeding:
    signal: score # own: meals; rival: 0.1 a second
    rules:
      - {do: circle}
      - {do: ambush}
      - {do: chase}
      - {do: pounce}
