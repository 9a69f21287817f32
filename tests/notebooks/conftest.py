import json
from contextlib import chdir

import pytest
from click.testing import CliRunner

from omicslib.cli import main


@pytest.fixture
def run_notebook(tmp_path):
    """`omicslib run` in the test's folder. It must succeed, and gives the folder of results.

    The command runs in this process, which saves its start. The notebook has a kernel of its own, as always.
    """

    def run(notebook, **parameters):
        command = ["run", notebook]
        for name, value in parameters.items():
            command += ["-p", name, value if isinstance(value, str) else json.dumps(value)]
        with chdir(tmp_path):
            done = CliRunner().invoke(main, command, catch_exceptions=False)
        assert done.exit_code == 0, done.stderr
        return next(tmp_path.glob(f"runs/{notebook[:2]}_*/report.json")).parent

    return run
