"""The first and last steps of a batch as bytes, for a server that spreads the steps over several processes."""

import io
import pickle
from dataclasses import dataclass

from linecheck.data.table import Table
from linecheck.schemas.base import Note
from linecheck.schemas.batch import Batch
from linecheck.schemas.requests import BatchRequest
from linecheck.services.batch.fitting import packed
from linecheck.services.batch.planning import plan_batch
from linecheck.services.batch.summary import batch_of


@dataclass
class PackedPlan:
    shares: list[bytes]
    notes: list[Note]
    confidence: float

    def to_bytes(self) -> bytes:
        """Pickles, end to end: what `joined` needs beside the rows, and then each share."""
        return b"".join(map(pickle.dumps, [(self.notes, self.confidence), *self.shares]))


def packed_plan(table: Table, request: BatchRequest) -> PackedPlan:
    plan = plan_batch(table, request)
    return PackedPlan(list(map(packed, plan.shares)), plan.notes, request.options.confidence)


def joined(content: bytes) -> Batch:
    """`content` is the plan's first pickle, and then one of each share's rows."""
    file, rows = io.BytesIO(content), []
    notes, confidence = pickle.load(file)
    while file.tell() < len(content):
        rows += pickle.load(file)
    return batch_of(rows, notes, confidence)
