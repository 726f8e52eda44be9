"""Files on their way in."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import IO

_LONGEST_NAME = 200  # bytes; file systems allow 255


@dataclass(frozen=True)
class Upload:
    given_name: str | None
    stream: IO[bytes]

    @property
    def name(self) -> str:
        """The sender's file name, without its folders or anything that a name cannot hold."""
        last = re.split(r"[/\\]", self.given_name or "")[-1]
        printable = "".join(filter(str.isprintable, last)).encode()
        return printable[-_LONGEST_NAME:].decode(errors="ignore").lstrip(". ") or "upload"

    def save(self, folder: Path) -> Path:
        """Copy it into a new folder under its own name, which readers use in their messages."""
        folder.mkdir()
        with (folder / self.name).open("wb") as file:
            shutil.copyfileobj(self.stream, file, 1 << 20)
        return folder / self.name
