description: The speed yardstick on as many simulated rows as HIGGS has.
datasets:
  - {card: higgs-sim, rows: 10500000, tree: {num_leaves: 255, rounds: 100}}
tree: {learning_rate: 0.1, max_bin: 255, min_data_in_leaf: 0, min_sum_hessian_in_leaf: 10}
methods: [gbdt, quantized, quantized-16, goss, bagging, xgboost, xgboost-gradient, hessboost, adagbdt, adagbdt-rows, adagbdt-full]
measure: target
seeds: 1
threads: 2
