"""What the manual links to and names must exist, and what exists must be in the manual."""

import pkgutil
import re
import tomllib

import pytest

import gaitprint
from gaitprint.matching.registry import matcher_class, method_names
from tests.manual.commands import PAGE, command_page, commands
from tests.manual.pages import PAGES, ROOT, blocks, prose

DASK_OPTIONS = ["--local-directory"]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {"", *(re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings)}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readmes_table_links_to_every_page():
    table = prose(PAGES[0]).partition("## Documentation")[2]
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in table] == []


@each_page
def test_the_options_that_are_named_exist(page):
    options = (option for command in commands().values() for option in command.params)
    known = {"--help", *DASK_OPTIONS, *(name for option in options for name in (*option.opts, *option.secondary_opts))}
    spans = re.findall(r"`((?:--|gaitprint )[^`]*)`", prose(page))
    assert {flag for span in spans for flag in re.findall(r"--[a-z][a-z-]*", span)} - known == set()


@each_page
def test_the_code_that_is_named_exists(page):
    text, source = page.read_text(encoding="utf-8"), ROOT / "src/gaitprint"
    packages = "|".join(module.name for module in pkgutil.iter_modules(gaitprint.__path__))
    for path in re.findall(rf"(?<![\w/])(?:tests|checks|benchmarks|{packages})/[\w/]+\.py", text):
        assert (ROOT / path).exists() or (source / path).exists(), path
    for name in re.findall(rf"`(?:gaitprint\.|(?=(?:{packages})\.\w+\.))([\w.]+)[`(]", text):
        assert name in ("matchers", "segmenters") or pkgutil.resolve_name(f"gaitprint.{name}")


@each_page
def test_toml_examples_are_toml(page):
    assert all(tomllib.loads(text) for language, text in blocks(page) if language == "toml")


@pytest.mark.parametrize("method", method_names())
def test_every_method_and_option_is_described(method):
    text = "\n".join(prose(page) for page in PAGES if f"`{method}`" in prose(page))
    names = [method, *(name.replace("_", "-") for name in matcher_class(method).model_fields)]
    assert [name for name in names if not re.search(rf"`{name}[`=]", text)] == []


def test_the_page_of_commands_is_current():
    assert PAGE.read_text(encoding="utf-8") == command_page(), "run `python -m tests.manual.commands`"


def test_no_summary_of_a_command_is_cut_off():
    assert re.findall(r"^\* .*\.\.\.$", PAGE.read_text(encoding="utf-8"), re.MULTILINE) == []


def test_adding_a_method_takes_under_40_lines():
    (example,) = (text for _, text in blocks(ROOT / "docs/api.md") if "SilhouetteMatcher" in text)
    assert len(example.splitlines()) < 40
