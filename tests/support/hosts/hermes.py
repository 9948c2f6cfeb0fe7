"""Real Hermes with a home of its own, talking to a scripted model."""

import json
import re
import shutil
import subprocess
import tomllib

import yaml

from support.data import ROOT
from support.hosts import environments, loopback
from support.hosts.chat_model import ChatModel

PLUGIN = "agentwebsearch"
_HOME = "hermes home"
_QUIET = {
    "model_catalog.enabled": False,
    "auxiliary.title_generation.enabled": False,
    "security.tirith_enabled": False,
    "security.allow_lazy_installs": False,
    "security.allow_private_urls": True,
}


def cache_our_libraries(environment, folder):
    """Download what the plugin will install, so that Hermes itself never needs more than loopback."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    (folder / "constraints.txt").write_text(environments.installed_in(environment))
    environments.uv(
        *("pip", "install", "--python", environments.program(environment, "python"), "--directory", folder),
        *("--target", "packages", "--constraint", "constraints.txt", "--only-binary", ":all:"),
        *project["dependencies"],
        *project["optional-dependencies"]["browser"],
    )
    shutil.rmtree(folder / "packages")


class Hermes:
    """`variables` and `sites` are what it is given and what it can reach."""

    def __init__(self, environment, folder):
        self.environment = environment
        self.home = folder / _HOME
        self.plugin = self.home / "plugins" / PLUGIN
        self.sites = []
        self._folder = folder
        self.variables = {
            **loopback.scratch_environment(folder),
            **environments.UV_VARIABLES,
            "UV_OFFLINE": "1",
            "PIP_NO_INDEX": "1",  # Hermes's own lazy installs then fail at once.
            "HERMES_HOME": str(self.home),
        }
        (self.home / "bin").mkdir(parents=True)
        (self.home / "bin" / environments.UV.name).symlink_to(environments.UV)  # Where Hermes's installer puts it.
        self.configure(_QUIET)

    @property
    def config(self):
        path = self.home / "config.yaml"
        return yaml.safe_load(path.read_text(encoding="utf-8")) if path.exists() else {}

    def configure(self, settings):
        """Change settings, given by their dotted names."""
        config = self.config
        for key, value in settings.items():
            *sections, name = key.split(".")
            table = config
            for section in sections:
                table = table.setdefault(section, {})
            table[name] = value
        (self.home / "config.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")

    def adopt_plugin(self, folder):
        """Share the plugin and the libraries that the Hermes in that folder has installed."""
        shutil.copytree(folder / _HOME / "plugins" / PLUGIN, self.plugin)
        (self.home / "plugin-data").symlink_to(folder / _HOME / "plugin-data", target_is_directory=True)
        self.configure({"plugins.enabled": [PLUGIN]})

    def reach(self, *stand_ins):
        """Let it reach these sites, and give it the variables that point at them."""
        for stand_in in stand_ins:
            self.sites.append(stand_in)
            self.variables.update(getattr(stand_in, "environment", {}))

    def run_python(self, script, *arguments):
        """Run a script in Hermes's own Python. Returns the JSON that it printed last."""
        return json.loads(self.run("-c", script, *arguments, program="python").splitlines()[-1])

    def run(self, *words, status=0, program="hermes"):
        """What the command printed, on either stream."""
        with loopback.confined([environments.program(self.environment, program), *words], self.sites) as command:
            done = subprocess.run(
                command,
                env=self.variables,
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
            )
        assert done.returncode == status, done.stdout
        return done.stdout

    def install_from_github(self, repository):
        """By the literal `OWNER/REPO` form, which git is told to find here."""
        rule = f'[url "{repository.as_uri()}"]\n\tinsteadOf = https://github.com/OWNER/{PLUGIN}.git\n'
        (self._folder / ".gitconfig").write_text(rule)
        return self.run("plugins", "install", f"OWNER/{PLUGIN}", "--enable")

    def chat(self, *script):
        """One real one-shot chat. Returns the model, which knows what it was offered and what it received."""
        with ChatModel() as model:
            model.script = script
            settings = {"provider": "custom", "base_url": model.url("/v1"), "default": "scripted", "api_key": "dummy"}
            self.configure({"model": {**settings, "context_length": 128_000}})
            self.sites.append(model)
            printed = self.run("-z", "Go.")
            self.sites.remove(model)
        assert model.turns, printed
        assert len(model.replies) == len(script), printed
        return model


def built_in_reply(text):
    """The JSON of a built-in web tool, without the wrapper that Hermes puts round it."""
    return json.JSONDecoder().raw_decode(text, re.search(r"^\{", text, re.MULTILINE).start())[0]
