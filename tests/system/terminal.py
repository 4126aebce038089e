"""A shell in a private tmux, and what is on its screen."""

import os
import re
import shlex
import subprocess
import termios

from harness import PROGRAM, wait_for


class Terminal:
    def __init__(self, gauger):
        self._gauger = gauger
        self._runs = 0
        # dash, unlike bash, never repairs the terminal after a program.
        self.tmux("new-session", "-d", "-x", 80, "-y", 24, "env", "PS1=ready> ", "sh", "-i")
        self.tmux("set-option", "status", "off")
        self.resize(80, 24)
        self.wait("ready>")
        self.state_at_first = self.state()

    def close(self):
        self.tmux("kill-server")

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self._gauger.home / "tmux.sock", *words]
        environment = {**self._gauger.environment, "LC_ALL": "C.UTF-8"}
        return subprocess.check_output(
            [str(word) for word in command], env=environment, cwd=self._gauger.home, encoding="utf-8", timeout=60
        )

    def start_top(self, *arguments, **variables):
        """Returns its PID."""
        self._runs += 1
        settings = [f"{name}={value}" for name, value in variables.items()]
        command = shlex.join(str(word) for word in ("env", *settings, PROGRAM, "top", *arguments))
        script = self._gauger.write("run", f"ulimit -c 0; echo $$ > pid; mv pid pid{self._runs}; exec {command}")
        self.enter(f"sh {script.name}")
        pid_file = self._gauger.home / f"pid{self._runs}"
        wait_for(pid_file.exists, "top to start")
        return int(pid_file.read_text())

    def status(self):
        """The last command's exit status, once the shell has the terminal back."""
        wait_for(lambda: self.ask("pane_current_command") == "sh", "the shell")
        self.enter(f"echo status {self._runs} is $?")
        return int(self.wait(rf"status {self._runs} is (\d+)")[1])

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def enter(self, text):
        self.press("-l", text)
        self.press("Enter")

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def wait(self, pattern):
        """Returns the match, whose `string` is the whole screen."""
        try:
            return wait_for(lambda: re.search(pattern, self.screen(), re.MULTILINE), pattern)
        except AssertionError as failure:
            raise AssertionError(f"{failure}\n{self.screen()}") from None

    def ask(self, *names):
        return self.tmux("display-message", "-p", " ".join(f"#{{{name}}}" for name in names)).strip()

    def state(self):
        """All that a full-screen program changes."""
        line = os.open(self.ask("pane_tty"), os.O_RDONLY | os.O_NOCTTY)
        try:
            return termios.tcgetattr(line), self.ask("alternate_on", "cursor_flag", "keypad_cursor_flag")
        finally:
            os.close(line)

    def wait_until_restored(self):
        wait_for(lambda: self.state() == self.state_at_first, "the terminal to be as it was")
