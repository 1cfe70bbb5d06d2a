description: Simulated wide table; 50 of its 500 normal columns matter
task: binary
train_rows: 100000
features: 500
credit: Simulated by AdaGBDT
simulated: true
