"""The site of the manual: the repository's Markdown and the docstrings. CONTRIBUTING.md says how to build it.

The Markdown is written for a plain repository host, so Sphinx's directives are added here as the pages are read.
"""

import inspect
import pkgutil
import re
import shutil

from docutils.nodes import Text
from numpydoc.xref import DEFAULT_LINKS
from sphinx.addnodes import pending_xref

project = html_title = "gaitprint"
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/*.md"]
exclude_patterns = [".*", "src", "site"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc"]
nitpicky = True
myst_heading_anchors = 4
suppress_warnings = ["misc.highlighting_failure"]  # Pygments knows no CSV.
smartquotes = False  # It would turn the two hyphens of an option into a dash.

html_theme = "furo"
html_show_copyright = html_copy_source = False
toc_object_entries_show_parents = "hide"

default_role = "py:obj"
autodoc_typehints = "none"
autodoc_inherit_docstrings = False
autodoc_default_options = {
    "members": True,
    "member-order": "bysource",
    "inherited-members": "BaseModel, BaseException, tuple, InputError, Matcher, Segmenter",
}
autosummary_generate = numpydoc_show_class_members = False
numpydoc_xref_param_type = True
numpydoc_xref_ignore = {"default", "of", "optional", "or", "N", "Path", *DEFAULT_LINKS}
# By default, Python's and NumPy's types link to their own manuals, which can't be read offline.
numpydoc_xref_aliases = {name: name for name in DEFAULT_LINKS}
numpydoc_xref_aliases |= {name: f":doc:`{name} </docs/reference>`" for name in ("Scorer", "Signature", "Source")}
nitpick_ignore_regex = [("py:obj", "[a-z].*")]  # These may be parameters, so tests/manual checks them.


def with_navigation(readme):
    """Each row of the table under "Documentation" becomes a group of the side bar."""
    for row in readme.partition("\n## Documentation\n")[2].splitlines():
        if pages := "\n".join(dict.fromkeys(re.findall(r"\]\(([\w/-]+)\.md\)", row))) if row.startswith("|") else "":
            readme += f"\n```{{toctree}}\n:hidden:\n:caption: {row.split('|')[1]}\n{pages}\n```\n"
    return readme


def docstrings(listed):
    """A table of summaries and then the docstrings, for a list of names in `gaitprint`."""
    names = [f"gaitprint.{name}" for name in re.findall(r"`(.+?)`", listed[0])]
    lines = [".. autosummary::", "   :signatures: none", "", *(f"   ~{name}" for name in names), ""]
    for name in names:
        lines.append(f".. auto{'class' if inspect.isclass(pkgutil.resolve_name(name)) else 'function'}:: {name}")
    return "\n".join(["```{eval-rst}", *lines, "```\n"])


def add_directives(app, page, source):
    if page == "README":
        source[0] = with_navigation(source[0])
    if page == "docs/reference":
        source[0] = re.sub(r"(^- (`[\w.]+`(, )?)+\n)+", docstrings, source[0], flags=re.MULTILINE)


def mend_links(app, doctree):
    """Classes are looked for in every module. Citations lose numpydoc's prefix, which it misses inside Markdown."""
    for link in doctree.findall(pending_xref):
        if link["refdomain"] == "py" and link["reftarget"][0].isupper():
            link["refspecific"] = True
        if link["refdomain"] == "citation":
            link[0][:] = [Text(f"[{link['reftarget'].rpartition('-')[2]}]")]


def skip_fields_of_tuples(app, what, name, member, skip, options):
    return str(member.__doc__).startswith("Alias for field") or None


def setup(app):
    app.connect("doctree-read", mend_links)
    app.connect("autodoc-skip-member", skip_fields_of_tuples)
    app.connect("source-read", add_directives)
    app.connect("build-finished", lambda app, _: shutil.copy(app.outdir / "README.html", app.outdir / "index.html"))
