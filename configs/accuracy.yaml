description: Test loss of AdaGBDT and gbdt at equal rounds, with LightGBM's default tree settings.
datasets:
  - {card: higgs-sim, rows: 2000000}
  - higgs_sample
  - airline3m
  - {card: covertype, name: covertype-binary, positive: 1}
  - covertype
  - flights
  - beijing_pm25
  - fashion_mnist
  - {card: news20, tree: {rounds: 20}}
tree: {rounds: 100, num_leaves: 31, learning_rate: 0.1, min_data_in_leaf: 20, min_sum_hessian_in_leaf: 0.001}
methods: [gbdt, adagbdt]
measure: target
seeds: 3
threads: 2
