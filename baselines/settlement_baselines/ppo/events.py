"""Scalars for TensorBoard, in its own records.

`SummaryWriter` lacks a way to write without a thread. On a full disk its thread prints a traceback that no caller can
catch, and the error that follows names no file.
"""

import time
from pathlib import Path

from tensorboard.compat.proto import event_pb2
from tensorboard.summary.writer.record_writer import RecordWriter

from settlement_env.errors import naming


class EventWriter:
    def __init__(self, folder: Path, purge_step: int) -> None:
        """What earlier logs hold from `purge_step` on is no longer shown."""
        folder.mkdir(exist_ok=True)
        self._path = folder / f"events.out.tfevents.{time.time():.6f}"
        self._add(file_version="brain.Event:2")
        self._add(step=purge_step, session_log={"status": "START"})

    def add_scalar(self, tag: str, value: float, step: int) -> None:
        self._add(step=step, summary={"value": [{"tag": tag, "simple_value": value}]})

    def _add(self, **fields: object) -> None:
        with naming(self._path), self._path.open("ab") as file:
            RecordWriter(file).write(event_pb2.Event(wall_time=time.time(), **fields).SerializeToString())
