"""Ids, cells, headers and annotation in delimited text."""

import pytest

from tests.readers.examples import NAN, assert_matrix, hints, joined, names, read_content, refusal

AWKWARD_IDS = ["01005", "1e5", "NA", "NaN", "2-Sep", "S-1", "a b", "é", "1.10", "TRUE", "5'UTR"]
PLAIN = ["g1", "g2"], ["A", "B"], [[1, 2], [3, 4]]


@pytest.mark.parametrize("corner", ["gene", ""])
@pytest.mark.parametrize("first", range(len(AWKWARD_IDS)))
def test_ids_stay_as_typed(corner, first):
    ids = AWKWARD_IDS[first:] + AWKWARD_IDS[:first]
    content = joined([[corner, *ids], *([name, *["1.5"] * len(ids)] for name in ids)], ",")
    assert_matrix(read_content(content), ids, ids, [[1.5] * len(ids)] * len(ids))


@pytest.mark.parametrize("name", ["#NAME?", "#12", "!x", '3" end', "a,b;c"])
def test_an_id_may_look_like_a_comment_or_hold_a_mark(name):
    content = f"gene\tA\tB\n{name}\t1\t2\ng2\t3\t4\n"
    assert_matrix(read_content(content), [name, "g2"], *PLAIN[1:])


@pytest.mark.parametrize("cell", ["NA", "null", "#N/A", "", "NaN", "n/a", "None", "<NA>", "?"])
def test_missing_cells_are_counted(cell):
    dataset = read_content(f"gene,A,B\ng1,{cell},2\ng2,3,{cell}\n")
    assert_matrix(dataset, *PLAIN[:2], [[NAN, 2], [3, NAN]])
    assert dataset.report.missing_cells == 2


@pytest.mark.parametrize(
    "cell", ["n.d.", "Inf", "-inf", "1e999", "#DIV/0!", "<0.1", "5%", "1_000", "0x10", "1.2.3", "-"]
)
@pytest.mark.parametrize("row", [1, 2, 3])
def test_a_stray_cell_is_refused_with_its_place_and_a_remedy(cell, row):
    rows = [["gene", "A", "B"], ["g1", "1", "2"], ["g2", "3", "4"], ["g3", "5", "6"]]
    rows[row][2] = cell
    error = refusal(joined(rows))
    assert (error.line, error.column, error.excerpt["B"]) == (row + 1, "B", cell)
    assert "missing_values" in str(error)
    assert read_content(joined(rows), missing_values=[cell]).report.missing_cells == 1


def test_a_column_of_failed_formulas_is_not_taken_for_text():
    assert refusal("gene,A,B\ng1,#DIV/0!,2\ng2,#DIV/0!,4\n").column == "A"


def test_a_number_can_mark_missing_cells():
    dataset = read_content("gene,A,B\ng1,-999.0,2\ng2,3,4\n", missing_values=["-999"])
    assert_matrix(dataset, *PLAIN[:2], [[NAN, 2], [3, 4]])


def test_a_comma_among_counts_groups_thousands():
    dataset = read_content('gene,A,B\ng1,"1,046",12\ng2,300,4\n')
    assert_matrix(dataset, *PLAIN[:2], [[1046, 12], [300, 4]])
    assert hints(dataset)["decimal_mark"].options == {"decimal": "comma"}


def test_a_comma_that_can_be_either_mark_asks_which():
    content = "gene\tA\tB\ng1\t1,046\t2,500\ng2\t3,001\t4,250\n"
    error = refusal(content)
    assert (error.line, error.column) == (2, "A")
    assert "point for 1046, or to comma for 1.046" in str(error)
    assert read_content(content, decimal="point").matrix.values[0, 0] == 1046
    assert read_content(content, decimal="comma").matrix.values[0, 0] == 1.046


