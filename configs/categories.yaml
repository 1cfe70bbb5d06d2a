description: Native categories against one-hot columns and integer codes. Compare loss and time across the three tables.
datasets:
  - {card: flights, categories: [native, onehot, codes]}
tree: {rounds: 200, num_leaves: 63, min_sum_hessian_in_leaf: 10}
methods: [gbdt, xgboost, catboost-default, adagbdt]
measure: target
seeds: 3
