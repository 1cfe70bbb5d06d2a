description: The speed yardstick where it is hardest to meet. Wide tables, a long run, duplicate rows, thousands of categories.
datasets:
  - {card: fashion_mnist, tree: {num_leaves: 31, rounds: 40}}
  - {card: wide-sim, tree: {num_leaves: 31}}
  - {card: flights, name: flights-long, categories: native, tree: {rounds: 1000, learning_rate: 0.03}}
  - {card: duplicates-sim}
  - {card: categories-sim, categories: native}
tree: {rounds: 100, num_leaves: 63, learning_rate: 0.1, max_bin: 255, min_data_in_leaf: 0, min_sum_hessian_in_leaf: 10}
methods: [gbdt, quantized, quantized-16, goss, bagging, xgboost, xgboost-gradient, hessboost, adagbdt, adagbdt-rows, adagbdt-full]
measure: target
seeds: 3
threads: 2
