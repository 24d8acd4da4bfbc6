"""Runs the code on stdin as a training job. Its credentials come from a file, so nothing searches."""
import os, subprocess, sys

import google.auth

real_default = google.auth.default


def default(*args, **options):
    assert os.environ.get("GOOGLE_APPLICATION_CREDENTIALS"), "The job has not signed in."
    return real_default(*args, **options)


google.auth.default = default

# conda-forge's grpc aborts when it is loaded beside its tensorstore. So Orbax's own clean-up of
# folders, the only part that needs grpc, runs in a second process.
sys.modules["grpc"] = None
CLEAN_UP = """
import runpy, sys
if "google-cloud-storage-control" not in sys.argv[3].split():
    sys.modules["google.cloud.storage_control_v2"] = None
runpy.run_path(sys.argv[1])["cleanup_hns_folders"](sys.argv[2])
"""

from orbax.checkpoint._src.path import gcs_utils

gcs_utils.cleanup_hns_folders = lambda path: subprocess.run(
    [sys.executable, "-c", CLEAN_UP, gcs_utils.__file__, str(path), os.environ["INSTALL_LINE"]], check=True
)

exec(compile(sys.stdin.read(), "<job>", "exec"), {"__name__": "__main__"})
