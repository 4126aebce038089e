#include "top/terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <filesystem>

#include "base/environment.h"
#include "base/error.h"
#include "base/text.h"

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>

// <term.h> has this among hundreds of macros with names such as `lines`.
extern "C" int setupterm(const char* name, int descriptor, int* error);

namespace gauger::top {
namespace {

using enum Key::Name;

constexpr std::string_view kCure = "; `gauger ps` prints the same once";
constexpr int kEscapeMilliseconds = 50;
constexpr wint_t kControlL = 12;

constexpr std::array kHeardSignals{SIGINT, SIGTERM, SIGHUP, SIGTSTP, SIGCONT, SIGWINCH};
constexpr std::array kFatalSignals{SIGQUIT, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,
                                   SIGILL,  SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

struct Pen {
  short colour;
  attr_t with_colour;
  attr_t without_colour;
};

// By Ink. The colour -1 is the terminal's own.
constexpr auto kPens = std::to_array<Pen>({{-1, A_NORMAL, A_NORMAL},
                                           {-1, A_DIM, A_DIM},
                                           {-1, A_BOLD, A_BOLD},
                                           {COLOR_GREEN, A_NORMAL, A_NORMAL},
                                           {COLOR_YELLOW, A_BOLD, A_BOLD},
                                           {COLOR_RED, A_BOLD, A_BOLD},
                                           {COLOR_CYAN, A_NORMAL, A_BOLD},
                                           {COLOR_BLUE, A_NORMAL, A_NORMAL},
                                           {COLOR_MAGENTA, A_NORMAL, A_NORMAL},
                                           {COLOR_YELLOW, A_NORMAL, A_NORMAL}});

// A signal may come to any thread, so its handler only writes its number here. 0 is a plain wake-up.
std::array<int, 2> bell{-1, -1};

void ring(int signal) {
  const int cause = errno;
  const auto number = static_cast<char>(signal);
  [[maybe_unused]] const auto written = ::write(bell[1], &number, 1);
  errno = cause;
}

// endwin is not safe in a handler, but the process is ending, and the other choice is a broken shell.
void die_of(int signal) {
  ::endwin();
  ::raise(signal);
}

// A signal that our parent has us ignore stays ignored.
void handle(int signal, void (*handler)(int), int flags = SA_RESTART) {
  struct sigaction action{};
  ::sigaction(signal, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;
  action = {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  ::sigaction(signal, &action, nullptr);
}

void suspend() {
  ::endwin();
  handle(SIGTSTP, SIG_DFL);
  ::raise(SIGTSTP);
  handle(SIGTSTP, ring);
}

void start_afresh() {
  winsize size{};
  if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0) {
    ::resize_term(size.ws_row, size.ws_col);
  }
  ::clearok(curscr, true);
}

std::optional<Key> key_of(wint_t code, bool is_function_key) {
  static const std::map<wint_t, Key> kFunctionKeys{
      {KEY_UP, {kUp}},        {KEY_DOWN, {kDown}},      {KEY_LEFT, {kLeft}},           {KEY_RIGHT, {kRight}},
      {KEY_PPAGE, {kPageUp}}, {KEY_NPAGE, {kPageDown}}, {KEY_HOME, {kHome}},           {KEY_END, {kEnd}},
      {KEY_BTAB, {kBackTab}}, {KEY_ENTER, {kEnter}},    {KEY_BACKSPACE, {kBackspace}}, {KEY_F(1), {kText, "?"}}};
  static const std::map<wint_t, Key> kControlKeys{{'\t', {kTab}},    {'\n', {kEnter}},     {'\r', {kEnter}},
                                                  {0x1B, {kEscape}}, {'\b', {kBackspace}}, {0x7F, {kBackspace}}};
  const auto& named = is_function_key ? kFunctionKeys : kControlKeys;
  if (const auto found = named.find(code); found != named.end()) return found->second;
  if (is_function_key || ::wcwidth(static_cast<wchar_t>(code)) <= 0) return std::nullopt;
  // A path turns UTF-32 into UTF-8 in any locale.
  return Key{kText, std::filesystem::path(std::u32string(1, code)).string()};
}

std::vector<Key> typed_keys() {
  std::vector<Key> keys;
  wint_t code = 0;
  for (int kind = ::get_wch(&code); kind != ERR; kind = ::get_wch(&code)) {
    if (kind == OK && code == kControlL) start_afresh();
    if (auto key = key_of(code, kind == KEY_CODE_YES)) keys.push_back(std::move(*key));
  }
  return keys;
}

}  // namespace

void require_terminal() {
  if (::isatty(STDIN_FILENO) == 0 || ::isatty(STDOUT_FILENO) == 0) {
    throw Error(std::string("top needs a terminal for its input and output").append(kCure));
  }
}

Terminal::Terminal() {
  std::setlocale(LC_CTYPE, "");
  int error = 0;
  if (::setupterm(nullptr, STDOUT_FILENO, &error) != OK || ::tigetstr("cup") == nullptr) {
    throw Error("top cannot draw on the terminal " + quote(environment_variable("TERM")) + ": set TERM" +
                std::string(kCure));
  }
  if (::pipe2(bell.data(), O_CLOEXEC | O_NONBLOCK) != 0) throw system_failure("cannot make a pipe");
  // Before ncurses starts, as it then installs no handlers of its own.
  for (const int signal : kHeardSignals) handle(signal, ring);
  for (const int signal : kFatalSignals) handle(signal, die_of, static_cast<int>(SA_RESETHAND));

  ::initscr();
  ::cbreak();
  ::noecho();
  ::keypad(stdscr, true);
  ::nodelay(stdscr, true);
  ::set_escdelay(kEscapeMilliseconds);
  ::curs_set(0);
  has_colour_ = environment_variable("NO_COLOR").empty() && ::has_colors() && ::start_color() == OK &&
                ::use_default_colors() == OK;
  for (short ink = 1; has_colour_ && ink < std::ssize(kPens); ++ink) ::init_pair(ink, kPens.at(ink).colour, -1);
  start_afresh();
}

Terminal::~Terminal() {
  ::endwin();
  for (const int signal : kHeardSignals) handle(signal, SIG_DFL);
  for (const int signal : kFatalSignals) handle(signal, SIG_DFL);
}

Size Terminal::size() const { return {::getmaxx(stdscr), ::getmaxy(stdscr)}; }

void Terminal::paint(const Lines& lines) const {
  std::vector<cchar_t> letters;
  for (int row = 0; const Line& line : lines) {
    letters.clear();
    for (const Glyph& glyph : line.glyphs()) {
      if (glyph.letter == 0) continue;
      const auto ink = static_cast<short>(glyph.ink);
      const Pen& pen = kPens.at(ink);
      const attr_t look = (has_colour_ ? pen.with_colour : pen.without_colour) | (glyph.reversed ? A_REVERSE : 0);
      const std::array<wchar_t, 2> text{glyph.letter, 0};
      ::setcchar(&letters.emplace_back(), text.data(), look, has_colour_ ? ink : short{0}, nullptr);
    }
    ::mvadd_wchnstr(row++, 0, letters.data(), static_cast<int>(letters.size()));
  }
  ::refresh();
}

std::optional<std::vector<Key>> Terminal::wait(Duration at_most) {
  std::array<pollfd, 2> sources{{{STDIN_FILENO, POLLIN, 0}, {bell[0], POLLIN, 0}}};
  ::poll(sources.data(), sources.size(), static_cast<int>(at_most.count()));
  if ((sources[0].revents & ~POLLIN) != 0) return std::nullopt;
  for (char signal = 0; ::read(bell[0], &signal, 1) == 1;) {
    if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP) return std::nullopt;
    if (signal == SIGTSTP) suspend();
    if (signal != 0) start_afresh();
  }
  return sources[0].revents != 0 ? typed_keys() : std::vector<Key>{};
}

void Terminal::wake() { ring(0); }

}  // namespace gauger::top
