import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "benchmarks" / "many_threads.py"


def test_simulated_threads_train_the_same_model_and_are_called_simulated():
    command = [sys.executable, SCRIPT, "--rows", "30000", "--rounds", "1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr  # the script compares the models
    assert "simulation that ignores memory bandwidth" in done.stdout
    assert done.stdout.count("x |") == 6
