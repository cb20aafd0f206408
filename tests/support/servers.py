"""`python -m tests.support.servers`: servers that stay up, so that test runs skip their start."""

import signal
import sys

from swkeys.cli.local.servers import local_servers

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with local_servers(*sys.argv[1:]) as (node, redis):
        print(f"export SWKEYS_TEST_URL={node.url} SWKEYS_TEST_BROKER={redis.url}", flush=True)
        signal.pause()
