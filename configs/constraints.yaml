description: What each constraint on the trees, and bagging, costs AdaGBDT. Compare the training times of the whole jobs.
datasets:
  - card: flights
    methods:
      - adagbdt
      - &bynode {method: adagbdt, name: bynode, params: {feature_fraction_bynode: 0.7}}
      - &extra-trees {method: adagbdt, name: extra-trees, params: {extra_trees: true}}
      - &path-smooth {method: adagbdt, name: path-smooth, params: {path_smooth: 5}}
      - &max-delta-step {method: adagbdt, name: max-delta-step, params: {max_delta_step: 1}}
      - &quantized-gradients {method: adagbdt, name: quantized-gradients, params: {use_quantized_grad: true}}
      - &bagged {method: adagbdt, name: bagged, params: {bagging_fraction: 0.8, bagging_freq: 1}}
      - {method: adagbdt, name: monotone, params: {monotone_constraints: "0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0"}}
      - {method: adagbdt, name: interaction, params: {interaction_constraints: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13],[7,8,9,10,11,12,13,14,15,16,17,18,19,20]"}}
  - card: higgs-sim
    rows: 1000000
    methods:
      - adagbdt
      - *bynode
      - *extra-trees
      - *path-smooth
      - *max-delta-step
      - *quantized-gradients
      - *bagged
      - {method: adagbdt, name: monotone, params: {monotone_constraints: "1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0"}}
      - {method: adagbdt, name: interaction, params: {interaction_constraints: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17],[9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27]"}}
params: {num_leaves: 63}
measure: job
seeds: 3
threads: 2
