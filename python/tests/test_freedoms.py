import pytest


@pytest.fixture(scope="module")
def run(shared_folder, plugins):
    return shared_folder.run("check", plugins / "freedoms.py", "*/right", "*/wrong", "--seed", 1)


@pytest.mark.parametrize("case", "ties unordered root inverse together aliased maybe_empty fields".split())
def test_the_declaration_lets_the_right_port_pass_and_no_more(run, case):
    assert run.verdicts(f"{case}/right") - {"skip"} == {"pass"}
    assert "fail" in run.verdicts(f"{case}/wrong")
