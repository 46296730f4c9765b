#include "libindex/workers.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <exception>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

namespace riffle {
namespace {

constexpr size_t kMostDefaultThreads = 8;
// A query hands out work in bursts that are closer together than a sleeping thread takes to wake.
constexpr std::chrono::microseconds kSpinTime{200};
constexpr std::chrono::seconds kIdleTime{1};

template <typename Ready>
void spin_until(Ready ready) {
  const auto end = std::chrono::steady_clock::now() + kSpinTime;
  while (!ready() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
}

// A thread that starts meanwhile inherits the mask, and so never takes a signal meant for the host.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t signals;
    sigfillset(&signals);
    // A fault that is blocked would end the process without running the host's handler.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&signals, fault);
    pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_;
};

// One call of for_each. It lives on the caller's stack.
struct Job {
  Job(size_t tasks, FunctionRef<void(size_t)> task) : count(tasks), work(task) {}

  void take_tasks() noexcept {
    try {
      for (size_t task = next++; task < count; task = next++) work(task);
    } catch (...) {
      next = count;
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }

  size_t count;
  FunctionRef<void(size_t)> work;
  std::atomic<size_t> next = 0;
  std::atomic<size_t> helpers = 0;  // changed under the pool's mutex
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  Job* older = nullptr;
};

}  // namespace

std::thread start_thread(std::function<void()> work) {
  const SignalsBlocked blocked;
  return std::thread(std::move(work));
}

class Workers::Pool {
 public:
  explicit Pool(size_t helpers) : helpers_(helpers), most_running_(helpers) {}

  ~Pool() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
      ++posts_;
    }
    posted_.notify_all();
    for (Helper& helper : helpers_) {
      if (helper.thread.joinable()) helper.thread.join();
    }
  }

  // After a fork, the threads are gone and may have left the mutex locked.
  bool is_inherited() const { return getpid() != process_; }

  void run(Job& job) {
    std::unique_lock lock(mutex_);
    job.older = std::exchange(newest_, &job);
    start_helpers(job.count - 1);
    lock.unlock();
    ++posts_;
    for (size_t i = std::min(job.count - 1, helpers_.size()); i > 0; --i) posted_.notify_one();

    job.take_tasks();
    const auto is_left = [&job] { return job.helpers == 0; };
    spin_until(is_left);
    lock.lock();
    left_.wait(lock, is_left);
    Job** link = &newest_;
    while (*link != &job) link = &(*link)->older;
    *link = job.older;
  }

 private:
  struct Helper {
    std::thread thread;
    bool running = false;
  };

  void start_helpers(size_t wanted) noexcept {
    while (running_ < std::min(wanted, most_running_)) {
      Helper& helper = *std::ranges::find(helpers_, false, &Helper::running);
      try {
        if (helper.thread.joinable()) helper.thread.join();
        helper.thread = start_thread([this, &helper] { serve(helper); });
        helper.running = true;
        ++running_;
      } catch (const std::exception&) {
        // Asking again for every job would cost more than the small ones take.
        most_running_ = running_;
      }
    }
  }

  Job* job_with_tasks() const {
    Job* job = newest_;
    while (job != nullptr && job->next >= job->count) job = job->older;
    return job;
  }

  void serve(Helper& helper) {
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      if (Job* job = job_with_tasks()) {
        ++job->helpers;
        lock.unlock();
        job->take_tasks();
        lock.lock();
        if (--job->helpers == 0) left_.notify_all();
      } else if (!wait_for_post(lock)) {
        break;
      }
    }
    helper.running = false;
    --running_;
  }

  // Returns false if the time to stay idle has passed.
  bool wait_for_post(std::unique_lock<std::mutex>& lock) {
    const size_t seen = posts_;
    lock.unlock();
    spin_until([&] { return posts_ != seen; });
    lock.lock();
    return posted_.wait_for(lock, kIdleTime, [&] {
      return posts_ != seen || stopping_ || job_with_tasks() != nullptr;
    });
  }

  pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable left_;   // a job's last helper has left it
  std::atomic<size_t> posts_ = 0;  // lets helpers spin without the mutex
  Job* newest_ = nullptr;
  std::vector<Helper> helpers_;
  size_t running_ = 0;
  size_t most_running_;
  bool stopping_ = false;
};

Workers::Workers(size_t threads, size_t cores)
    : threads_(std::max<size_t>(std::min(threads, cores), 1)),
      pool_(threads_ > 1 ? std::make_unique<Pool>(threads_ - 1) : nullptr) {}

Workers::~Workers() {
  // Destroying an inherited pool would wait for ever for threads that this process never had.
  if (pool_ && pool_->is_inherited()) std::ignore = pool_.release();
}

size_t Workers::available_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) != 0) return 1;
  return static_cast<size_t>(CPU_COUNT(&cores));
}

size_t Workers::default_threads() { return std::min(available_cores(), kMostDefaultThreads); }

void Workers::for_each(size_t count, FunctionRef<void(size_t)> work) const {
  if (!pool_ || count < 2 || pool_->is_inherited()) {
    for (size_t i = 0; i < count; ++i) work(i);
    return;
  }
  Job job(count, work);
  pool_->run(job);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace riffle
