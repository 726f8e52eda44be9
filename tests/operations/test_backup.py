import shutil
import subprocess

from tests.operations.snapshot import fill, snapshot
from tests.services import Api


def test_a_dump_and_the_files_restore_to_identical_results(serving, new_site, postgres, tmp_path):
    site = serving("postgres")
    api = site.client()
    fill(api, tmp_path)
    dump = [postgres.bin / "pg_dump", "--format", "custom", "--file", tmp_path / "dump"]
    subprocess.run([*dump, site.settings["database_url"]], check=True)

    restored = new_site("postgres")
    restore = [postgres.bin / "pg_restore", "--dbname", restored.settings["database_url"]]
    subprocess.run([*restore, tmp_path / "dump"], check=True)
    shutil.copytree(site.settings["home"] / "files", restored.settings["home"] / "files")
    restored.listen("api")

    before = snapshot(api)
    assert any("planted" in str(answer) for answer in before.values())
    assert snapshot(Api(restored.url, api.key, api.project)) == before
