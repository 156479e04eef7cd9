# A villager with three needs and one body. Each farmer has a brain of its own, and keeps it for life.
# examples/zone/villagers.cc plays it.
name: farmer

resources: [body]

perceptions:
  night: bool
  raining: bool

actions:
  harvest: {uses: [body]}
  fish: {uses: [body]}
  sleep_at_home: {uses: [body]}
  nap_in_hay: {uses: [body]}
  visit_market: {uses: [body], never: [{night: true}]}
  visit_inn: {uses: [body]}

# Each need is 0 when it is met and 1 when it is desperate. The greatest has the most say.
motivations:
  hunger:
    signal: need
    rules:
      - {do: harvest}
      - {do: fish}
  fatigue:
    signal: need
    rules:
      - {do: sleep_at_home}
      - {do: nap_in_hay}
  loneliness:
    signal: need
    rules:
      - {do: visit_market}
      - {do: visit_inn}

learning: {horizon: 6}
