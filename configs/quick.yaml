description: Nine methods on 327,000 New York flights. About three minutes, with no download.
datasets: [flights]
tree: {rounds: 200, num_leaves: 63, min_sum_hessian_in_leaf: 10}
methods: [gbdt, quantized, quantized-16, goss, bagging, xgboost, adagbdt, adagbdt-massart, adagbdt-full]
seeds: 3
threads: 2
