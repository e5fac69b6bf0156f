"""Set gaitprint up in .venv, then run the tests (`python run.py test`) or any command (`python run.py demo`)."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def install(extra):
    """Install once, and again when the requirements change. Returns whether it did."""
    requirements = (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes()
    stamp = ROOT / ".venv" / f"installed-{extra}"
    if stamp.exists() and stamp.read_bytes() == requirements:
        return False
    print("Installing into .venv ...", file=sys.stderr)
    venv.create(ROOT / ".venv", with_pip=True)
    pip = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt"]
    subprocess.run([*pip, "--editable", f".[{extra}]"], cwd=ROOT, check=True)
    stamp.write_bytes(requirements)
    return True


def model_for_tests():
    """The folder with the person model, taken from Google's wheel so that the tests need only the package index."""
    models = ROOT / ".venv" / "models"
    if not any(models.glob("*.tflite")):
        with tempfile.TemporaryDirectory() as wheels:
            pip = [PROGRAMS / "python", "-m", "pip", "download", "--quiet", "--no-deps", "--dest", wheels]
            one_wheel = ["--only-binary=:all:", "--python-version=3.11", "--platform=manylinux2014_x86_64"]
            subprocess.run([*pip, *one_wheel, "mediapipe==0.10.14"], check=True)
            environment = os.environ | {"GAITPRINT_MODELS": str(models)}
            subprocess.run([PROGRAMS / "gaitprint", "models", "add", wheels], env=environment, check=True)
    return models


def main(arguments):
    if arguments[:1] == ["test"]:
        install("test")
        environment = os.environ | {"GAITPRINT_MODELS": str(model_for_tests())}
        return subprocess.call([PROGRAMS / "pytest", "--numprocesses=auto", *arguments[1:]], cwd=ROOT, env=environment)
    if install("all") and arguments[:1] != ["setup"]:
        offline = ["--offline"] if arguments[:1] == ["models"] or "GAITPRINT_MODELS" in os.environ else []
        if subprocess.call([PROGRAMS / "gaitprint", "setup", *offline], stdout=sys.stderr):
            print("Going on without the person model: only fixed cameras can be read.", file=sys.stderr)
    return subprocess.call([PROGRAMS / "gaitprint", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
