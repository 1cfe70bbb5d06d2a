description: The speed yardstick. AdaGBDT at its defaults against every peer, on six data sets.
datasets:
  - {card: higgs-sim, rows: 2000000, tree: {num_leaves: 255, rounds: 100}}
  - {card: airline3m, tree: {num_leaves: 127, rounds: 100}}
  - {card: covertype, name: covertype-binary, positive: 1, tree: {num_leaves: 255, rounds: 200}}
  - {card: covertype, tree: {num_leaves: 63, rounds: 60}}
  - {card: flights, tree: {num_leaves: 63, rounds: 200}}
  - {card: beijing_pm25, tree: {num_leaves: 127, rounds: 200}}
tree: {learning_rate: 0.1, max_bin: 255, min_data_in_leaf: 0, min_sum_hessian_in_leaf: 10}
methods: [gbdt, quantized, quantized-16, goss, bagging, xgboost, xgboost-gradient, hessboost, adagbdt, adagbdt-rows, adagbdt-full]
measure: target
seeds: 3
threads: 2
