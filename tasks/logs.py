"""The worker's log, plain or as one JSON object a line, on standard error."""

import json
import logging
import re
import warnings
from datetime import UTC, datetime

# Celery and its libraries quote the broker's URL, with the user's name and query in it.
_CREDENTIALS = re.compile(r"(?<=://)\S*@|(?<=password=)[^&\s]*")
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self.as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = _CREDENTIALS.sub("", super().format(record))
        if not self.as_json:
            return f"{time} {record.levelname} {_CONTROLS.sub(' ', message)}"
        level, process = record.levelname.lower(), record.process
        return json.dumps(
            {"time": time, "level": level, "logger": record.name, "pid": process, "message": message}
        )


def start_logging(level: str, log_format: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(log_format == "json"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("swkeys").setLevel(level.upper())
    logging.captureWarnings(True)
    # Celery's advice to root names an option, --uid, that only its own command has.
    warnings.filterwarnings("ignore", "(?s).*--uid", module="celery")
