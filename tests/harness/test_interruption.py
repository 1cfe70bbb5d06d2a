import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest

pytestmark = pytest.mark.usefixtures("no_plots")

GATED = ["gbdt", "own_methods:Gated"]
# A background job ignores SIGINT, and so would a command that it starts.
AS_FROM_A_TERMINAL = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_DFL)
os.execv(sys.argv[1], sys.argv[1:])
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def held_trial(project):
    marker = wait_until(lambda: next(project.root.glob("waiting-*"), None))
    return psutil.Process(int(marker.name.removeprefix("waiting-")))


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("stop", ["ctrl-c", "kill"])
def test_a_stopped_run_leaves_no_process_and_resumes(project, stop):
    (project.root / "hold").touch()
    project.write_config(methods=GATED)
    command = [sys.executable, "-c", AS_FROM_A_TERMINAL, *project.command()]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE) as run:
        try:
            held_trial(project)
            family = psutil.Process(run.pid).children(recursive=True)
            second = project.run(methods=GATED)
            assert (second.exit_code, "Another run" in second.output) == (2, True)
            os.killpg(run.pid, signal.SIGINT) if stop == "ctrl-c" else run.kill()
            assert b"Traceback" not in run.communicate(timeout=60)[1]
            assert run.returncode == (130 if stop == "ctrl-c" else -signal.SIGKILL)
            wait_until(lambda: not any(map(alive, family)))
        finally:
            (project.root / "hold").unlink()
    assert "1 of 2 trials have not run" in project.bench("report", project.out).output
    before = project.stamps()
    # Started as the first run was: OpenMP's variables are part of a build, and Dask's tests set one here.
    subprocess.run(project.command(), check=True, capture_output=True)
    assert (len(before), len(project.stamps())) == (1, 2)
    assert before.items() <= project.stamps().items()


def test_a_cluster_shares_the_trials_and_survives_a_lost_worker(project):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(project.root / "workers"),
        silence_logs=50,
    )

    def lose_the_worker_of_the_held_trial():
        trial = held_trial(project)
        trial.parent().parent().kill()  # the trial's fork server, then its worker
        wait_until(lambda: not alive(trial))
        (project.root / "hold").unlink()

    with cluster:
        option = ("--scheduler", cluster.scheduler_address)
        assert project.run(*option, methods=["goss", "xgboost"], seeds=2).exit_code == 0
        assert len(list(project.root.glob("workers/**/train.x.npy"))) == 2
        finished = project.stamps()

        (project.root / "hold").touch()
        saboteur = threading.Thread(target=lose_the_worker_of_the_held_trial)
        saboteur.start()
        result = project.run(*option, methods=["goss", "xgboost", "own_methods:Gated"])
        saboteur.join()
    assert result.exit_code == 0
    assert set(project.summary()["status"]) == {"ok"}
    assert finished.items() < project.stamps().items()