def test_two_decimal_marks_in_one_file_are_refused():
    error = refusal("gene\tA\tB\ng1\t1.5\t2.5\ng2\t3,5\t4.5\n")
    assert (error.line, error.column) == (3, "A")


@pytest.mark.parametrize(
    "heading",
    ["Entrez_Gene_Id", "ENTREZID", "NCBI gene (formerly Entrezgene) ID", "Length", "Length (bp)",
     "gene_length", "ID", "GeneID", "Chromosome", "padj"],
)  # fmt: skip
@pytest.mark.parametrize("at", [1, 3])
def test_a_numeric_annotation_column_is_not_a_sample(heading, at):
    rows = [["symbol", "A", "B"], ["g1", "1", "2"], ["g2", "3", "4"]]
    for row, cell in zip(rows, [heading, "7157", "1956"], strict=True):
        row.insert(at, cell)
    dataset = read_content(joined(rows))
    assert_matrix(dataset, *PLAIN)
    assert names(dataset.report.columns_set_aside) == [heading]
    assert heading in read_content(joined(rows), keep_columns=[heading]).matrix.samples


def test_an_unknown_column_unlike_the_samples_is_pointed_out_and_can_be_ignored():
    content = "gene,code,A,B,C,D\n" + "".join(f"g{n},9{n}000,1.5,2.5,{n}.5,4.5\n" for n in range(9))
    options = hints(read_content(content))["may_be_annotation"].options
    assert read_content(content, **options).matrix.samples == list("ABCD")


def test_symbols_that_excel_made_numbers_leave_their_column_text():
    dataset = read_content("id,sym,A\ne1,43892,1\ne2,TP53,2\ne3,MYC,3\ne4,RB1,4\n")
    assert dataset.matrix.samples == ["A"]


@pytest.mark.parametrize("heading", ["", "Unnamed: 0", "X"])
def test_row_numbers_before_the_ids_are_not_a_sample(heading):
    assert_matrix(read_content(f"{heading},gene,A,B\n1,g1,1,2\n2,g2,3,4\n"), *PLAIN)


def test_genes_are_named_by_their_own_column_and_not_by_their_chromosome():
    content = "chr,start,end,gene,A,B\nchr1,1,200,g1,1,2\nchr1,300,400,g2,3,4\n"
    assert_matrix(read_content(content), *PLAIN)


@pytest.mark.parametrize("reference", ["symbol", "2"])
def test_the_id_column_can_be_chosen(reference):
    content = "probe,symbol,A,B\np1,g1,1,2\np2,g2,3,4\n"
    assert_matrix(read_content(content, id_column=reference), *PLAIN)
    assert '"probe", "symbol"' in str(refusal(content, id_column="name"))


def test_counters_of_unassigned_reads_are_not_genes():
    content = "gene\tA\tB\nN_unmapped\t9\t9\ng1\t1\t2\ng2\t3\t4\n__no_feature\t9\t9\n"
    dataset = read_content(content)
    assert_matrix(dataset, *PLAIN)
    assert names(dataset.report.rows_set_aside) == ["N_unmapped", "__no_feature"]


def test_a_row_without_an_id_is_reported():
    dataset = read_content("gene,A,B\ng1,1,2\n,9,9\ng2,3,4\n")
    assert_matrix(dataset, *PLAIN)
    assert "1 row of 3" in hints(dataset)["rows_without_id"].message


@pytest.mark.parametrize("under", ["", "group,a,b,c\n"])
def test_a_repeated_sample_name_is_refused(under):
    error = refusal(f"gene,A,B,A\n{under}g1,1,2,3\n")
    assert (error.line, error.column) == (1, "A")
    assert "samples 1 and 3" in str(error)


@pytest.mark.parametrize(("row", "column"), [("g2,3", "B"), ("g2", "A"), ("g2,3,4,5", "B")])
@pytest.mark.parametrize("line", [2, 3, 5])
def test_a_ragged_row_is_refused(row, column, line):
    lines = ["gene,A,B", "g1,1,2", "g3,5,6", "g4,7,8"]
    lines.insert(line - 1, row)
    error = refusal("\n".join(lines) + "\n")
    assert (error.line, error.column) == (line, column)


