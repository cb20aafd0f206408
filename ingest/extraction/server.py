"""The program of an extraction process, or of the template that those are forked from."""

import signal
import socket
import sys

if __name__ == "__main__":
    # A stop aimed at the whole process group is our parent's to handle: we end when it hangs up.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    from swkeys.ingest.extraction.answers import serve
    from swkeys.ingest.extraction.garbage import collect_garbage_rarely
    from swkeys.ingest.extraction.starting import TEMPLATE
    from swkeys.ingest.extraction.template import fork_on_request
    from swkeys.keywords.warmup import warm_up

    warm_up()
    collect_garbage_rarely()
    if TEMPLATE in sys.argv:
        fork_on_request(socket.socket(fileno=int(sys.argv[1])), serve)
    else:
        serve(int(sys.argv[1]))
