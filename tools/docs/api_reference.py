"""A MkDocs hook that makes a page for each public header, from Doxygen's XML.

A public name without a comment is a warning, which fails the strict build.
"""

import itertools
import logging
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files

log = logging.getLogger("mkdocs.plugins.api_reference")

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
COLUMNS = 88


@dataclass
class Entry:
    """One documented name: a header, a namespace, a type, a function or a value."""

    name: str
    header: str
    line: int
    comment: str
    declaration: str = ""
    members: list["Entry"] = field(default_factory=list)


def public_headers() -> list[str]:
    headers = ROOT.glob("*/include/**/*.hpp")
    found = (path for path in headers if "detail" not in path.relative_to(ROOT).parts)
    paths = sorted(found, key=lambda path: path.name)
    return [path.relative_to(ROOT).as_posix() for path in paths]


def page_of(header: str) -> str:
    return f"api/{Path(header).stem}.md"


def run_doxygen() -> list[Element]:
    """Doxygen's description of each file, namespace, class and concept."""
    with tempfile.TemporaryDirectory() as folder:
        settings = (HERE / "Doxyfile").read_text()
        settings += f'INPUT = {" ".join(public_headers())}\nOUTPUT_DIRECTORY = "{folder}"\n'
        if subprocess.run(["doxygen", "-"], input=settings, text=True, cwd=ROOT).returncode != 0:
            raise PluginError("Doxygen has found errors in the public headers.")
        files = sorted(Path(folder, "xml").glob("*.xml"))
        return [each for path in files for each in ElementTree.parse(path).iter("compounddef")]


def code(element: Element, tag: str) -> str:
    return tidy("".join(part for each in element.findall(tag) for part in each.itertext()))


def tidy(text: str) -> str:
    """Doxygen's C++, spaced as clang-format would."""
    text = " ".join(text.split())
    text = re.sub(r"(?<=[^<]<) | (?=>(?!=| \d))", "", text)
    text = re.sub(r" ([&*]+(?:\.\.\.)?) ?(?=\w|$|[,)])", r"\1 ", text)
    text = re.sub(r"(?<=[\w)]) ?=(?=[\w{\"])", " = ", text)
    return re.sub(r" (?=[,)])", "", text).strip()


def markdown(element: Element) -> str:
    text = "".join(element.itertext())
    if element.tag == "computeroutput":
        return f"`{text}`"
    if element.tag == "verbatim":
        return f"\n\n```cpp\n{text.strip()}\n```\n\n"
    parts = [(element.text or "").replace("<", "&lt;")]
    for child in element:
        parts += [markdown(child), (child.tail or "").replace("<", "&lt;")]
    return "".join(parts) + ("\n\n" if element.tag == "para" else "")


def comment_of(element: Element) -> str:
    parts = element.findall("briefdescription") + element.findall("detaileddescription")
    return "".join(markdown(part) for part in parts).strip()


def template_of(element: Element) -> str:
    parameters = []
    for each in element.findall("templateparamlist/param"):
        named = f"{code(each, 'type')} {code(each, 'declname')}".strip()
        parameters.append(" = ".join(filter(None, [named, code(each, "defval")])))
    return f"template <{', '.join(parameters)}>\n" if parameters else ""


def wrapped(start: str, arguments: str) -> str:
    """A function's declaration, with its lines broken between parameters."""
    lines = [start]
    for part in re.split(r"(?<=,)(?= [^<>]*(?:<|$))", arguments):
        if len(lines[-1] + part) > COLUMNS and not part.startswith("("):
            lines.append("   ")
        lines[-1] += part
    return "\n".join(lines)


def declaration_of(member: Element, name: str) -> str:
    kind, of_type = member.get("kind"), code(member, "type")
    if kind == "define":
        return f"#define {name}"
    if kind == "typedef":
        return f"{template_of(member)}using {name} = {of_type};"
    if kind == "enum":
        values = ", ".join(code(value, "name") for value in member.findall("enumvalue"))
        return f"enum class {name} {{ {values} }};"
    words = [word for word in ("static", "explicit") if member.get(word) == "yes"]
    words += ["virtual"] if member.get("virt") in ("virtual", "pure-virtual") else []
    words += ["friend"] if kind == "friend" else []
    start = " ".join(filter(None, [*words, of_type, name]))
    if kind == "variable":
        value = code(member, "initializer")
        value = f" {value}" if value.startswith("=") else value
        return f"{start}{code(member, 'argsstring')}{value};"
    return f"{template_of(member)}{wrapped(start, code(member, 'argsstring'))};"


