import pytest

from numfill.models.number_constraint import NumberConstraint
from support.models import family_of


@pytest.mark.parametrize("answer", ["9/11", "1,500", "09", "7.0", "37.50", "-5", "50-50"])
def test_the_constraint_admits_every_form_of_answer(tiny_model, answer):
    family = family_of(tiny_model)
    constraint, ids = NumberConstraint(family), family.target_ids(answer)
    assert all(token in constraint.allowed_after(ids[:index]) for index, token in enumerate(ids))


@pytest.mark.parametrize("unfinished", ["", "1,", "1,50", "9/", "-"])
def test_the_constraint_does_not_end_on_half_a_number(tiny_chat, unfinished):
    family = family_of(tiny_chat)
    assert family.end_id not in NumberConstraint(family).allowed_after(
        family.target_ids(unfinished)[:-1]
    )
