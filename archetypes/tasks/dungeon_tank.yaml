name: dungeon_tank

resources: [body, voice]

perceptions:
  health: number # Percent.
  mana: number
  from_home: number # Yards.

target_perceptions:
  enemy: bool
  role: [tank, healer, caster, rogue]
  health: number
  distance: number
  threat: number
  casting: bool
  attacking: [tank, healer, caster, rogue, nobody]

actions:
  chase: {uses: [body], target: true}
  go_home: {uses: [body, voice]}
  strike: {uses: [body], target: true}
  shout: {uses: [voice], target: true, cooldown: 12}
  taunt: {uses: [voice], target: true, cooldown: 10}
  shield_wall: {uses: [body], cooldown: 30}

motivations:
  output: {signal: score}
