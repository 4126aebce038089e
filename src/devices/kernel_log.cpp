#include "devices/kernel_log.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <array>

#include "base/error.h"
#include "base/file.h"
#include "devices/kernel_log_record.h"
#include "devices/pci_address.h"

namespace gauger::devices {
namespace {

using Steady = std::chrono::steady_clock;

// The kernel refuses a buffer that a record does not fit, and has none longer.
constexpr std::size_t kLongestRecord = 8192;
// The size of the kernel's largest ring. A flood cannot keep one reading going for ever.
constexpr std::size_t kMostBytesAtOnce = 32 << 20;
// After this, an XID is taken to be of a GPU that is not ours to see.
constexpr std::chrono::minutes kLongestUnclaimed{1};

bool is_kmsg(const struct stat& file) { return S_ISCHR(file.st_mode) && file.st_rdev == makedev(1, 11); }

}  // namespace

class KernelLog::Reader {
 public:
  explicit Reader(Descriptor file) : file_(std::move(file)) {}

  // Records stamped before `news_from` are `earlier`. Other stamps go unused, as the kernel's clock drifts from ours.
  void catch_up(Steady::time_point news_from = Steady::time_point::min()) {
    const std::lock_guard lock(mutex_);
    std::array<char, kLongestRecord> block;
    for (std::size_t total = 0; total < kMostBytesAtOnce;) {
      const ssize_t count = ::read(file_.get(), block.data(), block.size());
      if (count == 0 || (count < 0 && errno == EAGAIN)) return;
      if (count > 0) {
        total += count;
        take_lines({block.data(), static_cast<std::size_t>(count)}, news_from);
      } else if (errno != EINTR) {
        ++errors_;
        // EPIPE: records were overwritten before we read them, and the next read goes on after them.
        if (errno != EPIPE) return;
      }
    }
  }

  // Until `stop`, or until reading fails.
  void follow() {
    std::array<pollfd, 2> watched{{{file_.get(), POLLIN, 0}, {stop_.get(), POLLIN, 0}}};
    while (stop_ && ::poll(watched.data(), watched.size(), -1) > 0 && watched[1].revents == 0 &&
           (watched[0].revents & POLLIN) != 0) {
      catch_up();
    }
  }

  void stop() const { ::eventfd_write(stop_.get(), 1); }
  std::vector<HeardXid> take() { return xids_.take(); }
  std::uint64_t errors() const { return errors_ + xids_.dropped(); }

 private:
  void take_lines(std::string_view text, Steady::time_point news_from) {
    for (;;) {
      const std::size_t end = text.find('\n');
      if (line_.size() <= kLongestRecord) line_ += text.substr(0, end);
      if (end == std::string_view::npos) return;
      text.remove_prefix(end + 1);
      if (line_.size() > kLongestRecord) {
        ++errors_;
      } else if (auto xid = xid_in_record(line_)) {
        xid->report.earlier = xid->at < news_from;
        if (!xid->report.earlier) xid->at = Steady::now();
        xids_.push(*std::move(xid));
      }
      line_.clear();
    }
  }

  Descriptor file_;
  Descriptor stop_{::eventfd(0, EFD_CLOEXEC)};
  std::mutex mutex_;
  // As far as it has been written.
  std::string line_;
  XidQueue xids_;
  ErrorCount errors_{0};
};

KernelLog::KernelLog(std::filesystem::path path) : path_(std::move(path)) { open(); }

KernelLog::~KernelLog() {
  if (reader_) reader_->stop();
}

void KernelLog::open() {
  Descriptor file{::open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY)};
  struct stat kind{};
  if (!file || ::fstat(file.get(), &kind) != 0) {
    const int cause = errno;
    status_.detail = system_failure("cannot read " + path_.string(), cause).what();
    status_.detail += "; XIDs come from the driver's events alone";
    if (cause == EPERM || cause == EACCES) status_.detail += ", unless gauger runs as root or with CAP_SYSLOG";
    return;
  }
  if (!is_kmsg(kind) && !S_ISREG(kind.st_mode)) {
    status_.detail = path_.string() + " is neither the kernel's log nor a plain file; give /dev/kmsg";
    return;
  }
  status_.state = CollectorStatus::State::kWorking;
  status_.detail = path_.string();
  reader_ = std::make_shared<Reader>(std::move(file));
  reader_->catch_up(next_attempt_ ? started_at_ : Steady::time_point::max());
  if (!is_kmsg(kind)) return;
  follower_ = std::make_unique<Worker>();
  follower_->post([reader = reader_] { reader->follow(); });
}

void KernelLog::name_gpus(std::vector<HeardXid>& heard) {
  const auto now = Steady::now();
  auto waiting = std::exchange(unclaimed_, {});
  for (HeardXid& xid : reader_->take()) waiting.emplace_back(std::move(xid), now);
  for (auto& [xid, read_at] : waiting) {
    if (const auto gpu = uuids_by_address_.find(xid.pci_address); gpu != uuids_by_address_.end()) {
      xid.report.device_uuid = gpu->second;
      heard.push_back(std::move(xid));
    } else if (unclaimed_.size() == XidQueue::kLimit) {
      ++status_.errors;
    } else if (now - read_at < kLongestUnclaimed) {
      unclaimed_.emplace_back(std::move(xid), read_at);
    }
  }
}

void KernelLog::add_to(Sample& sample, std::vector<HeardXid>& heard, Duration uptime) {
  if (!reader_ && next_attempt_ <= uptime) {
    next_attempt_ = uptime + kRetryPause;
    open();
  }
  if (!reader_) {
    sample.collectors.push_back(status_);
    return;
  }
  for (DeviceSample& device : sample.devices) {
    const auto address = pci_address_in(device.info.pci_bus_id);
    if (!address || device.info.vendor != "nvidia" || device.info.is_slice()) continue;
    uuids_by_address_[*address] = device.info.uuid;
    device.facts.reports_xids = true;
  }
  reader_->catch_up();
  name_gpus(heard);
  sample.collectors.emplace_back(status_).errors += reader_->errors();
}

}  // namespace gauger::devices
