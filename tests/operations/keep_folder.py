"""Keep a small data folder of this version, with what REST said of it, for later ones to open.

python -m tests.operations.keep_folder
"""

import json
import tarfile
import tempfile
from pathlib import Path

import bicmine
from tests.operations.snapshot import fill, snapshot
from tests.services import Site

FOLDERS = Path(__file__).with_name("folders")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Site(folder) as site:
            site.listen()
            api = site.client("kept")
            fill(api, folder)
            (folder / "answers.json").write_text(json.dumps(snapshot(api)))
        FOLDERS.mkdir(exist_ok=True)
        with tarfile.open(FOLDERS / f"{bicmine.__version__}.tar.xz", "x:xz") as archive:
            for pattern in ("answers.json", "home/bicmine.sqlite*", "home/files/*/*.npz"):
                for path in folder.glob(pattern):
                    archive.add(path, path.relative_to(folder))


if __name__ == "__main__":
    main()
