"""What tests of several areas share."""

import os

# A developer's own cluster and cloud account must be out of every test's reach.
for name in list(os.environ):
    if name.startswith(("SWKEYS_", "AWS_", "CELERY_")) and not name.startswith(
        ("SWKEYS_TEST", "SWKEYS_CACHE")
    ):
        del os.environ[name]
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    BOTO_CONFIG=os.devnull,
)
