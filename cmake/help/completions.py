"""Completions for bash, zsh and fish. Each finds the command among the words so far, and offers what that one takes."""

import re
from shlex import quote

from help_text import Command, Flag, Takes

BASH = """\
_gauger() {{
  local word=$2 flag=$3 command=gauger each words='' files=''
  for each in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $each" in
      {commands}) command+=" $each" ;;
      *' --') command+=' --' ;;
    esac
  done
  # bash makes three words of --flag=value.
  if [[ $flag == = ]]; then flag=${{COMP_WORDS[COMP_CWORD-2]}}; fi
  case "$command $flag" in
{values}
    *' -- --') files='command' ;;
    *' -- '*) files='file' ;;
    *)
      case "$command $word" in
{words}
      esac
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" ${{files:+-A "$files"}} -- "$word")
  if [[ -n $files ]]; then compopt -o filenames; fi
}}
complete -F _gauger gauger
"""
BASH_ACTIONS = {Takes.NOTHING: "''", Takes.FILE: "'file'", Takes.FOLDER: "'directory'", Takes.PROGRAM: "'command'"}

ZSH = """\
#compdef gauger
{functions}
_gauger() {{
  local command=_for_gauger at=2
  while ((at < CURRENT)); do
    if [[ $words[at] == -- ]]; then
      shift $at words
      ((CURRENT -= at))
      _normal
      return
    elif (($+functions[${{command}}_$words[at]])); then
      command+=_$words[at]
      words[at]=()
      ((CURRENT--))
    else
      ((at++))
    fi
  done
  $command
}}
_gauger "$@"
"""
ZSH_ACTIONS = {Takes.NOTHING: " ", Takes.FILE: "_files", Takes.FOLDER: "_files -/", Takes.PROGRAM: "_command_names -e"}

FISH = """\
function __gauger_is
    set -l command gauger
    for word in (commandline -opc)[2..]
        if contains -- "$command $word" {commands}; or test $word = --
            set command "$command $word"
        end
    end
    test $command = $argv[1]
end
function __gauger_rest
    set -l words (commandline -opc)
    set -e words[1..(contains -i -- -- $words)]
    complete -C (string join -- ' ' (string escape -- $words) (commandline -ct) | string collect)
end
complete -c gauger -f
"""
FISH_ACTIONS = {
    Takes.NOTHING: "-f",
    Takes.FILE: "-F",
    Takes.FOLDER: "-f -a '(__fish_complete_directories)'",
    Takes.PROGRAM: "-f -a '(__fish_complete_command)'",
}


def below(program: Command) -> list[str]:
    return [quote(command.name) for command in program.walk() if command is not program]


def bash(program: Command) -> str:
    values, words = [], []
    # A group's pattern also matches its commands, so they come first.
    for command in reversed(list(program.walk())):
        for flag in command.flags:
            if flag.value:
                patterns = " | ".join(quote(f"{command.name} {name}") for name in flag.names)
                values.append(
                    f"    {patterns}) words={quote(' '.join(flag.choices))} files={BASH_ACTIONS[flag.takes]} ;;"
                )
        flags = quote(" ".join(flag.names[-1] for flag in command.flags))
        names = quote(" ".join(each.words[-1] for each in command.commands))
        words.append(f"        {quote(command.name + ' -')}*) words={flags} ;;")
        words.append(f"        {quote(command.name + ' ')}*) words={names} files={BASH_ACTIONS[command.takes]} ;;")
    return BASH.format(commands=" | ".join(below(program)), values="\n".join(values), words="\n".join(words))


def zsh_flag(flag: Flag) -> list[str]:
    summary, value = (re.sub(r"[][:\\]", r"\\\g<0>", text) for text in (flag.summary, flag.value))
    action = f"({' '.join(flag.choices)})" if flag.choices else ZSH_ACTIONS[flag.takes]
    # The help does not say which flags may be repeated.
    return [quote(f"*{name}=[{summary}]:{value}:{action}" if value else f"{name}[{summary}]") for name in flag.names]


def zsh_function(command: Command) -> str:
    offers = [word for flag in command.flags for word in zsh_flag(flag)]
    commands = " ".join(quote(f"{each.words[-1]}:{each.summary}") for each in command.commands)
    operands = "{_describe command names}" if commands else ZSH_ACTIONS[command.takes]
    if operands.strip():
        offers.append(quote(f"*: :{operands}"))
    arguments = " \\\n    ".join(offers)
    return f"_for_{'_'.join(command.words)}() {{\n  local names=({commands})\n  _arguments {arguments}\n}}"


def zsh(program: Command) -> str:
    return ZSH.format(functions="\n".join(map(zsh_function, program.walk())))


def fish_quote(text: str) -> str:
    return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"


def fish_flag(flag: Flag) -> str:
    words = [f"-{'l' if name[1] == '-' else 's' if len(name) == 2 else 'o'} {name.lstrip('-')}" for name in flag.names]
    if flag.value:
        words += ["-r", f"-f -a {fish_quote(' '.join(flag.choices))}" if flag.choices else FISH_ACTIONS[flag.takes]]
    return " ".join([*words, "-d", fish_quote(flag.summary)])


def fish(program: Command) -> str:
    text = FISH.format(commands=" ".join(below(program)))
    for command in program.walk():
        offers = [f"-a {each.words[-1]} -d {fish_quote(each.summary)}" for each in command.commands]
        offers += map(fish_flag, command.flags)
        if command.takes is not Takes.NOTHING:
            offers.append(FISH_ACTIONS[command.takes])
        text += "".join(f"""complete -c gauger -n "__gauger_is '{command.name}'" {offer}\n""" for offer in offers)
        if command.takes is Takes.PROGRAM:
            text += f"""complete -c gauger -n "__gauger_is '{command.name} --'" -a '(__gauger_rest)'\n"""
    return text
