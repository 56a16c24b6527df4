import tomllib

from settlement_env.scenarios.lines import line_of, spans

# Each number is the line that it stands on.
AWKWARD = "\n".join(
    [
        "a = 1 # [not.a.table]",
        "\"b = c\" . 'd.e' = 2",
        'text = """quotes "" and \\""" and',
        'f = 0 # ]"""""',
        "raw = '''it's",
        "[[g]]'''''",
        "list = [ 7, '#]', [",
        "  8, # 0,",
        '  { h.i = 9, j = "}\\\\", k = [] }, {},',
        "]]",
        "when = 1979-05-27 07:32:00",
        "[[ g ]]",
        "l = 13",
        "[other]",
        "m = 15",
        "[[g]]",
        "[g.n]",
        "o = 18",
        "[[g.p]]",
        "q=20",
    ]
)


def scalars(value, place=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from scalars(item, (*place, key))
    else:
        yield place, value


def test_the_spans_hold_the_values_that_a_toml_reader_finds():
    found = {
        place: tomllib.loads(f"v={AWKWARD[start:end]}")["v"] for place, start, end in spans(AWKWARD) if end > start
    }
    assert found == dict(scalars(tomllib.loads(AWKWARD)))


def test_each_value_is_found_on_its_line():
    numbers = {place: value for place, value in scalars(tomllib.loads(AWKWARD)) if isinstance(value, int)}
    assert len(numbers) == 9
    assert {place: line_of(AWKWARD, place) for place in numbers} == numbers


def test_a_missing_key_points_at_its_table():
    assert line_of(AWKWARD, ("g", 1, "absent")) == 16
    assert line_of(AWKWARD, ("absent",)) is None
