from pathlib import Path

import pytest

from numfill.errors import NumfillError, Paused
from numfill.training.distributed import launch
from numfill.training.distributed.cluster_environment import ClusterEnvironment
from numfill.training.distributed.job_files import read_job
from numfill.training.job import QuestionRow, TrainingRow
from support.models import family_of
from support.training import job_for, rows_for


def test_the_job_and_its_tokenized_rows_are_ready_before_any_rank_starts(tiny_chat, tmp_path):
    """The launcher here copies what the ranks would read, which is the command's 4th word."""
    job = job_for(tiny_chat, tmp_path / "train", packing=False, deepspeed="zero2")
    rows = rows_for(family_of(tiny_chat))
    questions = [QuestionRow([5, 6], "09", worked=False)]
    cluster = ClusterEnvironment(("sh", "-c", 'cp -r "$4" received', "sh"))
    with pytest.raises(Paused):
        launch.train_on_ranks(job, rows, questions, cluster)
    received_job, received_rows, received_questions = read_job(Path("received"))
    assert (received_job, received_questions) == (job, questions)
    assert [TrainingRow(list(row.prompt), list(row.target)) for row in received_rows] == rows


def test_a_failed_rank_is_reported(tiny_chat, tmp_path):
    job = job_for(tiny_chat, tmp_path, deepspeed="zero2")
    with pytest.raises(NumfillError, match="a rank ended with exit code 3"):
        launch.train_on_ranks(job, [], [], ClusterEnvironment(("sh", "-c", "exit 3")))


def test_local_ranks_keep_the_users_variables_but_not_an_inherited_rank(monkeypatch):
    monkeypatch.setenv("RANK", "7")
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    environment = launch._local_environment(rank=1, ranks=2)
    assert (environment["RANK"], environment["OMP_NUM_THREADS"]) == ("1", "5")
    assert "RANK" not in launch._worker_environment()
