"""Builds the tests' local package as a wheel. It needs nothing itself, so pip has nothing to download."""
import os
import zipfile

WHEEL = "greeting-1.0-py3-none-any.whl"


def build_wheel(folder, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(os.path.join(folder, WHEEL), "w") as wheel:
        wheel.writestr("greeting.py", "def greet(name):\n    return f'Hello, {name}'\n")
        wheel.writestr("greeting-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n")
        wheel.writestr("greeting-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("greeting-1.0.dist-info/RECORD", "")
    return WHEEL
