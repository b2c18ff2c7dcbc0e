title: Fewer seeds
kind: stages
rows:
  seeds_500: {against: seeds_500}
  seeds_1000: {against: seeds_500}
  seeds_all: {against: seeds_1000}
