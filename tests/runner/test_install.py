import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml

from omicslib import InputError, io
from omicslib.base import catalogue
from omicslib.runner import batch, sweep

ROOT = Path(__file__).parents[2]


def names(requirements):
    return {re.split(r"[^\w.-]", line)[0].lower().replace("_", "-") for line in requirements}


def test_the_three_lists_of_dependencies_agree():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    needed = names(project["dependencies"] + extras["anndata"] + extras["cluster"] + extras["test"]) - {"omicslib"}
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    assert needed <= {re.sub(r"^python-|-(base|core)$", "", name) for name in names(conda + pip["pip"])}
    assert needed <= names((ROOT / "constraints.txt").read_text().splitlines())


def test_a_missing_extra_names_the_package_to_install(tmp_path, monkeypatch):
    """Not `omicslib[extra]`: the project is not on PyPI, and a wheel's user has no checkout."""
    for module in ("anndata", "distributed"):
        monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / "cohort.h5ad").write_bytes(b"\x89HDF\r\n\x1a\n")
    with pytest.raises(InputError, match=r"pip install anndata$"):
        io.read_expression(tmp_path / "cohort.h5ad")
    with pytest.raises(InputError, match=r"pip install distributed$"):
        batch.Cluster("tcp://127.0.0.1:1")


@pytest.mark.slow
def test_the_wheel_runs_a_notebook_outside_the_checkout(desk, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    carried = tmp_path / "site" / "omicslib" / "_bundled"
    for pattern in (
        "notebooks/*.ipynb",
        "grids/*",
        "data/example/**/*.*",
        "data/README.md",
        "data/models/*",
        "data/claims/*",
        "data/results/*/claims.tsv",
    ):
        assert {path.relative_to(carried) for path in carried.glob(pattern)} == {
            path.relative_to(ROOT) for path in ROOT.glob(pattern)
        }

    code = "from omicslib import datasets\nassert 'site' in datasets.__file__\ndatasets.Inputs().cohorts()"
    desk.notebook("39_only_in_the_wheel", code=code)
    shutil.move(desk.folder / "notebooks/39_only_in_the_wheel.ipynb", carried / "notebooks")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    subprocess.run([sys.executable, "-m", "omicslib", "run", "39"], cwd=tmp_path, env=environment, check=True)


@pytest.mark.parametrize(
    ("pretence", "named"),
    [
        ("sys.version_info = (3, 10, 0)", "Python 3.11 to 3.14"),
        ("sys.version_info = (3, 15, 0)", "Python 3.11 to 3.14"),
        ("platform.system, platform.machine = lambda: 'Darwin', lambda: 'x86_64'", "Intel Mac"),
        ("platform.libc_ver = lambda: ('glibc', '2.17')", "glibc 2.17"),
    ],
)
def test_make_says_at_once_where_the_pins_have_no_wheels(tmp_path, pretence, named):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "python.py").write_text(f"import platform, sys\n{pretence}\nexec(sys.argv[2])")
    done = subprocess.run(["make", "run", f"PYTHON={sys.executable} python.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode and named.encode() in done.stderr
    assert not (tmp_path / ".venv").exists()


def test_init_makes_copies_that_commands_then_use_and_never_overwrites_them(desk, monkeypatch):
    assert desk.type("init course").exit_code == 0
    edited = desk.folder / "course" / "30_clique_modules.ipynb"
    edited.write_text(edited.read_text().replace("seed = 0", "seed = 123"))
    assert "may hold your edits" in desk.type("init course").stderr
    monkeypatch.chdir("course")
    assert [path.name for path in catalogue.available()] == [path.name for path in catalogue.shipped()]
    assert "seed = 123" in desk.type("list 30").stdout


def test_the_student_edition_holds_no_solution_and_no_output(desk):
    assert desk.type("init course --student").exit_code == 0
    for source in catalogue.shipped():
        cells = json.loads(Path("course", source.name).read_text())["cells"]
        text = "".join(line for cell in cells for line in cell["source"])
        assert text.count("# YOUR CODE HERE") == source.read_text().count("### BEGIN SOLUTION")
        assert "BEGIN SOLUTION" not in text and not any(cell.get("outputs") for cell in cells)
    assert not Path("course/docs/teaching.md").exists()


def test_papermills_output_does_not_stand_in_for_a_shipped_notebook(desk):
    desk.type("run 7")
    shutil.rmtree("notebooks")
    shutil.copy("runs/07_tiny/07_tiny.ipynb", "30_out.ipynb")
    assert catalogue.available() == catalogue.shipped()


def test_there_is_a_ready_grid_for_each_paper_whose_rule_serves_the_command_line_too(desk):
    grids = [sweep.define(f"grids/{path.name}", {}, {}) for path in (ROOT / "grids").glob("*.yaml")]
    swept = {(defined.notebook.name[:2], *defined.axes) for defined in grids}
    assert swept == {("10", "k"), ("20", "restart"), ("30", "threshold"), ("40", "exponent")}
    for defined in grids:
        metrics = json.loads((ROOT / "data/results" / defined.notebook.name / "metrics.json").read_text())
        assert defined.choose["metric"] in {name.rpartition(".")[2] for name in metrics}
        (axis,) = defined.axes
        assert sweep.define(defined.notebook.name, {axis: "1"}, {}).choose == defined.choose
