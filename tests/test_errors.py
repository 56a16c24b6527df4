from settlement_env.errors import unknown


def test_a_misspelt_name_is_answered_with_the_nearest():
    assert unknown("resource", "Wod", ["wood", "stone"]) == "unknown resource 'Wod'; did you mean 'wood'?"


def test_a_name_like_no_other_is_answered_with_the_choices():
    assert unknown("resource", "xyz", ["wood", "stone"]) == "unknown resource 'xyz'; choose from wood, stone"
