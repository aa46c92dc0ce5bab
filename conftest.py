"""Tests and chapters run side by side, so each gets one core, as on Binder."""

import os
import sysconfig

for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[name] = "1"

# As in an activated environment: nbgrader runs alembic by its name.
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
