description: AdaGBDT against gbdt where sampling has least to offer. Sparse or small data, many bins, many leaves, native categories.
datasets:
  - {card: news20, tree: {num_leaves: 31, rounds: 10}, methods: [gbdt, col-wise, adagbdt]}
  - {card: higgs_sample, tree: {num_leaves: 31}}
  - {card: flights, name: flights-1000-rows, rows: 1000, tree: {num_leaves: 31}, seeds: 7}
  - {card: flights, name: flights-1023-bins, tree: {max_bin: 1023}}
  - {card: flights, name: flights-1000-leaves, tree: {num_leaves: 1000}}
  - {card: flights, name: flights-native-categories, categories: native}
tree: {rounds: 100, num_leaves: 63, min_sum_hessian_in_leaf: 10}
methods: [gbdt, adagbdt]
measure: target
seeds: 3
threads: 2
