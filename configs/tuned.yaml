description: Every method with its own tuned settings, from 20 Optuna trials on a validation split.
datasets: [flights]
tree: {rounds: 200, num_leaves: 63, min_sum_hessian_in_leaf: 10}
methods: [gbdt, quantized, goss, xgboost, catboost-mvs, catboost-default, adagbdt]
tuning: {trials: 20, validation: 0.2}
measure: target
seeds: 3
