import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from itertools import chain

from support import ROOT, START


def test_an_installed_wheel_runs_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "runs", "*.egg-info", "__pycache__"))
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--target", site, source]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    installed = {path.relative_to(site / "barpoint") for path in (site / "barpoint").rglob("*")}
    packages = [path for path in source.iterdir() if (path / "__init__.py").exists()]
    assert {path.relative_to(source) for package in packages for path in package.rglob("*")} <= installed
    assert not list(site.rglob("decisions.jsonl"))

    def hint(position):
        # Without site processing, the checkout's editable install is out of sight.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")])}
        command = [sys.executable, "-S", "-m", "barpoint.app.cli.main", "hint", position]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert "8/5 6/5" in hint(f"{START} 31").stdout
    (site / "barpoint/data/weights.safetensors").unlink()
    assert "cannot read the weights" in hint(f"{START} 31").stderr


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [project["optional-dependencies"][name] for name in ("cluster", "onnx", "plot")]
    declared = {re.match(r"[\w-]+", each)[0].replace("-", "_") for each in chain(project["dependencies"], *extras)}
    sources = [path for package in ROOT.glob("*/__init__.py") for path in package.parent.rglob("*.py")]
    imports = re.compile(r"(?m)^ *(?:from (\w+)[\w.]* import |import (\w+)[\w.]*(?: as \w+)?$)")
    imported = {"".join(found) for path in sources for found in imports.findall(path.read_text("utf-8"))}
    assert imported - sys.stdlib_module_names - {"barpoint"} == declared - {
        "onnxruntime"
    }  # it is for the user's programs
