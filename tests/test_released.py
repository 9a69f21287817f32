"""Programs that were written for an earlier release keep working."""

import inspect
from functools import reduce
from pathlib import Path

import omicslib
from omicslib.base import catalogue

LINES = [line.split() for line in Path(__file__).with_name("released.txt").read_text().splitlines()[1:]]


def takes(name, arguments):
    try:
        value = reduce(getattr, name.split("."), omicslib)
    except AttributeError:
        return False
    if not arguments:
        return True
    now = [each for each in inspect.signature(value).parameters if each != "self"]
    positional = arguments[: arguments.index("*")] if "*" in arguments else arguments
    return now[: len(positional)] == positional and set(arguments) - {"*"} <= set(now)


def test_released_names_take_their_arguments():
    assert [name for name, *arguments in LINES if "." in name and not takes(name, arguments)] == []


def test_notebooks_keep_their_parameters():
    now = {path.stem: catalogue.describe(path).defaults for path in catalogue.shipped()}
    assert [(name, each) for name, *names in LINES if "." not in name for each in names if each not in now[name]] == []
