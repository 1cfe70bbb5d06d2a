description: Simulated table with two columns of 5,000 evenly used categories
task: binary
train_rows: 500000
features: 8
credit: Simulated by AdaGBDT
simulated: true
