# It goes for whatever is in sight. Nothing here says that porcupines hurt.
name: minetest_wolf

resources: [legs]

target_perceptions:
  kind: [hare, porcupine]
  distance: {bands: [near, far], cuts: [5]}

actions:
  hunt: {uses: [legs], target: true, timeout: 10}
  roam: {uses: [legs]}

motivations:
  food:
    signal: score # own: animals eaten; rival: quills
    rules:
      - {do: hunt, strength: 3}
      - {do: roam}

learning: {horizon: 3}
