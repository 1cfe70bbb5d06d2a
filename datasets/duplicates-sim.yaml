description: Simulated traffic; nearly separable, and most rows repeat others
task: binary
train_rows: 400000
features: 20
credit: Simulated by AdaGBDT
simulated: true
