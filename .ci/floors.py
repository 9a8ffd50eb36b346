"""Prints the lowest version that setup.cfg allows of each dependency, as pins for pip."""

from configparser import ConfigParser

config = ConfigParser()
config.read("setup.cfg")
required = config["options"]["install_requires"], config["options.extras_require"]["readers"]
for requirement in " ".join(required).split():
    # Older builds of torch come only with gigabytes of CUDA, so it stays at the tested version.
    if not requirement.startswith("torch"):
        print(requirement.split(",")[0].replace(">=", "=="))
