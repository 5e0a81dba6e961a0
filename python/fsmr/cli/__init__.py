"""The `fsmr` command, one file a subcommand."""

import os

# The matrices are small, so a pool of BLAS threads would only spin. This must be said before numpy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
