description: Every built-in method, CatBoost and hessboost included, on a binary and a multiclass task.
datasets:
  - flights
  - {card: covertype, rows: 100000, tree: {rounds: 60, multiclass: [softmax, ova]}}
tree: {rounds: 200, num_leaves: 63, min_sum_hessian_in_leaf: 10, lambda_l2: 1}
methods: [
  gbdt, col-wise, row-wise, quantized, quantized-16, goss, bagging, xgboost, xgboost-gradient, xgboost-exact,
  hessboost, catboost, catboost-mvs, catboost-default, adagbdt, adagbdt-massart, adagbdt-full,
]
measure: target
seeds: 3
