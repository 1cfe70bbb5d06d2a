description: LightGBM's published protocol on all 11 million rows of HIGGS. Hours on two cores.
datasets:
  - {card: higgs, stand_in: higgs-sim}
tree: {rounds: 500, num_leaves: 255, learning_rate: 0.1, min_data_in_leaf: 0, min_sum_hessian_in_leaf: 100}
methods: [gbdt, quantized, quantized-16, goss, bagging, xgboost, adagbdt, adagbdt-massart, adagbdt-full]
measure: target
seeds: 1
