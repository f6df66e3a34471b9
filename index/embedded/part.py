"""A segment together with what one commit records of it: its checksum, deletions and duplicates."""

from dataclasses import dataclass

from index.arrays import Array
from index.embedded.segment import Segment
from index.model import IndexDamaged


@dataclass(frozen=True)
class Part:
    name: str
    segment: Segment
    checksum: int
    live: Array
    """Which of its documents are not deleted."""
    duplicated: Array
    """Which of its documents may share a fingerprint with another."""

    def verify(self) -> None:
        if self.segment.file.checksum() != self.checksum:
            raise IndexDamaged(f"{self.name} has been altered")
