"""Every public name is in the reference, with a docstring in numpydoc's form that agrees with the code."""

import ast
import dataclasses
import doctest
import inspect
import pkgutil
import re
from functools import cached_property

import pytest
from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate

import gaitprint
import gaitprint.simulation
from tests.manual.pages import ROOT

REFERENCE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
LISTED = re.findall(r"`(.+?)`", "".join(re.findall(r"^- .*", REFERENCE, re.MULTILINE)))
# The extended summary, See Also and Examples are optional, and the summary stands on the line of the quotes.
WAIVED = {"ES01", "SA01", "EX01", "GL01"}


def resolve(name):
    return pkgutil.resolve_name(f"gaitprint.{name}")


def own_bases(kind):
    return [base for base in kind.__mro__ if base.__module__.startswith("gaitprint")] if inspect.isclass(kind) else []


def members(name):
    """A class's public methods and properties."""
    kinds = (classmethod, property, cached_property)
    found = (pair for base in own_bases(resolve(name)) for pair in vars(base).items() if not pair[0].startswith("_"))
    return sorted({f"{name}.{key}" for key, one in found if inspect.isfunction(one) or isinstance(one, kinds)})


NAMES = [one for name in LISTED for one in (name, *members(name))]
each_name = pytest.mark.parametrize("name", NAMES)


def docstring(name):
    return inspect.getdoc(resolve(name)) or ""


def entries(name, *sections):
    """The type of each parameter or attribute."""
    parsed = NumpyDocString(docstring(name))
    return {key: one.type for section in sections for one in parsed[section] for key in one.name.split(", ")}


def test_the_reference_lists_every_export():
    exports = [*gaitprint.__all__, *(f"simulation.{name}" for name in gaitprint.simulation.__all__)]
    assert [name for name in exports if f"`{name}`" not in REFERENCE and not name[-3:].isupper()] == []


@each_name
def test_it_has_numpydocs_form(name):
    thing = resolve(name)
    if isinstance(thing, property | cached_property):
        assert thing.__doc__
        return
    # A result is not made by its user, so it has attributes in place of parameters.
    is_result = bool(entries(name, "Attributes"))
    waived = WAIVED | ({"PR01"} if is_result else set())
    if thing.__doc__ or not docstring(name):  # An override may keep the docstring of its base.
        assert [error for error in validate(f"gaitprint.{name}")["errors"] if error[0] not in waived] == []
    if is_result and dataclasses.is_dataclass(thing):
        assert set(entries(name, "Attributes")) == {field.name for field in dataclasses.fields(thing)}


@each_name
def test_its_defaults_are_those_of_the_code(name):
    for key, kind in entries(name, "Parameters").items():
        parameter, stated = inspect.signature(resolve(name)).parameters[key], kind.partition(", default ")[2]
        if stated:
            assert ast.literal_eval(stated) == parameter.default, key
        else:
            assert kind.endswith(", optional") == (parameter.default is not parameter.empty), key


@each_name
def test_the_names_in_it_exist(name):
    owner = name if name in LISTED else name.rpartition(".")[0]
    known = {one.rpartition(".")[2] for one in (*LISTED, *members(owner))}
    known |= {*entries(name, "Parameters"), *entries(owner, "Parameters", "Attributes")}
    named = re.findall(r"(?<![`:])`([a-z_0-9]+)`(?!`)", docstring(name))
    named += [one for others, _ in NumpyDocString(docstring(name))["See Also"] for one, _ in others]
    assert {one.removeprefix("gaitprint.") for one in named} - known == set()


@pytest.mark.parametrize("name", [name for name in NAMES if ">>>" in docstring(name)])
def test_its_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(docstring(name), {}, name, None, 0)
    assert doctest.DocTestRunner(verbose=False).run(example).failed == 0
