"""Step 1 of the bundled model: collect sentences from Debian's documentation packages."""

import argparse
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import lxml.html

# Package, the files to read in it, and how many sentences it may contribute.
ENGLISH = [
    ("wordnet-base", "data.*", 110_000),
    ("fortunes", "*.u8", 20_000),
    ("python3.11-doc", "*.html", 30_000),
    ("python-django-doc", "*.html", 25_000),
    ("git-doc", "*.html", 22_000),
    ("postgresql-doc-15", "*.html", 20_000),
    ("nodejs-doc", "*.html", 15_000),
    ("libreoffice-help-en-us", "*.html", 15_000),
    ("rust-doc", "book/*.html", 6_000),
    ("cargo-doc", "*.html", 6_000),
    ("sqlite3-doc", "*.html", 10_000),
    ("python-sqlalchemy-doc", "*.html", 8_000),
    ("python-pytest-doc", "*.html", 6_000),
    ("python-celery-doc", "*.html", 6_000),
    ("python-flask-doc", "*.html", 3_000),
    ("python-sklearn-doc", "modules/*.html", 5_000),
    ("sphinx-doc", "*.html", 6_000),
    ("libjs-bootstrap5-doc", "*.md", 5_000),
    ("docker-doc", "*.md*", 6_000),
    ("debian-handbook", "en-US/*.html", 9_000),
    ("linux-doc-6.1", "admin-guide/**/*.html", 8_000),
    ("linux-doc-6.1", "process/*.html", 5_000),
]
CHINESE = [
    ("debian-handbook", "zh-CN/*.html", 8_000),
    ("debian-handbook", "zh-TW/*.html", 5_000),
    ("debian-reference-zh-cn", "*.html", 4_000),
    ("debian-reference-zh-tw", "*.html", 4_000),
    ("libreoffice-help-zh-cn", "*.html", 12_000),
    ("libreoffice-help-zh-tw", "*.html", 12_000),
    ("linux-doc-6.1", "zh_CN/**/*.html", 9_000),
    ("linux-doc-6.1", "zh_TW/**/*.html", 3_000),
]
SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|(?<=[。！？；])")
HAN = re.compile("[\u4e00-\u9fff]")


def unpack(package: str, work: Path) -> Path:
    folder = work / "packages" / package
    if not folder.exists():
        folder.mkdir(parents=True)
        subprocess.run(["apt-get", "download", "-qq", package], cwd=folder, check=True)
        subprocess.run(["dpkg", "-x", next(folder.glob("*.deb")), folder], check=True)
    return folder


def paragraphs(path: Path) -> Iterator[str]:
    data = path.read_bytes()
    if path.suffix == ".gz":
        data = subprocess.run(["gunzip"], input=data, capture_output=True, check=True).stdout
    text = data.decode(errors="ignore")
    if path.suffix == ".html":
        if data.strip():
            page = lxml.html.fromstring(data, parser=lxml.html.HTMLParser(encoding="utf-8"))
            yield from (element.text_content() for element in page.iter("p"))
    elif path.name.startswith("data."):
        yield from wordnet_glosses(text)
    else:
        yield from re.split(r"\n%?\n", text)


def wordnet_glosses(text: str) -> Iterator[str]:
    """Everyday English, which manuals lack: each sense's words with its definition."""
    for line in text.splitlines():
        head, _, gloss = line.partition(" | ")
        if gloss:
            fields = head.split()
            names = fields[4 : 4 + 2 * min(int(fields[3], 16), 3) : 2]
            definition, *examples = gloss.split('; "')
            yield f"{', '.join(names).replace('_', ' ')}: {definition}"
            yield from (example.strip('" ') for example in examples)


def is_prose(sentence: str, chinese: bool) -> bool:
    if chinese:
        return len(HAN.findall(sentence)) >= 6 and len(sentence) <= 70
    letters = sum(map(str.isalpha, sentence))
    return 25 <= len(sentence) <= 180 and letters > 0.7 * len(sentence) and sentence.isascii()


def collect(sources: list[tuple[str, str, int]], work: Path, chinese: bool) -> list[str]:
    rng = random.Random(0)
    corpus: set[str] = set()
    for package, pattern, quota in sources:
        found = {
            sentence.strip()
            for path in unpack(package, work).rglob(pattern)
            if path.is_file()
            for paragraph in paragraphs(path)
            for sentence in SENTENCE_END.split(" ".join(paragraph.replace("’", "'").split()))
        }
        prose = sorted(s for s in found if is_prose(s, chinese))
        corpus.update(rng.sample(prose, min(quota, len(prose))))
        print(f"{package} {pattern}: {min(quota, len(prose))} of {len(prose)}", flush=True)
    return rng.sample(sorted(corpus), len(corpus))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a scratch folder, shared by the three steps")
    work = parser.parse_args().work.resolve()
    for name, sources in (("en", ENGLISH), ("zh", CHINESE)):
        sentences = collect(sources, work, chinese=name == "zh")
        (work / f"{name}.txt").write_text("\n".join(sentences), encoding="utf-8")