def test_a_header_that_lacks_a_sample_is_not_taken_for_one_that_lacks_the_corner():
    assert refusal("gene,A\ng1,1,2\ng2,3,4\n").line == 1


def test_a_file_cut_anywhere_within_its_last_line_is_refused():
    rows = [[f"g{n}", *(f"{n + m / 7:.3f}" for m in range(4))] for n in range(12)]
    content = joined([["gene", *"ABCD"], *rows])
    for lost in range(2, len(joined(rows[-1:]))):
        assert refusal(content[:-lost]).line == 13
    assert read_content(content[:-1]).matrix.shape == (12, 4)


@pytest.mark.parametrize(
    "header", ["time,0,0.5,1", "code,01,02,03", "code,10,20,30", ",0,1,2", "10,20,30"]
)
def test_samples_may_be_named_by_numbers(header):
    dataset = read_content(f"{header}\nTP53,1.5,2.5,0.5\nMYC,3.5,4.5,1.5\n")
    assert (dataset.matrix.genes, dataset.matrix.samples) == (
        ["TP53", "MYC"],
        header.split(",")[-3:],
    )


def test_a_table_without_a_header_keeps_its_first_row():
    dataset = read_content("ENSG01\t1\t2\nENSG02\t3.5\t4.5\n")
    assert_matrix(dataset, ["ENSG01", "ENSG02"], ["sample_1", "sample_2"], [[1, 2], [3.5, 4.5]])


def test_a_table_of_only_numbers_keeps_every_row_and_column():
    dataset = read_content("0.5 1.5 -2.5 0.1\n3.5 4.5 5.5 0.2\n")
    assert dataset.matrix.shape == (2, 4)
    assert {"unnamed_genes", "unnamed_samples"} <= set(hints(dataset))


@pytest.mark.parametrize("first", ["code,0,0.5,1", "code,10,10,20"])
def test_a_line_that_may_be_header_or_values_asks_which(first):
    content = f"{first}\nTP53,1.5,2.5,0.5\nMYC,3.5,4.5,1.5\n"
    assert "header_line" in str(refusal(content))
    assert read_content(content, header_line=0).matrix.shape == (3, 3)


def test_a_first_column_that_may_be_ids_or_counts_asks_which():
    content = "control,treated\n" + "".join(f"{n * 7919 % 1000},{n}\n" for n in range(1, 99))
    assert "id_column" in str(refusal(content))
    assert read_content(content, id_column="0").matrix.samples == ["control", "treated"]
    assert read_content(content, id_column="1").matrix.genes[0] == "919"


def test_rows_of_annotation_under_the_header_become_the_sample_sheet():
    dataset = read_content("gene,A,B\ntissue,liver,lung\nage,30.5,41\ng1,1,2\ng2,3,4\n")
    assert_matrix(dataset, *PLAIN)
    assert dataset.sample_sheet.categories == {"tissue": ["liver", "lung"]}
    assert dataset.sample_sheet.numbers == {"age": [30.5, 41]}


def test_samples_in_rows_are_turned_and_their_labels_kept():
    content = "sample,tissue,g1,g2\nA,liver,1,3\nB,lung,2,4\n"
    dataset = read_content(content, samples_in_rows=True)
    assert_matrix(dataset, *PLAIN)
    assert dataset.sample_sheet.categories == {"tissue": ["liver", "lung"]}
    assert refusal(content + "A,skin,5,6\n", samples_in_rows=True).line == 4


def test_the_input_format_overrides_the_separator():
    content = "gene;A\ng,1,2;3\ng,4,5;6\n"
    assert read_content(content, input_format="semicolon").matrix.genes == ["g,1,2", "g,4,5"]
