description: Every method tunes for the same 20 seconds, so a faster one tries more settings.
datasets: [flights]
tree: {rounds: 200, num_leaves: 63, min_sum_hessian_in_leaf: 10}
methods: [gbdt, quantized, xgboost, adagbdt]
tuning: {seconds: 20, validation: 0.2}
measure: target
seeds: 3
threads: 2
