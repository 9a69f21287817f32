import json
from pathlib import Path

import pytest

from omicslib import InputError
from omicslib.base import catalogue
from omicslib.runner import sweep
from omicslib.runner.parameters import convert, files_among, why_not


@pytest.mark.parametrize(
    ("text", "default", "expected"),
    [
        ("false", True, False),
        ("True", False, True),
        ("no", True, False),
        ("-3", 5, -3),
        ("1e3", 5, 1000),
        ("12345678901234567890", 0, 12345678901234567890),
        ("1", 0.9, 1.0),
        ("-1e-3", 0.9, -0.001),
        ("007", "GBM", "007"),
        ("false", "", "false"),
        ("a,b", "", "a,b"),
        ("a,b", [], ["a", "b"]),
        ("[a, b]", ["GBM"], ["a", "b"]),
        ('["a, b", "it\'s"]', [], ["a, b", "it's"]),
        ("Crohn's.tsv,Paget's.tsv", [], ["Crohn's.tsv", "Paget's.tsv"]),
        ('["tumor_\\u00e9.tsv", "C:\\\\new.tsv"]', [], ["tumor_é.tsv", "C:\\new.tsv"]),
        ("my file.tsv", [], ["my file.tsv"]),
        ("7157,NO", ["TP53"], ["7157", "NO"]),
        ("-1,2", [5], [-1, 2]),
        ("1,2.5", [1, 0.5], [1.0, 2.5]),
        ("[]", [5], []),
        ("", ["GBM"], []),
        ("[[1, 2], [3]]", [[0]], [[1, 2], [3]]),
        ("{GBM: 0.8}", {"OV": 0.9}, {"GBM": 0.8}),
        ("3", None, 3),
        ("none", None, None),
    ],
)
def test_text_takes_the_type_of_the_default(text, default, expected):
    assert repr(convert("name", text, default)) == repr(expected)


@pytest.mark.parametrize(
    ("text", "default", "kind"),
    [
        ("maybe", True, "true or false"),
        ("2.5", 5, "a whole number"),
        ("0,8", 0.9, "a number"),
        ("nan", 0.9, "a number"),
        ("1e999", 0.9, "a number"),
        ("9" * 400, 0.9, "a number"),
        ("1,x", [5], "a whole number"),
        (["a"], "", "one value"),
    ],
)
def test_text_of_another_type_is_refused(text, default, kind):
    with pytest.raises(InputError, match=f"^knob takes {kind}, not "):
        convert("knob", text, default)


def test_a_file_with_a_comma_in_its_name_is_one_item(desk):
    (desk.folder / "smith, 2020.tsv").touch()
    assert convert("layers", "smith, 2020.tsv", []) == ["smith, 2020.tsv"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run 7 -p treshold 0.8", "07_tiny has no parameter 'treshold'; did you mean threshold?"),
        ("run 7 -p seed 1 -p seed 2", "seed is given twice"),
        ("run 7 --data paper -p data example", "data is given twice"),
        ("run 7 -p data mine.csv", "data is 'example' or 'paper'"),
        ("run 77", "there is no notebook '77'"),
        ("run 07_tinny", "did you mean 07_tiny?"),
        ("run missing.ipynb", "there is no notebook"),
        ("sweep 7 -g treshold 0.8,0.9", "did you mean threshold?"),
        ("sweep 7 -g threshold 0.8,high", "threshold takes a number, not 'high'"),
        ("sweep 7 -g threshold ,", "threshold needs a list of values"),
        ("sweep 7 -g seed 1,2 -p seed 3", "seed is both swept and fixed"),
        ("sweep 7", "nothing to sweep"),
        ("sweep missing.yaml", "missing.yaml: no such file"),
        ("sweep 7 -g seed 1 --jobs 2 --scheduler nowhere://", "exclude each other"),
        ("sweep 7 -g seed 1 --scheduler nowhere://", "no Dask scheduler answers at nowhere://"),
        ("run 7 -f missing.yaml", "missing.yaml"),
        ("fetch nonsense", "no data set named nonsense"),
    ],
)
def test_a_bad_command_is_refused_in_one_line_before_anything_is_written(desk, command, message):
    result = desk.type(command)
    assert result.exit_code == 1
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert [path.name for path in desk.folder.iterdir()] == ["notebooks"]


def test_a_grid_file_is_typed_by_the_defaults_and_yields_to_the_command_line(desk):
    text = "notebook: 07\ngrid:\n  threshold: [1e-1, 1]\n  mode: [no, 010]\n  seed: [1]\nparameters:\n  layers: [a]\n"
    (desk.folder / "g.yaml").write_text(text)
    defined = sweep.define("g.yaml", {"flag": "true,false"}, {"seed": "4"})
    assert defined.axes == {"threshold": [0.1, 1.0], "mode": ["no", "010"], "flag": [True, False]}
    assert defined.fixed == {"layers": ["a"], "seed": 4}
    assert len(defined.points()) == 8


@pytest.mark.parametrize(
    "text", [b"", b"[1", b"\xff\x00\x01", b"grid: {seed: [1]}", b"notebook: 7\ngrids: {}", b"notebook: 7\ngrid: [1]"]
)
def test_a_damaged_grid_file_is_refused_by_name(desk, text):
    (desk.folder / "g.yaml").write_bytes(text)
    with pytest.raises(InputError, match=r"^g\.yaml: [^\n]+$"):
        sweep.define("g.yaml", {}, {})


@pytest.mark.parametrize(
    ("text", "expected"), [("a,b", [["a"], ["b"]]), ("[a,b],[c]", [["a", "b"], ["c"]]), ("[a,b]", [["a", "b"]])]
)
def test_brackets_group_the_values_of_a_list_parameter(desk, text, expected):
    assert sweep.define("7", {"layers": text}, {}).axes == {"layers": expected}


