#include "cli/command_line.h"

#include <CLI/CLI.hpp>

#include "base/error.h"
#include "base/text.h"
#include "base/version.h"

namespace gauger::cli {
namespace {

using enum Option::Kind;

constexpr std::size_t kHelpColumn = 32;

// One command as CLI11 knows it.
struct Declared {
  const Command* command;
  CLI::App* app;
  std::vector<std::pair<std::string, CLI::Option*>> options;
};

std::string footer_of(const std::string& notes, const std::string& examples) {
  return (notes.empty() ? "" : notes + "\n\n") + "Examples:\n" + examples;
}

CLI::Option* declare(CLI::App& app, const Option& option) {
  if (option.kind == kSwitch) {
    CLI::Option* flag = app.add_flag("--" + option.name, option.help)->disable_flag_override();
    return option.help.empty() ? flag->group("") : flag;
  }
  if (option.kind == kOperand || option.kind == kOptionalOperand || option.kind == kRest) {
    return app.add_option(option.value_name, option.help)->required(option.kind == kOperand);
  }
  CLI::Option* declared = app.add_option("--" + option.name, option.help)->option_text(option.value_name);
  return option.kind == kRepeated ? declared->take_all() : declared;
}

std::vector<Declared> declare(CLI::App& program, const std::vector<Command>& commands) {
  std::vector<Declared> all;
  for (const Command& command : commands) {
    const auto names = split(command.name, ' ');
    CLI::App* parent = names.size() == 1 ? &program : program.get_subcommand(std::string(names.front()));
    CLI::App* app = parent->add_subcommand(std::string(names.back()), command.summary)->group("Commands");
    app->footer(footer_of(command.glossary, command.examples));
    Declared& declared = all.emplace_back(Declared{&command, app});
    for (const Options& options : command.options) {
      for (const Option& option : options) declared.options.emplace_back(option.name, declare(*app, option));
    }
  }
  return all;
}

Arguments arguments_of(const Declared& declared, settings::Flags flags) {
  for (const auto& [name, option] : declared.options) {
    if (option->count() > 0) flags.emplace(name, option->results());
  }
  return Arguments(std::move(flags));
}

using Words = std::vector<std::string>;

// Null if it has none.
const Option* find_option(const Command& command, const std::function<bool(const Option&)>& is_wanted) {
  for (const Options& options : command.options) {
    if (const auto found = std::ranges::find_if(options, is_wanted); found != options.end()) return &*found;
  }
  return nullptr;
}

bool takes_value(const std::vector<Command>& commands, const std::string& word) {
  return std::ranges::any_of(commands, [&](const Command& command) {
    return find_option(command, [&](const Option& one) { return one.kind != kSwitch && "--" + one.name == word; });
  });
}

// The first word that is `--`, or neither an option nor an option's value.
Words::iterator after_options(const std::vector<Command>& commands, Words::iterator word, Words::iterator end) {
  while (word != end && word->starts_with('-') && *word != "--") {
    const bool has_value = takes_value(commands, *word) || takes_value(commands, "-" + *word);
    word += has_value && word + 1 != end && word[1] != "--" ? 2 : 1;
  }
  return word;
}

// Takes another program's command line off the end of `words`, so that no parser of ours sees it.
settings::Flags take_rest(const std::vector<Command>& commands, Words& words) {
  const auto name = after_options(commands, words.begin(), words.end());
  const auto command = name == words.end() ? commands.end() : std::ranges::find(commands, *name, &Command::name);
  if (command == commands.end()) return {};
  const Option* option = find_option(*command, [](const Option& one) { return one.kind == kRest; });
  const auto start = after_options(commands, name + 1, words.end());
  if (option == nullptr || start == words.end()) return {};
  settings::Flags rest{{option->name, {*start == "--" ? start + 1 : start, words.end()}}};
  words.erase(start, words.end());
  return rest;
}

// Options may also stand before the command's name, which is moved to the front.
Words in_order(const std::vector<Command>& commands, Words words) {
  // Go programs, and so go-dcgm's samples, take `-pid` for `--pid`.
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    if (takes_value(commands, "-" + word->substr(0, word->find('=')))) word->insert(0, "-");
    if (takes_value(commands, *word) && word + 1 != words.end()) ++word;
  }
  auto name = words.begin();
  while (name != words.end() && name->starts_with('-'))
    name += takes_value(commands, *name) && name + 1 != words.end() ? 2 : 1;
  if (name == words.end()) return words;
  const auto command = std::ranges::find(commands, *name, &Command::name);
  if (command == commands.end()) throw UsageError("unknown command " + quote(*name) + "; `gauger --help` lists them");
  const bool is_group = command->run == nullptr && name + 1 != words.end();
  std::rotate(words.begin(), name, name + (is_group ? 2 : 1));
  return command->respell != nullptr ? command->respell(words) : words;
}

}  // namespace

int run_command_line(const std::vector<Command>& commands, std::span<char*> words) {
  CLI::App program("Who holds each GPU and NPU, what they do with it, and what it costs.", "gauger");
  program.set_version_flag("--version", "gauger " + std::string(version()));
  program.get_formatter()->column_width(kHelpColumn);
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  program.require_subcommand(0, 1);
  program.footer(footer_of("`gauger COMMAND --help` has the options and examples of each.",
                           "  gauger demo\n"
                           "  gauger doctor\n"
                           "  gauger ps\n"
                           "  sudo gauger agent\n"
                           "  gauger report --last 7d --by user"));
  const auto all = declare(program, commands);
  const auto typed = [&] {
    return std::find_if(all.rbegin(), all.rend(), [](const Declared& one) { return one.app->parsed(); });
  };

  Words ours(words.begin() + 1, words.end());
  const settings::Flags rest = take_rest(commands, ours);
  try {
    auto ordered = in_order(commands, ours);
    std::ranges::reverse(ordered);
    program.parse(ordered);
  } catch (const CLI::Success& request) {
    return program.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see `gauger " +
                     (typed() == all.rend() ? "" : typed()->command->name + " ") + "--help`");
  }
  if (typed() != all.rend() && typed()->command->run != nullptr)
    return typed()->command->run(arguments_of(*typed(), rest));
  std::fputs(program.help().c_str(), stderr);
  return 2;
}

}  // namespace gauger::cli
