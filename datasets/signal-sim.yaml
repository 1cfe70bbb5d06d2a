description: Simulated labels of every kind (pick one with `target`), from normal columns
task: regression
train_rows: 200000
features: 20
credit: Simulated by AdaGBDT
simulated: true
