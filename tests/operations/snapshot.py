"""A project with one of everything, and all that REST says about it."""

from tests.services import expect, write_matrix


def fill(api, folder):
    matrix = write_matrix(folder / "matrix.tsv", genes=60, samples=40, biclusters=1, random_seed=4)
    header, *rows = (line.split("\t") for line in matrix.read_text().splitlines())
    sheet = "sample\tgroup\n" + "".join(f"{s}\t{'ab'[i % 2]}\n" for i, s in enumerate(header[1:]))
    files = {"file": ("matrix.tsv", matrix.read_bytes()), "sample_sheet": ("sheet.tsv", sheet)}
    dataset = expect(201, api.post("/v1/datasets", files=files, data={"tags": ["kept"]}))
    planted = api.json(f"/v1/jobs/{api.run(dataset, 'ccs')['id']}/biclusters/1")["genes"]
    terms = {"planted": planted, "others": [row[0] for row in rows if row[0] not in planted]}
    gmt = "".join("\t".join([term, "", *genes]) + "\n" for term, genes in terms.items())
    library = expect(201, api.post("/v1/libraries", files={"file": ("sets.gmt", gmt)}))
    api.run(dataset, "ccs", [library["id"]])
    api.run(dataset, "bibit", [library["id"]], max_biclusters=20)


def snapshot(api):
    """Answers by their paths."""
    paths = ["/v1/datasets", "/v1/libraries", "/v1/jobs"]
    paths += [f"/v1/datasets/{dataset['id']}" for dataset in api.items("/v1/datasets")]
    for job in api.items("/v1/jobs", state="succeeded"):
        parts = "export", "biclusters", "enrichment", "biclusters/1", "biclusters/1/network"
        paths += [f"/v1/jobs/{job['id']}/{part}" for part in parts]
    return {path: api.json(path) for path in paths}
