"""`bendbook init --github`: a workflow that checks pull requests, and publishes to GitHub Pages."""

import json
import os
import re
import shlex
from pathlib import Path

from click import echo

from bendbook.model.problems import BookError, Place
from bendbook.model.settings import CACHE_DIR, Project
from bendbook.render.wheel import own_wheel, wheel_name
from bendbook.store.files import save_all
from bendbook.store.git import git, top_of
from bendbook.text.words import listed

WORKFLOW = Path(__file__).with_name("starter") / "workflow.yml"


def add_workflow(project: Project) -> None:
    """Where no `requirements.txt` says how to install bendbook, this very one goes along as a wheel."""
    settings, root = project.settings, project.settings.root.resolve()
    top = top_of(root) or root
    path, requirements = top / ".github/workflows/book.yml", root / "requirements.txt"
    if path.exists():
        raise BookError("already exists, so nothing was written", Place(str(path)))
    wheel, files = top / ".github" / wheel_name(), []
    packages = ["-r", requirements.name] if requirements.exists() else project.packages()
    if not requirements.exists() or b"bendbook" not in requirements.read_bytes():
        packages.insert(0, os.path.relpath(wheel, root))
        files.append((wheel, own_wheel(), str(wheel)))
    is_mdbook, folder = settings.host.name == "mdbook", root.relative_to(top)
    values = {
        "FOLDER": str(folder),
        "BRANCH": (git(top, "symbolic-ref", "--short", "HEAD") or b"main").decode().strip(),
        "CACHE": str(folder / CACHE_DIR),
        "INSTALL": shlex.join(["pip", "install", *packages])
        + (" && cargo install --locked mdbook" if is_mdbook else ""),
        "BUILD": "mdbook build -d site"
        if is_mdbook
        else shlex.join(["mkdocs", "build", "--strict", "-f", settings.config_name, "-d", "site"]),
        "SITE": str(folder / "site"),
    }
    text = re.sub(r"@(\w+)@", lambda match: json.dumps(values[match[1]]), WORKFLOW.read_text())
    save_all([*files, (path, text.encode(), str(path))])
    echo(f"Wrote {listed(os.path.relpath(file) for file in (path, *(file for file, _, _ in files)))}.")
    echo("Commit that. Then, in the repository's settings, choose GitHub Actions as the source of Pages.")
