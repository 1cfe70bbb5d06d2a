description: Two million rows of HIGGS, with the simulated higgs-sim as its stand-in. About twelve minutes on two cores.
datasets:
  - {card: higgs, rows: 2000000, stand_in: higgs-sim}
tree: {rounds: 100, num_leaves: 255, min_sum_hessian_in_leaf: 10}
methods: [gbdt, quantized, quantized-16, goss, bagging, xgboost, adagbdt, adagbdt-massart, adagbdt-full]
measure: target
seeds: 3
