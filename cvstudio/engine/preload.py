"""Importing this turns a process into a worker, or into the server from which workers are forked."""

import atexit
import gc
import os
import signal

# Set before the libraries load, so that they start no threads at all.
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = "1"
os.environ["VECLIB_MAXIMUM_THREADS"] = "1"  # Apple's Accelerate, which threadpoolctl cannot reach
os.environ["OMP_WAIT_POLICY"] = "passive"  # a fit that is lent cores must not spin on those of other workers
os.environ["JOBLIB_MULTIPROCESSING"] = "0"
signal.signal(signal.SIGINT, signal.SIG_IGN)
# A model's own printing must not end up among the results.
os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
# Loading makes many objects and no garbage, and looking for some would take a sixth of its time.
gc.disable()

import sklearn.ensemble  # noqa: E402, F401

from cvstudio.engine.fitting import run_fits  # noqa: E402, F401

gc.freeze()
gc.enable()
# Whoever reads the program's messages waits for this process too, which has nothing to tidy.
atexit.register(os._exit, 0)
