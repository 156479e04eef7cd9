# The tank of the arena's dungeon: a port of tools/arena/dungeon/pack_script.cc. The strengths put
# the script's choices in order, and learning may change them. It cannot change the leash.
name: dungeon_tank

resources: [body, voice]

perceptions:
  health: number # Percent.
  mana: {bands: [low, high], cuts: [50]}
  from_home: number # Yards.

target_perceptions:
  enemy: bool
  role: [tank, healer, caster, rogue]
  health: {bands: [hurt, well], cuts: [50]}
  distance: number
  threat: number
  casting: bool
  attacking: [tank, healer, caster, rogue, nobody]

memory: {wall_used: bool}

actions:
  chase: {uses: [body], target: true}
  go_home: {uses: [body, voice], commit: 10}
  strike: {uses: [body], target: true, commit: 2}
  shout: {uses: [voice], target: true, commit: 1, cooldown: 12} # An interrupt.
  taunt: {uses: [voice], target: true, commit: 1, cooldown: 10}
  shield_wall: {uses: [body], commit: 1, cooldown: 30, sets: {wall_used: true}}

motivations:
  output:
    signal: score # own: the damage that it does, and the healing that it interrupts
    rules:
      - {name: leash, when: {from_home: {at_least: 36}}, do: go_home, priority: 1}
      - {when: {target.casting: true}, do: shout, strength: 4}
      - {when: {target.attacking: healer}, do: taunt, pick: {min: target.distance}, strength: 2}
      - {when: {health: {below: 40}, wall_used: false}, do: shield_wall, strength: 7}
      - when: {target.distance: {at_least: 6}}
        do: chase
        pick: {max: target.threat, among: {target.enemy: true}}
        strength: 4
      - {do: strike, pick: {max: target.threat}, strength: 2}
