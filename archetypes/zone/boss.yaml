# A raid boss: one long-lived brain. It is not told what tactic the players use, and finds out from
# the damage that it does. examples/zone/boss.cc plays it.
name: boss

resources: [body]

target_perceptions:
  role: [tank, healer, archer]

actions:
  stomp: {uses: [body]}
  breathe_fire: {uses: [body], cooldown: 6}
  charge: {uses: [body], target: true}

motivations:
  menace:
    signal: score # own: damage that the raid did not heal
    rules:
      - {do: stomp}
      - {do: breathe_fire}
      - {do: charge}

learning:
  horizon: 4
