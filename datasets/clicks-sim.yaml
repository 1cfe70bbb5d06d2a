description: Simulated clicks; 24 fields of Zipf(1.25) tokens hashed into sparse columns
task: binary
train_rows: 200000
features: 65536
credit: Simulated by AdaGBDT
simulated: true
