"""What training imports and changes in the process that runs it."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from support.files import ROOT, load


@pytest.fixture(scope="module")
def observed(tiny_chat, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fresh-process")
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(ROOT / "pipeline"), str(ROOT / "tests")]),
        "NUMFILL_CACHE": str(folder / "cache"),
    }
    command = [sys.executable, Path(__file__).with_name("fresh_process.py"), tiny_chat]
    subprocess.run(command, cwd=folder, env=environment, check=True)
    return load(folder / "observed.json")


@pytest.mark.slow
def test_packing_is_imported_only_when_it_is_switched_on(observed):
    assert observed["imported_without_packing"] == []
    assert "numfill.models.packing.segments" in observed["imported_with_packing"]


def test_training_as_a_library_leaves_the_process_as_it_was(observed):
    assert observed["changed_by_library"] == []


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's allocator is tuned")
def test_only_the_command_tunes_the_allocator(observed):
    assert not observed["library_keeps_freed_memory"]
    assert observed["command_keeps_freed_memory"]
