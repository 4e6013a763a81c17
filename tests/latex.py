"""Compile a document with a real LaTeX. A test that does is skipped where there is none."""

import shutil
import subprocess

import pytest


def compile_document(folder, bibliography=False):
    """Compiles main.tex, and returns the log of the last pass."""
    if not (shutil.which("pdflatex") and shutil.which("bibtex")):
        pytest.skip("LaTeX is not installed")
    latex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "main"]
    for command in [latex, ["bibtex", "main"], latex, latex] if bibliography else [latex]:
        ran = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
        assert ran.returncode == 0, ran.stdout[-2000:]
    return (folder / "main.log").read_text("utf-8", "replace")
