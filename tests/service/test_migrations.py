import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bicmine_store.models import Base


@pytest.mark.parametrize("setup", ["embedded", "postgres"])
def test_the_migrations_build_the_tables_of_the_models(new_site, setup):
    site = new_site(setup)
    site.command("migrate")
    site.command("migrate")
    with site.store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_shared_database_is_migrated_only_on_request(new_site):
    refusal = new_site("postgres").command("keys", "create", "lab", check=False)
    assert refusal.returncode == 1
    assert "bicmine migrate" in refusal.stderr


def test_a_database_of_a_newer_release_is_left_alone(new_site):
    site = new_site("embedded")
    site.command("migrate")
    with site.store.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    assert "newer bicmine" in site.command("migrate", check=False).stderr