def is_for_users(member: Element) -> bool:
    """False for what is private, and for what a component cannot call or need not know."""
    arguments = code(member, "argsstring")
    if member.get("prot") != "public" or (member.get("kind") == "friend" and not arguments):
        return False
    if arguments.endswith(("= delete", "= default")) and not comment_of(member):
        return False
    is_constructor = member.get("kind") == "function" and not code(member, "type").removeprefix(
        "constexpr"
    )
    return not (is_constructor and "detail::" in arguments)


def entry_of(element: Element, name: str, declaration: str = "") -> Entry:
    place = element.findall("location")[0].attrib
    header = place.get("declfile", place["file"])
    line = int(place.get("declline", place.get("line", 0)))
    return Entry(name, header, line, comment_of(element), declaration)


def members_of(scope: Element, prefix: str, is_class: bool) -> Iterator[Entry]:
    for member in filter(is_for_users, scope.iter("memberdef")):
        name = code(member, "name")
        entry = entry_of(
            member, prefix + name, declaration_of(member, name if is_class else prefix + name)
        )
        # Enumerators are documented one by one, or all together by the comment of their type.
        values = {code(value, "name"): comment_of(value) for value in member.findall("enumvalue")}
        if any(values.values()):
            for value, comment in values.items():
                require_comment(Entry(f"{entry.name}::{value}", entry.header, entry.line, comment))
            entry.comment += "\n" + "".join(f"\n- `{key}`: {text}" for key, text in values.items())
        yield entry


def entries_of(compound: Element) -> Iterator[Entry]:
    kind, full_name = compound.get("kind"), code(compound, "compoundname")
    name = full_name.removeprefix("selvage::")
    if kind == "file":
        yield entry_of(compound, name)
        yield from members_of(compound, "", is_class=False)
    elif kind == "namespace":
        prefix = "" if name == "selvage" else f"{name}::"
        members = list(members_of(compound, prefix, is_class=False))
        if members and prefix:
            yield entry_of(compound, name, f"namespace {full_name}")
        yield from members
    elif kind == "concept":
        yield entry_of(compound, name, f"{template_of(compound)}concept {name};")
    elif kind in ("class", "struct") and compound.get("prot") == "public":
        bases = [tidy("".join(base.itertext())) for base in compound.findall("basecompoundref")]
        shown = [base.removeprefix("selvage::") for base in bases if "detail::" not in base]
        inherits = f" : public {', public '.join(shown)}" if shown else ""
        entry = entry_of(compound, name, f"{template_of(compound)}{kind} {name}{inherits};")
        entry.members = list(members_of(compound, f"{name}::", is_class=True))
        yield entry


def require_comment(entry: Entry) -> None:
    if not entry.comment:
        log.warning(f"{entry.header}:{entry.line}: '{entry.name}' has no /// comment.")


def sections(entries: list[Entry], depth: int) -> Iterator[str]:
    """In the header's order. Neighbours with the same comment, a group, share one section."""
    ordered = sorted(entries, key=lambda entry: entry.line)
    for comment, run in itertools.groupby(ordered, key=lambda entry: entry.comment):
        group = list(run)
        names = list(dict.fromkeys(entry.name for entry in group))
        if depth > 2:
            names[1:] = [name.rpartition("::")[2] for name in names[1:]]
        yield f"{'#' * depth} {', '.join(f'`{name}`' for name in names)}"
        yield "\n".join(["```cpp", *(entry.declaration for entry in group), "```"])
        yield comment
        for entry in group:
            require_comment(entry)
            yield from sections(entry.members, depth + 1)


def on_config(config: MkDocsConfig) -> None:
    """Adds the headers' pages to the last part of the navigation."""
    assert config.nav is not None
    config.nav[-1]["API reference"] += [page_of(header) for header in public_headers()]


def on_files(files: Files, config: MkDocsConfig) -> None:
    entries = [entry for compound in run_doxygen() for entry in entries_of(compound)]
    overview = files.src_uris["api.md"].content_string
    for header in public_headers():
        if f"(../{header})" not in overview:
            log.warning(f"docs/api.md does not list {header}.")
        own = [entry for entry in entries if entry.header == header]
        file = next(entry for entry in own if not entry.declaration)
        own.remove(file)
        require_comment(file)
        parts = [
            f"# {file.name}",
            f"`#include <{header.partition('/include/')[2]}>`",
            file.comment,
            *sections(own, 2),
        ]
        files.append(File.generated(config, page_of(header), content="\n\n".join(parts)))
