name: dungeon_boss

resources: [body]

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
  strike: {uses: [body], target: true}
  warn: {uses: [body]}
  slam: {uses: [body]}
  roar: {uses: [body]}
  fireball: {uses: [body], target: true}
  transform: {uses: [body]}
  devour: {uses: [body], target: true}
  enrage: {uses: [body]}

motivations:
  output: {signal: score}
