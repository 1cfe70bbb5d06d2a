description: Each built-in objective as a whole job, on 200,000 simulated rows at LightGBM's defaults.
datasets:
  - {name: L2, <<: &rows {card: signal-sim, rows: 200000}, target: real, params: {objective: l2}}
  - {name: L1, <<: *rows, target: real, params: {objective: l1}}
  - {name: Huber, <<: *rows, target: real, params: {objective: huber}}
  - {name: Fair, <<: *rows, target: real, params: {objective: fair}}
  - {name: quantile, <<: *rows, target: real, params: {objective: quantile, alpha: 0.8}}
  - {name: MAPE, <<: *rows, target: amount, params: {objective: mape}}
  - {name: Poisson, <<: *rows, target: count, params: {objective: poisson}}
  - {name: gamma, <<: *rows, target: amount, params: {objective: gamma}}
  - {name: Tweedie, <<: *rows, target: claims, params: {objective: tweedie}}
  - {name: binary, <<: *rows, target: event, params: {objective: binary}}
  - {name: is_unbalance, <<: *rows, target: event, params: {is_unbalance: true}}
  - {name: scale_pos_weight, <<: *rows, target: event, params: {scale_pos_weight: 3}}
  - {name: sigmoid, <<: *rows, target: event, params: {sigmoid: 0.5}}
  - {name: cross-entropy, <<: *rows, target: share, params: {objective: cross_entropy}}
  - {name: cross-entropy-lambda, <<: *rows, target: share, params: {objective: cross_entropy_lambda}}
  - {name: softmax, <<: *rows, target: grade, params: {objective: multiclass}}
  - {name: one-against-all, <<: *rows, target: grade, params: {objective: multiclassova}}
  - {name: lambdarank, card: ranking-sim, rows: 200000, params: {objective: lambdarank}}
  - {name: rank_xendcg, card: ranking-sim, rows: 200000, params: {objective: rank_xendcg}}
methods: [gbdt, adagbdt]
measure: job
seeds: 1
threads: 2
