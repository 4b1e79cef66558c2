"""One script runs under -p in both programs, and what the gnubg module returns must have the same shape."""

import ast
import subprocess

import pytest
from support import BARPOINT, FIXTURES, START

from barpoint.bench.players.gnubg import FLAGS, clean_environment, find_gnubg

SCRIPT = f"""
import gnubg as imported
exact, shaped = dict(nothing=(gnubg.match(), gnubg.board()), same=imported is gnubg), dict()
for owner in ("evaluation", "analysis"):
    for kind in ("chequerplay", "cubedecision"):
        gnubg.command("set %s %s evaluation plies 0" % (owner, kind))
gnubg.command("set player 1 name me")

gnubg.command("set gnubgid 4HPwATCwz+ABMA:QYnqACAAIAAE")
board, cube, turn = gnubg.board(), gnubg.cubeinfo(), gnubg.posinfo()
shaped["cube"] = cube
exact["cube"] = [cube[key] for key in ("cube", "cubeowner", "move", "matchto", "score", "crawford")]
exact["position"] = board, turn, gnubg.positionid(swapboard(board)), gnubg.gnubgid(), gnubg.matchid(), pipcount(board)
exact["another"] = gnubg.gnubgid(swapboard(board), gnubg.cubeinfo(4, 1, 0, 5, (1, 2), 0), dict(turn, turn=0))
exact["set up"] = gnubg.match()["games"], gnubg.show("pipcount")
exact["arguments"] = gnubg.evalcontext(0, 1), gnubg.positionfromid("{START}")
exact["tables"] = [[round(chance, 5) for chance in row] for row in gnubg.met()[0] + gnubg.met(3)[1:]]
exact["conversions"] = round(gnubg.eq2mwc(0.5), 4), round(gnubg.mwc2eq(0.7), 3)
exact["prices"] = [round(price, 3) for prices in cube["gammonprice"] for price in prices]

gnubg.command("set gnubgid {START}:cIkFAAAAAAAA")
shaped["opinions"] = gnubg.hint(2), gnubg.evaluate(), gnubg.cfevaluate()
hint = gnubg.hint()
exact["hint"] = hint["gnubgid"], hint["hint"][0]["move"], len(hint["hint"]), gnubg.cfevaluate()[4:]
best = gnubg.findbestmove(gnubg.board(), gnubg.cubeinfo(), gnubg.evalcontext(), (1, 6))
exact["best"] = gnubg.findbestmove(), sorted(zip(best[::2], best[1::2]))
exact["written"] = gnubg.movetupletostring(best, gnubg.board())
exact["parsed"] = gnubg.parsemove("bar/22 6/off")

gnubg.command("import mat {FIXTURES / "short.mat"}")
match = gnubg.match(0)
shaped["date"] = match["match-info"].pop("date")
exact["match"] = match["match-info"], [game["info"] for game in match["games"]]
exact["steps"] = [dict(step, move=len(step.get("move", ()))) for game in match["games"] for step in game["game"]]
gnubg.command("analyse match")
match = gnubg.match(statistics=1)
shaped["analysis"] = match["stats"], match["games"][1]["game"][1]["analysis"], match["games"][1]["game"][3]
exact["walk"] = [(gnubg.navigate(), gnubg.gnubgid())] + [(gnubg.navigate(next=1), gnubg.gnubgid()) for _ in range(9)]
exact["jump"] = gnubg.navigate(game=3), gnubg.navigate(2), gnubg.gnubgid(), gnubg.navigate(game=-3)
print("RESULT", ascii((exact, shaped)))
"""


def run_script(program, folder, source):
    (folder / "script.py").write_text(source)
    command = [*program, *FLAGS, "-p", folder / "script.py"]
    environment = None if "shell" in program else clean_environment(folder)
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


def shape(value):
    if isinstance(value, dict):
        return {key: shape(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        # How many plays are listed is a matter of opinion.
        return type(value), [shape(each) for each in (value[:1] if isinstance(value[0], dict) else value)]
    return type(value)


def test_the_module_returns_what_gnubgs_does(tmp_path):
    runs = [run_script(program, tmp_path, SCRIPT) for program in ([*BARPOINT, "shell"], [find_gnubg()])]
    assert [run.stderr for run in runs] == ["", ""]
    (our_facts, our_opinions), (facts, opinions) = (
        ast.literal_eval(run.stdout.partition("RESULT ")[2]) for run in runs
    )
    for name in facts:
        assert our_facts[name] == facts[name], name
    for name in opinions:
        assert list(map(shape, our_opinions[name])) == list(map(shape, opinions[name])), name


@pytest.mark.parametrize(
    ("source", "status", "expected"),
    [
        (
            f"gnubg.setgnubgid('{START}:cAkAAAAAAAAE'); print(gnubg.matchid()); gnubg.command('quit'); 1/0",
            0,
            "cAkAAAAAAAAE\n",
        ),
        ("gnubg.dicerolls(3)", 0, "AttributeError: barpoint does not support `gnubg.dicerolls'.\n\n"),
        ("print(__name__); sys.exit(3)", 3, "__main__\n"),
    ],
)
def test_how_a_script_ends(tmp_path, source, status, expected):
    run = run_script([*BARPOINT, "shell"], tmp_path, source)
    assert run.returncode == status and (run.stdout + run.stderr).endswith(expected)
    assert "app/shell/python/script" not in run.stderr
