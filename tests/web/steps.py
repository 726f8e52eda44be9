"""What a person does on the pages."""

import re

from playwright.sync_api import expect


def click(page, name):
    """A button or a link, by its words."""
    either = page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name))
    either.first.click()


def upload(page, matrix, **others):
    page.get_by_label("Drop your matrix here").set_input_files(matrix)
    for name, file in others.items():
        page.locator(f"[name={name}]").set_input_files(file)
    click(page, "Upload and check")


def search(page, choice=None):
    """From a dataset's page to its result's."""
    click(page, "Find biclusters")
    if choice:
        page.get_by_label(choice).check()
    expect(page.locator("#preview")).to_contain_text("Genes to search")
    click(page, "Start the search")
    expect(page.locator("h1")).to_contain_text(re.compile(r"\d biclusters? in"))


def wait_for_charts(page):
    expect(page.locator("#heatmap-legend")).not_to_be_empty()
    page.locator("#network").scroll_into_view_if_needed()
    expect(page.locator("#network-summary")).to_contain_text("with |r| above")


def wait_for_figures(page):
    """Fails if an image cannot be decoded."""
    page.evaluate(
        """Promise.all([...document.images].map(
            (image) => Object.assign(image, {loading: "eager"}).decode()))"""
    )


def download(page, name):
    with page.expect_download() as started:
        click(page, name)
    return started.value.path().read_bytes()
