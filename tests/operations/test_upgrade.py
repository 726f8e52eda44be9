"""What each released version stored opens whole."""

import json
import tarfile

import pytest

import bicmine
from tests.operations.keep_folder import FOLDERS


def assert_kept(old, new, place):
    """A later version may add fields, and another processor may change a number's last digits."""
    if isinstance(old, dict):
        for name, value in old.items():
            assert_kept(value, new[name], f"{place}.{name}")
    elif isinstance(old, list):
        for index, pair in enumerate(zip(old, new, strict=True)):
            assert_kept(*pair, f"{place}[{index}]")
    else:
        assert new == (pytest.approx(old) if isinstance(old, float) else old), place


def test_this_version_has_a_kept_folder():
    assert (FOLDERS / f"{bicmine.__version__}.tar.xz").exists()


@pytest.mark.parametrize("kept", sorted(FOLDERS.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_kept_folder_gives_the_same_answers_and_runs_new_jobs(new_site, kept):
    site = new_site("embedded")
    with tarfile.open(kept) as archive:
        archive.extractall(site.folder, filter="data")
    site.listen()
    api = site.client("kept")

    for path, answer in json.loads((site.folder / "answers.json").read_text()).items():
        assert_kept(answer, api.json(path), path)
    [dataset], [library] = api.items("/v1/datasets"), api.items("/v1/libraries")
    assert api.run(dataset, "bibit", [library["id"]])["found"]
