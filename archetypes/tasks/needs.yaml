# For the arena's needs: an animal that must keep three needs low with one body.
name: needs

resources: [body]

perceptions:
  berry: bool
  water: bool
  shelter: bool
  fruit: bool
  meat: bool
  predator: bool
  windy: bool # Means nothing.
  cloudy: bool # Means nothing.

actions:
  eat_berry: {uses: [body]}
  drink: {uses: [body]}
  eat_fruit: {uses: [body]}
  eat_meat: {uses: [body]}
  sleep: {uses: [body]}
  wander: {uses: [body]}

motivations:
  hunger:
    signal: need
    rules:
      - {do: eat_berry}
      - {do: eat_fruit}
      - {do: eat_meat}
  thirst:
    signal: need
    rules:
      - {do: drink}
      - {do: eat_fruit}
  fatigue:
    signal: need
    rules:
      - {do: sleep}