def test_every_point_has_a_folder_of_its_own_inside_the_sweep(desk):
    values = ["../up", ".._up", "A", "a", "a", "x" * 300, "x" * 301, "é", "è"]
    names = list(sweep.define("7", {"expression": ",".join(values)}, {}).points())
    assert len({name.casefold() for name in names}) == 8
    assert all("/" not in name and len(name) < 120 for name in names)


def test_a_grid_beyond_the_limit_is_refused(desk):
    many = ",".join(map(str, range(101)))
    with pytest.raises(InputError, match="10,201 points"):
        sweep.define("7", {"seed": many, "threshold": many}, {})


COHORT = """\
expression: [mine.csv]
clinical: survival.csv  # only shipped notebooks know it
layers: null
seed: 5
threshold: 0.5
settings:
  sample_type_column: none
  event_code: 01
  ignore_columns: [a, b]
  clinical.time_unit: days
"""


def recorded(folder):
    return json.loads(Path(folder, "run.json").read_text())["parameters"]


@pytest.mark.parametrize(
    ("command", "folder"),
    [("run 7 -p threshold 0.7", "out/07_tiny"), ("sweep 7 -g threshold 0.7", "out/threshold=0.7")],
)
def test_a_notebook_takes_what_it_declares_from_a_file_and_the_command_line_wins(desk, command, folder):
    defaults = "expression = ''\nlayers = ['a']\nseed = 0\nthreshold = 0.9\nsettings = {}"
    desk.notebook("07_tiny", code="", parameters=defaults)
    Path("cohort.yaml").write_text(COHORT)
    assert desk.type(f"{command} -f cohort.yaml -p seed 6 -p time_unit years --out out").exit_code == 0
    settings = {"sample_type_column": "none", "event_code": "01", "ignore_columns": ["a", "b"], "time_unit": "years"}
    expected = {"expression": "mine.csv", "layers": ["a"], "seed": 6, "threshold": 0.7, "settings": settings}
    assert recorded(folder) == expected


@pytest.mark.parametrize("command", ["run 7", "sweep 7 -g seed 1"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clincal: a.csv", "did you mean clinical?"),
        ("settings: {seperator: tab}", "did you mean separator?"),
        ("[a]", "expected a line"),
        ("a: [", "not valid YAML"),
    ],
)
def test_a_file_with_an_unknown_name_or_another_form_is_refused_by_name(desk, command, text, message):
    Path("cohort.yaml").write_text(text)
    said = desk.type(f"{command} -f cohort.yaml").stderr
    assert said.startswith("Error: cohort.yaml: ") and message in said


def test_a_setting_can_be_swept(desk):
    desk.notebook("07_tiny", code="", parameters="settings = {}")
    desk.type("sweep 7 -g duplicates drop,keep -p sheet A --out out")
    assert recorded("out/duplicates=keep") == {"settings": {"sheet": "A", "duplicates": "keep"}}


@pytest.fixture
def course(desk):
    """Notebooks that need different files. The last learns only from the file that it lacks something."""
    files = "data = 'example'\nexpression = ''\n"
    refusal = "from omicslib import InputError\nraise InputError('there is one group')"
    desk.notebook("07_tiny", "", files, needs=["expression"])
    desk.notebook("08_survival", "", files + "clinical = ''", needs=["expression", "clinical"])
    desk.notebook("10_networks", "", files + "layers = []", needs=["layers or --data paper"])
    desk.notebook("20_mutations", "", "data = 'example'\ngene_sets = ''")
    desk.notebook("30_groups", refusal, files + "groups = ''", needs=["expression"])
    Path("mine.csv").touch()
    Path("cohort.yaml").write_text("expression: mine.csv\nclinical: ''")
    return desk


def numbers_run():
    return sorted(path.parent.name[:2] for path in Path("runs").glob("*/run.json"))


@pytest.mark.parametrize("files", ["-p expression mine.csv", "-f cohort.yaml"])
def test_with_files_and_no_notebook_those_run_that_they_allow_and_the_others_say_what_they_need(course, files):
    result = course.type(f"run {files}")
    assert (result.exit_code, result.stderr, numbers_run()) == (0, "", ["07"])
    assert [line.split(": ")[1] for line in result.stdout.splitlines() if "not run" in line] == [
        "needs clinical",
        "needs layers or --data paper",
        "takes none of these files",
        "there is one group",
    ]
    assert "08_survival: needs clinical" in Path("runs/index.html").read_text()


@pytest.mark.parametrize(
    ("options", "status", "numbers"),
    [
        ("-p expression mine.csv --data paper", 0, ["07", "10"]),
        ("-p expression mine.csv -p groups grade", 1, ["07"]),  # what only the refusing notebook took may be at fault
        ("-p clinical mine.csv", 1, []),
        ("-p gene_sets mine.csv --data paper", 1, ["07", "08", "10", "20"]),  # no cohort, so all are run
    ],
)
def test_what_the_files_allow(course, options, status, numbers):
    assert (course.type(f"run {options}").exit_code, numbers_run()) == (status, numbers)


def test_a_matrix_alone_allows_the_shipped_notebooks_that_need_nothing_else():
    given = {"expression": "mine.csv"}
    books = [catalogue.describe(path) for path in catalogue.shipped()]
    allowed = [book.name[:2] for book in books if not why_not(book, given, files_among(books, given))]
    assert allowed == ["00", "01", "16", "30", "31", "40", "41", "42", "50"]


def test_a_named_notebook_says_when_it_takes_none_of_the_files(course):
    assert "20_mutations takes none of your files" in course.type("run 20 -f cohort.yaml").stdout
